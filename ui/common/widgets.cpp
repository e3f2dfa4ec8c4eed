#include "ui/common/widgets.hpp"

#include <QComboBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QScrollArea>
#include <QSpinBox>
#include <QStyleOptionToolButton>
#include <QStylePainter>

namespace bufscope::ui {
namespace {

class ToggleButton : public QToolButton {
 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    QStyleOptionToolButton option;
    initStyleOption(&option);
    if (isChecked()) {
      option.palette.setColor(QPalette::Button, palette().color(QPalette::Highlight));
      option.palette.setColor(QPalette::ButtonText, palette().color(QPalette::HighlightedText));
    }
    QStylePainter(this).drawComplexControl(QStyle::CC_ToolButton, option);
  }
};

QToolButton* named(QToolButton* button, const QString& text, const QString& tip) {
  button->setText(text);
  button->setObjectName(text);
  button->setToolTip(tooltip(tip));
  button->setAccessibleDescription(tip);
  return button;
}

}  // namespace

QString in_parts(std::string_view text) {
  return qstr(text).replace(' ', "\u00A0").replace("·\u00A0", "· ").replace('/', "/\u2060");
}

QString tooltip(const QString& plain_text) {
  return plain_text.isEmpty() ? QString() : "<p style='white-space:pre-wrap'>" + plain_text.toHtmlEscaped() + "</p>";
}

void name_control(QWidget& control, const QString& name, const QString& tip) {
  control.setObjectName(name);
  control.setAccessibleName(name);
  control.setToolTip(tooltip(tip));
}

QLabel* text_label(const QString& name, const QString& tip) {
  auto* label = new QLabel;
  label->setObjectName(name);
  label->setTextFormat(Qt::PlainText);
  label->setWordWrap(true);
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  label->setToolTip(tooltip(tip));
  label->setMinimumWidth(1);
  return label;
}

QToolButton* tool_button(const QString& text, const QString& tip) { return named(new QToolButton, text, tip); }

QToolButton* toggle_button(const QString& text, const QString& tip) {
  QToolButton* button = named(new ToggleButton, text, tip);
  button->setCheckable(true);
  return button;
}

QSpinBox* number_box(const QString& name, const QString& tip, int least, int most, int value) {
  auto* box = new QSpinBox;
  name_control(*box, name, tip);
  box->setPrefix(name + " ");
  box->setRange(least, most);
  box->setValue(value);
  return box;
}

QComboBox* choice_box(const QString& name, const QString& tip) {
  auto* box = new QComboBox;
  name_control(*box, name, tip);
  box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  box->setMaximumWidth(200);
  return box;
}

QLineEdit* text_field(const QString& name, const QString& tip, const QString& placeholder) {
  auto* field = new QLineEdit;
  name_control(*field, name, tip);
  field->setPlaceholderText(placeholder);
  return field;
}

QString ask_for_array(QWidget& parent, const QString& title) {
  return QFileDialog::getOpenFileName(&parent, title, {},
                                      "All files (*);;Arrays and pictures (*.npy *.png *.jpg *.jpeg)");
}

void commit_typing(QWidget& window) {
  if (QWidget* field = window.focusWidget()) {
    field->clearFocus();
    field->setFocus();
  }
}

void set_choices(QComboBox& box, const QStringList& items, const QString& current) {
  const QSignalBlocker quiet(box);
  bool same = box.count() == items.size();
  for (int i = 0; same && i < box.count(); ++i) same = box.itemText(i) == items[i];
  if (!same) {
    box.clear();
    box.addItems(items);
  }
  box.setCurrentIndex(static_cast<int>(items.indexOf(current)));
  if (box.isEditable()) box.setEditText(current);
}

QHBoxLayout* row_of(std::initializer_list<QWidget*> widgets) {
  auto* row = new QHBoxLayout;
  row->setSpacing(3);
  for (QWidget* widget : widgets) {
    if (widget == nullptr) {
      row->addStretch();
    } else {
      row->addWidget(widget);
    }
  }
  return row;
}

QWidget* scrolling(QWidget* inner) {
  auto* area = new QScrollArea;
  area->setWidget(inner);
  area->setWidgetResizable(true);
  area->setFrameShape(QFrame::NoFrame);
  area->setFocusPolicy(Qt::NoFocus);
  area->setMinimumHeight(40);
  return area;
}

QVBoxLayout* panel_layout(QWidget* panel) {
  auto* layout = new QVBoxLayout(panel);
  layout->setContentsMargins(4, 2, 4, 3);
  layout->setSpacing(3);
  return layout;
}

OrEmpty::OrEmpty(QWidget* parent) : QWidget(parent) {
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->addWidget(content_);
  layout->addWidget(empty_);
  empty_->setAlignment(Qt::AlignCenter);
  empty_->setMargin(12);
  empty_->setForegroundRole(QPalette::PlaceholderText);
  empty_->hide();
}

void OrEmpty::set_empty_text(const QString& text) {
  empty_->setText(text);
  content_->setVisible(text.isEmpty());
  empty_->setVisible(!text.isEmpty());
}

}  // namespace bufscope::ui

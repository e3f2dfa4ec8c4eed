#include "ui/steps/field_editor.hpp"

#include <QComboBox>
#include <QKeyEvent>
#include <QLineEdit>

#include "core/lab/experiment/step_fields.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
#include "ui/session/session.hpp"

namespace bufscope::ui {
namespace {

/// A wheel that is scrolling the form must not change the field that passes under it.
class StillComboBox : public QComboBox {
 protected:
  void wheelEvent(QWheelEvent* event) override { QWidget::wheelEvent(event); }  // NOLINT(bugprone-parent-virtual-call)
};

}  // namespace

FieldEditor::FieldEditor(Session& session, Options options)
    : session_(session),
      options_(std::move(options)),
      line_(new QLineEdit),
      confirm_(tool_button("?", "This is a guess. Enter your program's real value, or click to confirm it.")) {
  QWidget* field = line_;
  if (options_.has_choices) {
    field = box_ = new StillComboBox;
    box_->setLineEdit(line_);
    box_->setCompleter(nullptr);
    box_->setInsertPolicy(QComboBox::NoInsert);
    box_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    box_->setFocusPolicy(Qt::StrongFocus);
    connect(box_, &QComboBox::textActivated, this, &FieldEditor::commit);
  }
  field->installEventFilter(this);
  line_->setObjectName(qstr(options_.key));
  field->setAccessibleName(options_.label.isEmpty() ? qstr(options_.key) : options_.label);
  setFocusProxy(field);
  QHBoxLayout* row = row_of({field, confirm_});
  confirm_->setObjectName("guessed " + qstr(options_.key));
  confirm_->setFixedWidth(18);
  confirm_->setFocusPolicy(Qt::NoFocus);
  confirm_->hide();
  connect(confirm_, &QToolButton::clicked, this, [this] { commit(line_->text()); });
  connect(line_, &QLineEdit::returnPressed, this, [this] {
    if (confirm_->isVisible() && !line_->isModified()) confirm_->click();
  });
  row->setContentsMargins({});
  setLayout(row);
  connect(line_, &QLineEdit::editingFinished, this, [this] {
    if (line_->isModified()) commit(line_->text());
  });
  if (options_.takes_file) {
    QToolButton* browse = tool_button("File…", "Take it from a .npy, PNG or JPEG file.");
    row->addWidget(browse);
    connect(browse, &QToolButton::clicked, this, &FieldEditor::choose_file);
  }
}

void FieldEditor::display(StepNumber number, const QString& hint, const QStringList& choices) {
  const QString value = qstr(field_text(session_.experiment().steps.at(number - 1), options_.key));
  const std::optional<Problem>& problem = session_.problem();
  const bool blamed = problem && problem->step == number && problem->field == options_.key;
  const bool keep_typed = number == number_ && value == shown_ && (blamed || line_->isModified());
  number_ = number;
  shown_ = value;
  if (!keep_typed) {
    const int cursor = focusProxy()->hasFocus() ? line_->cursorPosition() : 0;
    if (box_ != nullptr) set_choices(*box_, choices, value);
    if (line_->text() != value || line_->isModified()) line_->setText(value);
    if (line_->cursorPosition() != cursor) line_->setCursorPosition(cursor);
  }
  line_->setPlaceholderText(hint);
  setToolTip(tooltip(blamed ? problem->message : options_.tip + (value.size() > 20 ? "\n\nNow: " + value : "")));
  QPalette marked;
  const std::vector<std::string>* guesses = guesses_in(session_.experiment().steps.at(number - 1));
  const bool guessed = guesses != nullptr && std::ranges::count(*guesses, options_.key) > 0;
  confirm_->setVisible(guessed);
  const Colours colours(palette());
  if (blamed || guessed)
    marked.setColor(QPalette::Base, blamed ? mix(colours.background, colours.finding, 0.3)
                                           : mix(colours.background, colours.guess, 0.2));
  focusProxy()->setPalette(marked);
}

// A text field claims these keys for itself. Undo stays with it only while it has typing to undo.
bool FieldEditor::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() != QEvent::ShortcutOverride) return false;
  const auto* key = static_cast<QKeyEvent*>(event);
  const bool with_control = key->modifiers().testFlag(Qt::ControlModifier);
  return with_control &&
         (key->key() == Qt::Key_E || ((key->key() == Qt::Key_Z || key->key() == Qt::Key_Y) && !line_->isModified()));
}

void FieldEditor::commit(const QString& text) {
  line_->setModified(false);
  if (number_ >= 1 && number_ <= session_.step_count()) session_.set_field(number_, options_.key, text.toStdString());
}

void FieldEditor::choose_file() {
  const QString path = ask_for_array(*this, options_.label);
  if (path.isEmpty()) return;
  if (options_.key != "fill") return commit("file: " + path);
  session_.edit("fill from a file", [&] { return fill_from_file(session_.experiment(), number_, path.toStdString()); });
}

}  // namespace bufscope::ui

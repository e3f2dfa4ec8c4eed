// Small widgets that several panels use.
#pragma once

#include <QBoxLayout>
#include <QLabel>
#include <QToolButton>
#include <string_view>

class QComboBox;
class QLineEdit;
class QSpinBox;

namespace bufscope::ui {

[[nodiscard]] inline QString qstr(std::string_view text) { return QString::fromUtf8(text.data(), std::ssize(text)); }

/// Text that wraps only between its parts, which are separated by " · ".
[[nodiscard]] QString in_parts(std::string_view text);

/// A tooltip that wraps, and in which users' text stays text.
[[nodiscard]] QString tooltip(const QString& plain_text);

/// Gives a control its one name, for screen readers and for finding it, and its tooltip.
void name_control(QWidget& control, const QString& name, const QString& tip = {});

/// A label that wraps and never reads its text as markup.
[[nodiscard]] QLabel* text_label(const QString& name, const QString& tip = {});

[[nodiscard]] QToolButton* tool_button(const QString& text, const QString& tip);
/// A button that stays down, and shows it by its colour.
[[nodiscard]] QToolButton* toggle_button(const QString& text, const QString& tip);

/// Its name stands before the number.
[[nodiscard]] QSpinBox* number_box(const QString& name, const QString& tip, int least, int most, int value);
[[nodiscard]] QComboBox* choice_box(const QString& name, const QString& tip);
[[nodiscard]] QLineEdit* text_field(const QString& name, const QString& tip, const QString& placeholder = {});

/// The path of an array or a picture; empty if the user cancels.
[[nodiscard]] QString ask_for_array(QWidget& parent, const QString& title);

/// Makes what has been typed into a field of `window` take effect, as leaving the field does.
void commit_typing(QWidget& window);

/// Replaces a combo box's items and its choice, without signals. It does nothing when they are the same already.
void set_choices(QComboBox& box, const QStringList& items, const QString& current);

/// The widgets side by side, with a stretch wherever there is a null.
[[nodiscard]] QHBoxLayout* row_of(std::initializer_list<QWidget*> widgets);
/// `inner` in a frameless area that scrolls down when it is too short.
[[nodiscard]] QWidget* scrolling(QWidget* inner);
/// A panel's layout, with the margins that all panels have.
[[nodiscard]] QVBoxLayout* panel_layout(QWidget* panel);

/// Shows either its content, or a sentence that says what would fill it.
class OrEmpty : public QWidget {
 public:
  explicit OrEmpty(QWidget* parent = nullptr);

  /// Its focus proxy is the control to start at.
  [[nodiscard]] QWidget* content() const { return content_; }

 protected:
  /// An empty text shows the content.
  void set_empty_text(const QString& text);

 private:
  QWidget* content_ = new QWidget;
  QLabel* empty_ = text_label("empty");
};

}  // namespace bufscope::ui

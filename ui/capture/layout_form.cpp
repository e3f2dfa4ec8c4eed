#include "ui/capture/layout_form.hpp"

#include <QGridLayout>
#include <QLineEdit>

#include "core/findings/call_text.hpp"
#include "core/support/text.hpp"
#include "ui/common/theme.hpp"
#include "ui/session/session.hpp"

namespace bufscope::ui {

namespace {

/// Nothing for an empty field.
std::optional<Int64> number_in(const QLineEdit& field, const char* name) {
  const std::string text = field.text().trimmed().toStdString();
  if (text.empty()) return std::nullopt;
  return in_field(name, [&] { return parse_whole(text, 1, max_side); });
}

}  // namespace

LayoutForm::LayoutForm(Session& session) : session_(session) {
  auto* grid = new QGridLayout;
  grid->setSpacing(3);
  int place = 0;
  for (const auto& [label, field] :
       {std::pair("Width", width_), {"Height", height_}, {"Type", type_}, {"Pitch (B)", pitch_}}) {
    grid->addWidget(new QLabel(label), place / 2, place % 2 * 2);
    grid->addWidget(field, place / 2, place % 2 * 2 + 1);
    connect(field, &QLineEdit::editingFinished, this, [this, edited = field] { correct(edited); });
    ++place;
  }
  for (QLabel* label : {basis_, problem_}) label->setFont(small_font());
  QVBoxLayout* layout = panel_layout(content());
  layout->addWidget(basis_);
  layout->addLayout(grid);
  layout->addWidget(problem_);
  layout->addStretch();
  content()->setFocusProxy(width_);
  connect(&session, &Session::recording_changed, this, &LayoutForm::refresh);
  connect(&session, &Session::experiment_changed, this, &LayoutForm::refresh);
  connect(&session.selection(), &Selection::changed, this, &LayoutForm::refresh);
  // Undoing drops what was typed.
  connect(&session.history(), &QUndoStack::indexChanged, this, [this] {
    shown_ = {};
    refresh();
  });
  refresh();
}

void LayoutForm::refresh() {
  const RecordedObject* buffer =
      !session_.recording_is_current() ? nullptr : session_.recording()->find_buffer(session_.selection().buffer());
  set_empty_text(buffer == nullptr ? "Select a recorded buffer to see and correct its layout." : "");
  problem_->hide();
  if (buffer == nullptr) return;
  const auto [object, allocation, layout, basis] = session_.corrected(*buffer);
  basis_->setText(
      qstr(fmt::format("{} has {} B. {}", buffer->name, buffer->footprint.size_bytes,
                       basis == LayoutBasis::none   ? "Nothing told its rows, so enter them."
                       : basis == LayoutBasis::user ? "This layout is yours."
                                                    : fmt::format("This layout is from the {}.", name_of(basis)))));
  const bool is_another = std::exchange(shown_, object) != object;
  for (const auto& [field, text] : {std::pair(width_, QString::number(layout.width())),
                                    {height_, QString::number(layout.height())},
                                    {type_, qstr(name_of(layout.type))},
                                    {pitch_, QString::number(layout.pitch_bytes)}}) {
    // The findings for one field may arrive when the next has the focus, with its text selected or half typed.
    const bool is_being_typed = field->hasFocus() && field->isModified() && !is_another;
    if (!is_being_typed && field->text() != text) field->setText(text);
  }
}

// The fields that the edit would contradict follow it, so that any one can be changed first.
void LayoutForm::correct(QLineEdit* edited) {
  const RecordedObject* buffer =
      !session_.recording_is_current() ? nullptr : session_.recording()->find_buffer(session_.selection().buffer());
  if (!edited->isModified() || buffer == nullptr) return;
  edited->setModified(false);
  try {
    const Layout old = session_.corrected(*buffer).layout;
    const ElementType type =
        in_field("type", [&] { return parse_element_type(type_->text().trimmed().toStdString()); });
    std::optional<Int64> width = number_in(*width_, "width");
    std::optional<Int64> pitch = number_in(*pitch_, "pitch");
    const bool was_tight = old.row_padding_bytes() == 0;
    if (edited == type_) width = std::max<Int64>(old.row_bytes() / type.size_bytes(), 1);
    if (edited == pitch_ && pitch && *pitch < old.row_bytes()) width.reset();
    if (edited == width_ && width && ((was_tight && old.height() == 1) || *width * type.size_bytes() > old.pitch_bytes))
      pitch.reset();
    const std::optional<Int64> height =
        edited == height_ || pitch == old.pitch_bytes ? number_in(*height_, "height") : std::nullopt;
    if (height && !width) width = pitch.value_or(old.pitch_bytes) / type.size_bytes();
    const auto part = [](const char* name, std::optional<Int64> value) {
      return value ? fmt::format(" {} {}", name, *value) : "";
    };
    session_.correct_layout(name_of(type) + part("width", width) + part("height", height) + part("pitch", pitch));

  } catch (const InputError& error) {
    problem_->setText("✖ " + QString(error.what()));
    problem_->show();
  }
}

}  // namespace bufscope::ui

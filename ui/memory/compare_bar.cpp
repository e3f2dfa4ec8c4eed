#include "ui/memory/compare_bar.hpp"

#include <QComboBox>
#include <QLineEdit>

#include "core/lab/experiment/step_fields.hpp"
#include "ui/common/widgets.hpp"
#include "ui/session/session.hpp"

namespace bufscope::ui {

CompareBar::CompareBar(Session& session, MemoryModel& model)
    : session_(session),
      model_(model),
      with_(choice_box("Reference", "What to compare the buffer with.")),
      tolerance_(text_field("Tolerance", "The largest difference that still counts as equal.", "0")),
      first_(tool_button("First", "Go to the first element that differs.")),
      flip_(toggle_button("Flip", "Show the reference in place of the buffer.")),
      keep_(tool_button("Add as step", "Make this comparison a step, so that a difference is a finding.")),
      summary_(text_label("comparison")) {
  tolerance_->setFixedWidth(70);
  QToolButton* paint =
      toggle_button("Paint", "Paint over the elements that differ. Flipping turns it off, so that their values show.");
  paint->setChecked(true);
  QHBoxLayout* row =
      row_of({new QLabel("With"), with_, new QLabel("±"), tolerance_, first_, paint, flip_, keep_, summary_});
  row->setStretchFactor(summary_, 1);
  row->setContentsMargins({});
  setLayout(row);
  connect(with_, &QComboBox::activated, this, &CompareBar::choose);
  connect(tolerance_, &QLineEdit::editingFinished, this, &CompareBar::take_tolerance);
  connect(first_, &QToolButton::clicked, this,
          [this] { session_.selection().reveal(*model_.shown().scene->comparison()->first_difference(), true); });
  connect(paint, &QToolButton::toggled, &model, &MemoryModel::paint_differences);
  connect(flip_, &QToolButton::toggled, paint, [paint] { paint->setChecked(false); });
  connect(flip_, &QToolButton::toggled, &model, &MemoryModel::set_flipped);
  connect(keep_, &QToolButton::clicked, this, [this] {
    session_.edit("new comparison",
                  [&] { return insert_step(session_.experiment(), session_.selection().step(), model_.comparison()); });
  });
  connect(&model, &MemoryModel::changed, this, &CompareBar::refresh);
  refresh();
}

void CompareBar::refresh() {
  const bool by_step = model_.compares_by_step();
  setVisible(model_.shape() && (by_step || model_.style().shows(Overlay::compare)));
  if (isHidden()) return;
  const CompareStep step = model_.comparison();
  choices_ = {{Reference::Kind::previous_run}};
  for (const auto& [name, buffer] : session_.plan().buffers) {
    if (name != step.name && buffer.layout.element_extent() == model_.shape()->layout.element_extent())
      choices_.push_back({Reference::Kind::buffer, name});
  }
  if (std::ranges::count(choices_, step.with) == 0) choices_.push_back(step.with);
  const bool has_steps = session_.step_count() > 0;
  QStringList names;
  for (const Reference& choice : choices_)
    names << (!has_steps && choice.kind == Reference::Kind::previous_run
                  ? "nothing yet"
                  : qstr(choice.kind == Reference::Kind::file ? Path(choice.text).filename().string()
                                                              : describe(choice)));
  const QString current = names[std::ranges::find(choices_, step.with) - choices_.begin()];
  set_choices(*with_, names << "a file…", current);
  keep_->setVisible(has_steps);
  if (!tolerance_->isModified()) tolerance_->setText(qstr(field_text(step, "tolerance")));
  for (QWidget* control : std::initializer_list<QWidget*>{with_, tolerance_, keep_}) control->setEnabled(!by_step);
  const BufferScene* scene = model_.shown().scene.get();
  const bool compared = scene != nullptr && scene->comparison();
  summary_->setText(compared ? qstr(scene->comparison()->summary()) : "");
  first_->setEnabled(compared && scene->comparison()->first_difference());
  flip_->setEnabled(compared);
}

void CompareBar::choose(int index) {
  const Tolerance tolerance = model_.comparison().tolerance;
  if (index < std::ssize(choices_)) return model_.set_comparison(Reference(choices_[index]), tolerance);
  const QString path = ask_for_array(*this, "Compare with");
  if (path.isEmpty()) return refresh();
  model_.set_comparison({Reference::Kind::file, path.toStdString()}, tolerance);
}

void CompareBar::take_tolerance() {
  if (!tolerance_->isModified()) return;
  try {
    const auto step = std::get<CompareStep>(
        with_field(model_.comparison(), session_.selection().step(), "tolerance", tolerance_->text().toStdString()));
    tolerance_->setModified(false);
    model_.set_comparison(step.with, step.tolerance);
  } catch (const InputError& error) {
    summary_->setText(QString(error.what()).section(", ", 1));
  }
}

}  // namespace bufscope::ui

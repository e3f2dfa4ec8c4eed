#include "ui/steps/step_form.hpp"

#include <QFormLayout>

#include "ui/session/session.hpp"
#include "ui/steps/argument_list.hpp"
#include "ui/steps/copy_diagram.hpp"
#include "ui/steps/pitch_slider.hpp"

namespace bufscope::ui {

StepForm::StepForm(Session& session, const MemoryModel& model) : session_(session) {
  auto* all_pages = new QWidget;
  auto* stack = new QVBoxLayout(all_pages);
  stack->setContentsMargins({});
  for (const Step& kind : std::initializer_list<Step>{AllocateStep{}, ViewStep{}, LaunchStep{},
                                                      LaunchStep{.source = "any.cl"}, LaunchStep{.source = "any.cu"},
                                                      RetainStep{}, ReleaseStep{}, CopyStep{}, CompareStep{}}) {
    stack->addWidget((pages_[form_kind(kind)] = make_page(form_kind(kind))).widget);
  }
  stack->addStretch();
  stack->setSpacing(0);
  QVBoxLayout* layout = panel_layout(content());
  layout->addWidget(scrolling(all_pages), 1);
  layout->addWidget(new PitchSlider(session, model));

  connect(&session, &Session::state_changed, this, &StepForm::refresh);
  connect(&session, &Session::devices_changed, this, &StepForm::refresh);
  connect(&session.selection(), &Selection::changed, this, &StepForm::refresh);
  refresh();
}

StepForm::Page StepForm::make_page(std::string_view verb) {
  Page page{new QWidget};
  auto* form = new QFormLayout(page.widget);
  form->setContentsMargins({});
  form->setVerticalSpacing(2);
  QHBoxLayout* row = nullptr;
  if (verb == "copy2d") form->addRow(new CopyDiagram(session_));
  for (const FormField& field : form_fields(verb)) {
    auto* editor = new FieldEditor(session_, field.options);
    auto* label = new QLabel(field.options.label);
    label->setToolTip(tooltip(field.options.tip));
    if (field.joins_row && row != nullptr) {
      row->addWidget(label);
    } else {
      row = row_of({});
      if (field.wide) form->addRow(label);
      if (field.wide) {
        form->addRow(row);
      } else {
        form->addRow(label, row);
      }
    }
    row->addWidget(editor, 1);
    page.fields.emplace_back(field, editor);
    if (field.options.key == "source") form->addRow(arguments_.emplace_back(new ArgumentList(session_)));
  }
  return page;
}

void StepForm::refresh() {
  const Step* step = session_.selected_step();
  const StepNumber number = session_.selection().step();
  setWindowTitle(step == nullptr ? "Step" : qstr(fmt::format("Step {}: {}", number, verb_of(*step))));
  set_empty_text(step == nullptr ? "Select a step to see its settings." : "");
  if (step == nullptr) return;

  const std::string_view verb = form_kind(*step);
  for (const auto& [field, editor] : pages_.at(verb).fields) {
    editor->display(number, field.hint ? qstr(field.hint(session_)) : "",
                    field.choices ? field.choices(session_) : QStringList());
  }
  for (ArgumentList* list : arguments_) {
    if (pages_.at(verb).widget->isAncestorOf(list)) list->refresh();
  }
  // Last, because hiding a field that has the focus commits it, which can change the experiment.
  for (const auto& [kind, page] : pages_) page.widget->setVisible(kind == verb);
}

}  // namespace bufscope::ui

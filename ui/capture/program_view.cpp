#include "ui/capture/program_view.hpp"

#include "core/compilers/kernel_names.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
#include "ui/session/session.hpp"
#include "ui/source/source_editor.hpp"

namespace bufscope::ui {

ProgramView::ProgramView(Session& session) : session_(session), editor_(new SourceEditor("captured.cl", "")) {
  name_control(*editor_, "Captured source");
  editor_->setReadOnly(true);
  options_->setFont(small_font());
  QVBoxLayout* layout = panel_layout(content());
  layout->setContentsMargins({});
  layout->addWidget(options_);
  layout->addWidget(editor_, 1);
  connect(&session.selection(), &Selection::changed, this, &ProgramView::refresh);
  refresh();
}

void ProgramView::refresh() {
  const Recording* recording = session_.recording().get();
  const std::vector<ObjectId> objects =
      recording == nullptr ? std::vector<ObjectId>() : recording->objects_in(session_.selection().step());
  const ProgramCode* program = objects.empty() ? nullptr : recording->program_of(objects.front());
  set_empty_text(program == nullptr ? "Select a launch or a build to see its source and options."
                 : program->source == TextId{}
                     ? "This program was loaded as a binary or linked from parts, so it has no source."
                     : "");
  const std::pair wanted(program == nullptr ? TextId{} : program->source,
                         program == nullptr ? TextId{} : recording->object(objects.front()).title);
  if (program != nullptr)
    options_->setText("Options: " +
                      qstr(program->options == TextId{} ? "none" : recording->text(program->options).substr(0, 400)));
  if (std::exchange(shown_, wanted) == wanted || program == nullptr) return;
  const std::string_view source = recording->text(program->source);
  editor_->setText(qstr(source));
  editor_->setFirstVisibleLine(static_cast<int>(
      std::ranges::count(source.substr(0, definition_of(source, recording->text(wanted.second))), '\n')));
}

}  // namespace bufscope::ui

#include "ui/source/source_panel.hpp"

#include <QTabWidget>

#include "core/compilers/diagnostics.hpp"
#include "core/compilers/kernel_names.hpp"
#include "core/findings/call_text.hpp"
#include "core/findings/headlines.hpp"
#include "core/trace/trace_text.hpp"
#include "ui/capture/program_view.hpp"
#include "ui/common/theme.hpp"
#include "ui/session/session.hpp"
#include "ui/source/find_bar.hpp"
#include "ui/source/source_editor.hpp"

namespace bufscope::ui {

namespace {

/// Their sources are in the recording, and in no file.
bool has_recorded_programs(const Session& session) {
  return session.recording() && session.sources().empty() &&
         std::ranges::count(session.recording()->objects, ObjectKind::program, &RecordedObject::kind) > 0;
}

/// Those of the launch at `step`, and every error of a call that has a place in the source.
void add_remarks(const std::string& file, const Recording& recording, StepNumber step,
                 std::vector<SourceEditor::Remark>& remarks) {
  for (const Finding& finding : recording.findings) {
    const RecordedStep* call = recording.step_at(finding.step);
    if (finding.step != step &&
        !(call != nullptr && has_a_caller(*call) && (finding.is_error() || finding.at.line == 0)))
      continue;
    for (const CitedLine& cited : lines_of(recording, finding)) {
      const SourceEditor::Remark remark{cited.at.line, qstr(cited.role), finding.is_error()};
      const bool is_beside_the_point = !finding.is_error() && cited.role.starts_with("launched");
      if (cited.at.file == file && !is_beside_the_point && std::ranges::count(remarks, remark) == 0)
        remarks.push_back(remark);
    }
  }
}

}  // namespace

SourcePanel::SourcePanel(Session& session)
    : session_(session),
      watcher_(session, this),
      tabs_(new QTabWidget),
      save_(tool_button("Save", "Save the edited files, which runs them again (Ctrl+S).")),
      find_(new FindBar([this]() -> SourceEditor* {
        for (QsciScintilla* editor : findChildren<QsciScintilla*>()) {
          if (editor->isVisible()) return static_cast<SourceEditor*>(editor);
        }
        return nullptr;
      })) {
  tabs_->setDocumentMode(true);
  tabs_->setAccessibleName("Kernel files");
  tabs_->setCornerWidget(save_);
  auto* captured = new ProgramView(session);
  captured->hide();
  QVBoxLayout* pages = panel_layout(content());
  pages->addWidget(tabs_, 1);
  pages->addWidget(captured, 1);
  pages->addWidget(find_);
  pages->addWidget(cited_);
  cited_->setObjectName("cited lines");
  cited_->setTextFormat(Qt::RichText);
  cited_->setWordWrap(true);
  cited_->hide();
  connect(cited_, &QLabel::linkActivated, this, [this](const QString& link) {
    const CitedLine cited = lines_of(*session_.recording(), *session_.chosen_finding()).at(link.toInt());
    if (cited.by) session_.selection().pick_thread(cited.by);
    show_line(qstr(cited.at.file), cited.at.line);
  });
  connect(&session.selection(), &Selection::finding_chosen, this, &SourcePanel::show_finding);
  connect(&session, &Session::recording_changed, this, &SourcePanel::show_finding);
  on_palette_change(*this, [this] { show_finding(); });

  connect(save_, &QToolButton::clicked, this, [this] {
    if (save_edits()) session_.reload_sources();
  });
  connect(&watcher_, &SourceWatcher::read, this, &SourcePanel::follow_files);
  connect(&session, &Session::opened, this, [this, captured] {
    captured->setVisible(has_recorded_programs(session_));
    tabs_->setVisible(!has_recorded_programs(session_));
    if (has_recorded_programs(session_)) set_empty_text({});
    qDeleteAll(editors());
    shown_kernel_.clear();
    restored_ = session_.restored_edits();
    last_problem_.clear();
  });
  connect(&session, &Session::about_to_run, this, &SourcePanel::save_edits);
  connect(&session, &Session::state_changed, this, &SourcePanel::show_remarks);
  connect(&session.selection(), &Selection::changed, this, &SourcePanel::show_selected_file);
  connect(&session.selection(), &Selection::changed, this, &SourcePanel::show_remarks);
  connect(&session.selection(), &Selection::line_requested, this, &SourcePanel::show_line);
  follow_files();
}

QList<SourceEditor*> SourcePanel::editors() const {
  QList<SourceEditor*> all;
  for (int i = 0; i < tabs_->count(); ++i) all << static_cast<SourceEditor*>(tabs_->widget(i));
  return all;
}

QStringList SourcePanel::unsaved() const {
  QStringList names;
  for (const SourceEditor* editor : editors()) {
    if (editor->isModified()) names << qstr(editor->path().filename().string());
  }
  return names;
}

std::map<Path, FileEdit> SourcePanel::unsaved_edits() const {
  std::map<Path, FileEdit> edits = restored_;
  for (const SourceEditor* editor : editors()) {
    if (editor->isModified()) edits[editor->path()] = {editor->bytes(), editor->base()};
  }
  return edits;
}

bool SourcePanel::save_edits() {
  try {
    for (SourceEditor* editor : editors()) {
      if (!editor->isModified()) continue;
      if (!editor->save()) return false;
      watcher_.note_saved(editor->path(), editor->bytes());
      session_.note_saved_source(editor->path());
    }
    return true;
  } catch (const InputError& error) {
    session_.report({error.what()});
    return false;
  }
}

SourceEditor* SourcePanel::find_text(const std::string& file, const QString& text) {
  for (SourceEditor* editor : editors()) {
    if (editor->path().filename() != Path(file).filename() ||
        !editor->findFirst(text, false, true, false, false, true, 0, 0))
      continue;
    tabs_->setCurrentWidget(editor);
    return editor;
  }
  return nullptr;
}

void SourcePanel::select(const std::string& file, const QString& text) {
  if (SourceEditor* editor = find_text(file, text)) editor->setFocus();
}

bool SourcePanel::replace(const std::string& file, const QString& text, const QString& with) {
  SourceEditor* editor = find_text(file, text);
  if (editor != nullptr) editor->replaceSelectedText(with);
  return editor != nullptr;
}

void SourcePanel::follow_files() {
  QList<SourceEditor*> unused = editors();
  const int open_before = tabs_->count();
  for (const auto& [path, text] : watcher_.texts()) {
    if (const auto open = std::ranges::find(unused, path, &SourceEditor::path); open != unused.end()) {
      (*open)->follow_disk(text);
      unused.erase(open);
      continue;
    }
    const auto restored = restored_.extract(path);
    // From its old base, so that saving notices what another program has written since.
    auto* editor = new SourceEditor(path, restored ? restored.mapped().base.value_or(text) : text);
    tabs_->setTabToolTip(tabs_->addTab(editor, {}), tooltip(qstr(path.string())));
    connect(editor, &SourceEditor::modificationChanged, this, &SourcePanel::update_titles);
    connect(editor, &SourceEditor::modificationChanged, this, &SourcePanel::edited);
    connect(editor, &SourceEditor::textChanged, this, &SourcePanel::edited);
    if (restored) editor->edit_to(restored.mapped().text);
  }
  for (const SourceEditor* editor : unused) {
    if (!editor->isModified()) delete editor;
  }
  update_titles();
  show_selected_file();
  show_remarks();
  if (tabs_->count() > open_before) show_finding();
  set_empty_text(tabs_->count() == 0 && !has_recorded_programs(session_)
                     ? "Open or drop a .cl or .cu file to edit its kernels here."
                     : "");
}

void SourcePanel::update_titles() {
  for (SourceEditor* editor : editors())
    tabs_->setTabText(tabs_->indexOf(editor),
                      qstr(editor->path().filename().string()).replace('&', "&&") + (editor->isModified() ? " •" : ""));
  save_->setEnabled(!unsaved().empty());
}

void SourcePanel::show_selected_file() {
  const auto* launch = std::get_if<LaunchStep>(session_.selected_step());
  if (launch == nullptr || launch->source.empty()) return;
  const Path path = std::filesystem::absolute(session_.inputs().resolve(launch->source)).lexically_normal();
  for (SourceEditor* editor : editors()) {
    if (editor->path() != path ||
        std::exchange(shown_kernel_, launch->source + launch->kernel) == launch->source + launch->kernel)
      continue;
    tabs_->setCurrentWidget(editor);
    const std::string text = editor->bytes();
    editor->setFirstVisibleLine(
        static_cast<int>(std::count(text.data(), text.data() + definition_of(text, launch->kernel), '\n')) - 1);
  }
}

void SourcePanel::show_line(const QString& file, int line) {
  for (SourceEditor* editor : editors()) {
    if (editor->path().filename() != file.toStdString() || line < 1) continue;
    tabs_->setCurrentWidget(editor);
    editor->go_to_line(line);
  }
}

void SourcePanel::set_text(const Path& path, const std::string& text) {
  if (SourceEditor* editor = editor_of(path.filename())) editor->edit_to(text);
}

void SourcePanel::start_finding() { find_->open(); }

SourceEditor* SourcePanel::editor_of(const std::string& file) const {
  for (SourceEditor* editor : editors()) {
    if (editor->path().filename() == file) return editor;
  }
  return nullptr;
}

void SourcePanel::show_finding() {
  constexpr int longest_quote = 120;
  const Finding* finding = session_.chosen_finding();
  std::vector<CitedLine> lines =
      finding == nullptr ? std::vector<CitedLine>() : lines_of(*session_.recording(), *finding);
  QStringList rows;
  for (const CitedLine& cited : lines) {
    const SourceEditor* editor = editor_of(cited.at.file);
    rows << QString("<a href='%1' style='color: %2'>%3</a> <code>%4</code>")
                .arg(QString::number(rows.size()), Colours(palette()).accent.name(),
                     qstr(describe(cited.at)).toHtmlEscaped(),
                     editor == nullptr ? qstr(cited.role).toHtmlEscaped()
                                       : editor->text(cited.at.line - 1).trimmed().left(longest_quote).toHtmlEscaped());
  }
  cited_->setText(rows.join("<br>"));
  cited_->setVisible(rows.size() > 1);
  content()->layout()->activate();
  std::erase_if(lines, [&](const CitedLine& cited) { return editor_of(cited.at.file) == nullptr; });
  if (lines.empty()) return;
  const SourceLine first = lines.front().at;
  show_remarks();
  show_line(qstr(first.file), first.line);
  // As many of the others as fit.
  std::pair range(first.line, first.line);
  for (const CitedLine& cited : lines) {
    if (cited.at.file != first.file) continue;
    range = {std::min(range.first, cited.at.line), std::max(range.second, cited.at.line)};
    editor_of(first.file)->show_lines(range.first, range.second);
  }
}

void SourcePanel::show_remarks() {
  const QString problem = session_.problem() ? session_.problem()->message : "";
  std::vector<std::string> names;
  for (const SourceEditor* editor : editors()) names.push_back(editor->path().filename());
  const std::vector<Diagnostic> errors = diagnostics_in(problem.toStdString(), names);
  const Launch* launch = session_.recording_is_current() && problem.isEmpty()
                             ? session_.recording()->launch_up_to(session_.selection().step())
                             : nullptr;
  const Trace* trace = launch == nullptr ? nullptr : session_.recording()->trace_at(launch->step);
  const bool is_news = !names.empty() && std::exchange(last_problem_, problem) != problem;
  for (SourceEditor* editor : editors()) {
    std::vector<SourceEditor::Remark> remarks;
    for (const Diagnostic& error : errors) {
      if (error.file == editor->path().filename()) remarks.push_back({error.line, qstr(error.message)});
    }
    std::map<int, QString> notes;
    for (const LineTraffic& line : trace == nullptr ? std::span<const LineTraffic>() : trace->lines) {
      if (line.at.file == editor->path().filename() && line.at.line > 0) notes[line.at.line] = qstr(describe(line));
    }
    if (session_.recording_is_current() && problem.isEmpty())
      add_remarks(editor->path().filename(), *session_.recording(), launch == nullptr ? 0 : launch->step, remarks);
    editor->set_remarks(remarks);
    if (!editor->isModified()) editor->set_margin_notes(notes);
    if (!is_news || errors.empty() || errors.front().file != editor->path().filename()) continue;
    tabs_->setCurrentWidget(editor);
    editor->go_to_line(errors.front().line);
  }
}

}  // namespace bufscope::ui

#include "ui/window/file_actions.hpp"

#include <QCoreApplication>
#include <QFileDialog>
#include <QInputDialog>
#include <QMessageBox>
#include <QProgressDialog>
#include <QSettings>

#include "core/analysis/export.hpp"
#include "core/files/array_file.hpp"
#include "core/files/npy.hpp"
#include "core/page/report_page.hpp"
#include "ui/capture/capture_dialog.hpp"
#include "ui/common/figure.hpp"
#include "ui/common/widgets.hpp"
#include "ui/pitches/sweep_model.hpp"
#include "ui/session/session.hpp"
#include "ui/source/source_panel.hpp"

namespace bufscope::ui {
namespace {

constexpr int max_recent_files = 10;
constexpr const char* recent_key = "recent_files";

/// An array of several frames cannot be one buffer.
bool is_stack(const Path& path) {
  try {
    return is_npy(path) && read_npy_header(path, true).frames > 1;
  } catch (const InputError&) {
    return false;  // Opening it reports the fault.
  }
}

}  // namespace

bool FileActions::start_new() {
  if (!may_discard()) return false;
  Document document;
  document.loaded.inputs.folder = std::filesystem::current_path();
  document.title = "Untitled";
  document.trusted = true;
  session_.open(std::move(document));
  return true;
}

bool FileActions::open(const QString& path) {
  const Path file = path.toStdString();
  if (is_array_file(file) && (!session_.document().is_experiment() || is_stack(file))) return inspect(path);
  if (is_array_file(file)) {
    if (!use_as_input(file)) return false;
  } else if (path.endsWith(".md", Qt::CaseInsensitive)) {
    if (!open_lesson(QFileInfo(path).absoluteFilePath())) return false;
  } else if (is_kernel_file(file)) {
    if (!may_discard() || !open_kernel(std::filesystem::absolute(file))) return false;
  } else if (!replace_document([&] { return open_document(file); })) {
    return false;
  }
  remember(path);
  return true;
}

bool FileActions::use_as_input(const Path& path) {
  bool readable = false;
  session_.edit("use of " + qstr(path.filename().string()), [&] {
    Edit edit = with_input_file(session_.experiment(), session_.inputs(), path);
    edit.step = most_telling_step(edit.experiment);
    readable = true;
    return edit;
  });
  return readable;
}

std::string FileActions::choose_kernel(const Path& path) {
  std::vector<std::string> names;
  if (!wait_for("Reading…", [&] { names = kernels_in_file(path); })) return {};
  if (names.size() == 1) return names.front();
  QStringList choices;
  for (const std::string& name : names) choices << qstr(name);
  bool accepted = false;
  const QString answer =
      QInputDialog::getItem(&window_, qstr(path.filename().string()), "Which kernel?", choices, 0, true, &accepted);
  return accepted ? answer.trimmed().toStdString() : "";
}

bool FileActions::open_kernel(const Path& path) {
  const LaunchStep launch{.kernel = choose_kernel(path), .source = path.filename()};
  if (launch.kernel.empty()) return false;
  Document document{.title = qstr(path.stem().string()) + " (proposed)", .may_compile = true};
  document.loaded.inputs.folder = path.parent_path();
  document.loaded.experiment.steps.emplace_back(launch);
  session_.open(std::move(document));
  return true;
}

bool FileActions::add_own_launch() {
  const Path path = QFileDialog::getOpenFileName(&window_, "Launch a kernel from a file",
                                                 QFileInfo(recent_files().value(0)).path(), "Kernels (*.cl *.cu *.ptx)")
                        .toStdString();
  const LaunchStep launch{.kernel = path.empty() ? "" : choose_kernel(path), .source = path};
  if (launch.kernel.empty()) return false;
  session_.edit("new launch", [&] { return insert_step(session_.experiment(), session_.selection().step(), launch); });
  return true;
}

bool FileActions::replace_document(const std::function<Document()>& open) {
  Document document;
  if (!may_discard() || !wait_for("Opening…", [&] { document = open(); })) return false;
  session_.open(std::move(document));
  return true;
}

bool FileActions::open_example(const QString& name) {
  return replace_document([&] { return ui::open_example(name); });
}

bool FileActions::open_lesson(const QString& path, int page) {
  return replace_document([&] { return ui::open_lesson(path, page); });
}

bool FileActions::inspect(const QString& path) {
  if (!replace_document([&] { return dump_document(path.toStdString()); })) return false;
  remember(path);
  return true;
}

bool FileActions::ask_and_inspect() {
  const QString path = ask_for_array(window_, "Inspect a dump");
  return !path.isEmpty() && inspect(path);
}

bool FileActions::use_dump_in_experiment() {
  return replace_document([dump = session_.document().dump, name = session_.selection().buffer()] {
    return experiment_on(*dump, dump->buffer_named(name));
  });
}

bool FileActions::capture_program() {
  CaptureDialog dialog(cli_, &window_);
  if (dialog.exec() != QDialog::Accepted) return false;
  remember(dialog.recording_path());
  return replace_document([path = dialog.recording_path().toStdString()] {
    Document document = open_document(path);
    document.trusted = true;
    return document;
  });
}

bool FileActions::open_launch_in_lab() {
  return session_.capture() != nullptr &&
         replace_document([capture = session_.document(), step = session_.selection().step()] {
           return experiment_on(capture, step);
         });
}

bool FileActions::return_to_capture() {
  return session_.document().origin && replace_document([origin = session_.document().origin] { return *origin; });
}

bool FileActions::ask_and_open() {
  const QString path = QFileDialog::getOpenFileName(
      &window_, "Open", QFileInfo(recent_files().value(0)).path(),
      "All files (*);;Experiments and recordings (*.json *.bufscope);;Kernels (*.cl *.cu *.ptx)");
  return !path.isEmpty() && open(path);
}

bool FileActions::save() {
  commit_typing(window_);
  const bool edited = !sources_.unsaved().empty();
  if (!sources_.save_edits()) return false;
  if (edited) session_.reload_sources();
  return (sources_.isAncestorOf(window_.focusWidget()) && session_.document().is_experiment()) ||
         save_experiment_itself();
}

bool FileActions::save_experiment_itself() {
  const Path& path = session_.document().save_path;
  return path.empty() ? save_as() : save_to(qstr(path.string()));
}

bool FileActions::save_as() {
  if (session_.document().dump) return export_buffer();
  if (session_.capture() != nullptr) return save_recording();
  commit_typing(window_);
  const bool commented = session_.document().loaded.has_comments;
  const QString stem = QFileInfo(session_.document().title).completeBaseName();
  return save_to(ask_where(commented ? "Save experiment (without the original's comments)" : "Save experiment",
                           "Experiments (*.json)", commented ? stem + "-edited" : stem, "json"));
}

bool FileActions::save_to(const QString& path) {
  const auto write = [experiment = session_.experiment(), inputs = session_.inputs(), path] {
    save_experiment(experiment, inputs, path.toStdString());
  };
  if (path.isEmpty() || !wait_for("Saving…", write)) return false;
  session_.mark_saved(path.toStdString());
  remember(path);
  return true;
}

bool FileActions::save_recording() {
  const SharedRecording recording = session_.recording();
  if (!recording) return false;
  const bool current = session_.recording_is_current();
  const QString path =
      ask_where(current ? "Save recording" : "Save the recording of the last run that ended", "Recordings (*.bufscope)",
                QFileInfo(session_.document().title).completeBaseName(), "bufscope");
  std::vector<Event> more;
  if (sweeps_.sweep()) more.emplace_back(Sweep(*sweeps_.sweep()));
  if (path.isEmpty() || !wait_for("Saving…", [&] { recording->save(path.toStdString(), more); })) return false;
  // A recording holds its experiment. An experiment that has a file of its own still differs from that file.
  if (current && session_.document().save_path.empty()) session_.mark_saved({});
  remember(path);
  return true;
}

bool FileActions::export_buffer() {
  const SharedRecording recording = session_.recording();
  if (!recording) return false;
  const std::string name = session_.selection().buffer();
  const StepNumber step = session_.selection().step();
  const QString path = ask_where(qstr("Export " + name + (step > 0 ? fmt::format(" after step {}", step) : "")),
                                 "NumPy arrays (*.npy);;PNG pictures (*.png);;Raw files (*.raw)", qstr(name), "npy");
  ExportFormat format{};
  if (path.isEmpty() || !attempt([&] { format = export_format_of(path.toStdString()); })) return false;
  bool accepted = true;
  const QString pitch =
      format != ExportFormat::raw
          ? "tight"
          : QInputDialog::getText(&window_, "Export", "The file's pitch: bytes, tight, align:N or pad:N",
                                  QLineEdit::Normal, "tight", &accepted);
  std::string note;
  const bool done = accepted && wait_for("Exporting…", [&] {
                      ElementReader elements(*recording, name, step);
                      note =
                          export_array(elements, path.toStdString(), format, parse_pitch_policy(pitch.toStdString()));
                    });
  if (!note.empty()) QMessageBox::information(&window_, "Export", qstr("It is written, but " + note + "."));
  return done;
}

bool FileActions::export_sweep(const std::function<void(const QString& path)>& write) {
  const QString path = ask_where("Export the sweep", QString("Spreadsheets (*.csv);;") + figure_filter,
                                 QFileInfo(session_.document().title).completeBaseName(), "csv");
  return !path.isEmpty() && attempt([&] { write(path); });
}

bool FileActions::export_figure(const QString& name, const std::function<void(const QString& path)>& write) {
  const QString path = ask_where("Export a figure", figure_filter, name, "png");
  return !path.isEmpty() && attempt([&] { write(path); });
}

bool FileActions::export_report() {
  const QString title = session_.document().title;
  const QString path =
      ask_where("Export the report", "Web pages (*.html)", QFileInfo(title).completeBaseName(), "html");
  return !path.isEmpty() && wait_for("Exporting…", [&, recording = session_.recording(), sweep = sweeps_.sweep()] {
    save_text(path.toStdString(), report_page(recording, title.toStdString(), sweep.get()));
  });
}

bool FileActions::lay_over_sweep() {
  const QString path =
      QFileDialog::getOpenFileName(&window_, "Lay a saved sweep over this one",
                                   QFileInfo(recent_files().value(0)).path(), "Recordings (*.bufscope)");
  SharedSweep saved;
  const auto read = [&] {
    const SharedRecording recording = Recording::open(path.toStdString());
    if (!recording->sweep())
      refuse("{} has no sweep. Save a recording after one, or use bufscope-cli sweep -o", path.toStdString());
    saved = std::make_shared<JudgedSweep>(*recording->sweep());
  };
  return !path.isEmpty() && wait_for("Opening…", read) && attempt([&] { sweeps_.lay_over(saved); });
}

bool FileActions::attempt(const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const InputError& error) {
    session_.report({error.what()});
    return false;
  }
}

bool FileActions::may_discard() {
  commit_typing(window_);
  // A lesson asks for edits on every page, and can bring each page back.
  if (session_.document().lesson && session_.document().save_path.empty()) return true;
  const auto settle = [&](const QString& name, const std::function<bool()>& save) {
    QMessageBox box(QMessageBox::Question, "Unsaved changes", QString("Save the changes to “%1”?").arg(name),
                    QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, &window_);
    box.setTextFormat(Qt::PlainText);
    const int answer = box.exec();
    return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save());
  };
  return (sources_.unsaved().empty() || settle(sources_.unsaved().join(", "), [&] { return sources_.save_edits(); })) &&
         (session_.history().isClean() || settle(session_.document().title, [&] { return save_experiment_itself(); }));
}

QString FileActions::ask_where(const QString& title, const QString& filter, const QString& stem,
                               const QString& suffix) {
  QFileDialog dialog(&window_, title, QFileInfo(recent_files().value(0)).path(), filter);
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setDefaultSuffix(suffix);
  dialog.selectFile(stem + '.' + suffix);
  QObject::connect(&dialog, &QFileDialog::filterSelected,
                   [&](const QString& chosen) { dialog.setDefaultSuffix(chosen.section("*.", 1).chopped(1)); });
  return dialog.exec() == QDialog::Accepted ? dialog.selectedFiles().value(0) : QString();
}

bool FileActions::wait_for(const QString& activity, const std::function<void()>& work) {
  QProgressDialog dialog(activity, {}, 0, 0, &window_);
  dialog.setMinimumDuration(400);
  dialog.setValue(0);
  LatestJob job(nullptr);
  QObject::connect(&job, &LatestJob::failed, &session_, [this](const QString& message) { session_.report({message}); });
  bool done = false;
  job.start([&](const std::stop_token&) { return work(), true; }, [&](bool) { done = true; });
  while (job.busy())
    QCoreApplication::processEvents(QEventLoop::ExcludeUserInputEvents | QEventLoop::WaitForMoreEvents);
  return done;
}

QStringList FileActions::recent_files() { return QSettings().value(recent_key).toStringList(); }

void FileActions::remember(const QString& path) {
  QStringList files = recent_files();
  files.prepend(QFileInfo(path).absoluteFilePath());
  files.removeDuplicates();
  QSettings().setValue(recent_key, files.mid(0, max_recent_files));
}

}  // namespace bufscope::ui

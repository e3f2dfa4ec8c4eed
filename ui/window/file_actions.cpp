#include "ui/window/file_actions.hpp"

#include <QCoreApplication>
#include <QFileDialog>
#include <QInputDialog>
#include <QProgressDialog>
#include <QSettings>

#include "core/arrays/array_file.hpp"
#include "core/arrays/npy.hpp"
#include "core/findings/judge.hpp"
#include "core/programs/program_sources.hpp"
#include "core/support/text.hpp"
#include "ui/capture/capture_dialog.hpp"
#include "ui/common/widgets.hpp"
#include "ui/pitches/sweep_model.hpp"
#include "ui/session/bundled.hpp"
#include "ui/session/session.hpp"

namespace bufscope::ui {
namespace {

constexpr int max_recent_files = 10;
constexpr const char* recent_key = "recent_files";

/// An array of several frames opens for inspection. As a buffer's fill it is a volume.
bool is_stack(const Path& path) {
  try {
    return is_npy(path) && read_npy_header(path, NpySides::stack).frames > 1;
  } catch (const InputError&) {
    return false;  // Opening it reports the fault.
  }
}

bool is_a_whole_program(const Path& path) {
  try {
    if (is_a_script(path)) return true;
    return lower_case(path.extension().string()) == ".cu" && is_a_program(read_text(path, max_source_bytes));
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
  } else if (is_a_whole_program(file)) {
    if (!replace_document([&] { return program_document(file); })) return false;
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
  if (!wait_for("Reading…", [&] { names = kernels_in_file({.source = path}, {}); })) return {};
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
  document.device = "sim";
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

bool FileActions::open_program_example(const QString& name) {
  return replace_document([&] { return ui::open_program_example(name); });
}

bool FileActions::open_lesson(const QString& path, int page) {
  const Document& now = session_.document();
  // An experiment is saved or discarded. Anything else is only put aside.
  const auto origin = now.lesson            ? now.origin
                      : now.is_experiment() ? nullptr
                                            : std::make_shared<const Document>(session_.put_aside());
  return replace_document([&] {
    Document lesson = ui::open_lesson(path, page);
    lesson.origin = origin;
    return lesson;
  });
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
  return replace_document(
      [origin = std::make_shared<const Document>(session_.put_aside()), name = session_.selection().buffer()] {
        Document experiment = experiment_on(*origin->dump, origin->dump->buffer_named(name));
        experiment.origin = origin;
        return experiment;
      });
}

bool FileActions::capture_program() {
  // It is kept, with the last program's output.
  if (capture_dialog_ == nullptr) capture_dialog_ = new CaptureDialog(cli_, &window_);
  CaptureDialog& dialog = *capture_dialog_;
  if (dialog.exec() != QDialog::Accepted) return false;
  remember(dialog.recording_path());
  return replace_document([path = dialog.recording_path().toStdString()] {
    Document document = open_document(path);
    document.trusted = true;
    return document;
  });
}

bool FileActions::open_launch_in_lab() {
  return session_.document().is_capture() &&
         replace_document([capture = session_.put_aside(), step = session_.selection().step()] {
           return experiment_on(capture, step);
         });
}

bool FileActions::return_to_origin() {
  return session_.document().origin && replace_document([origin = session_.document().origin] { return *origin; });
}

bool FileActions::ask_and_open() {
  const QString path = QFileDialog::getOpenFileName(
      &window_, "Open", QFileInfo(recent_files().value(0)).path(),
      "All files (*);;Experiments and recordings (*.json *.bufscope);;Kernels and programs (*.cl *.cu *.ptx *.py)");
  return !path.isEmpty() && open(path);
}

bool FileActions::lay_over_sweep() {
  const QString path =
      QFileDialog::getOpenFileName(&window_, "Lay a saved sweep over this one",
                                   QFileInfo(recent_files().value(0)).path(), "Recordings (*.bufscope)");
  SharedSweep saved;
  const auto read = [&] {
    const SharedRecording recording = open_recording(path.toStdString());
    if (!recording->sweep)
      refuse("{} has no sweep. Save a recording after one, or use bufscope-cli sweep -o", path.toStdString());
    saved = std::make_shared<JudgedSweep>(*recording->sweep);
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

// What the window has open. Opening reads files, so it belongs off the window's thread.
#pragma once

#include <QStringList>
#include <memory>

#include "core/dumps/dump.hpp"
#include "core/lab/experiment/experiment_file.hpp"
#include "core/lessons/lesson.hpp"
#include "core/recording/recording.hpp"
#include "core/support/temporary.hpp"
#include "ui/session/viewpoint.hpp"

namespace bufscope::ui {

/// The page of a lesson that a document is the experiment of.
struct LessonPlace {
  QString path;
  Lesson lesson;
  int page = 0;
};

/// The unsaved text of a kernel file.
struct FileEdit {
  std::string text;
  std::optional<std::string> base;  ///< What the file held when the editing began, if that is known.
};

struct Document {
  LoadedExperiment loaded;
  QString title;
  bool may_compile = false;   ///< Whether its kernels may be compiled for a proposal before it is trusted.
  Path save_path;             ///< Empty when Save has to ask.
  SharedRecording recording;  ///< If it came with one.
  bool trusted = false;       ///< Whether its predicates, which are code, may run unasked.
  std::shared_ptr<TemporaryFolder> unpacked;  ///< Keeps the unpacked inputs.
  std::optional<LessonPlace> lesson;
  std::shared_ptr<const Dump> dump;  ///< Then it has no steps, and the recording is the dump's.
  std::string device;                ///< "sim" or "cpu", if it is meant for one.
  std::string chosen_device;         ///< After a crash: the one that the user had chosen.
  /// The declarations of its own kernels' parameters, by file and kernel, as far as they are known.
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> parameters;
  bool restored = false;                       ///< After a crash, so it is unsaved from the start.
  std::map<Path, FileEdit> edited_files;       ///< Then the edits of its kernel files.
  std::shared_ptr<const Sweep> unsaved_sweep;  ///< And the measurements that no file has.
  Path recording_path;                         ///< If it was opened from one.
  /// What was open before a launch or a dump went into the lab, or before a lesson.
  std::shared_ptr<const Document> origin;
  std::optional<Viewpoint> left_at;  ///< If it is another's origin.

  Path program;  ///< A CUDA program's source, which Run checks. The recording is then its last check.
  QString program_arguments;
  std::vector<Path> sources;  ///< The files to show with a check.

  [[nodiscard]] bool is_capture() const { return recording && recording->program; }
  /// Makes the folder for unpacked inputs.
  Path make_folder() { return (unpacked = std::make_shared<TemporaryFolder>())->path(); }
  /// A lesson asks for edits on every page and can bring each page back, so those are not worth a question.
  [[nodiscard]] bool keeps_edits() const { return !lesson || !save_path.empty(); }
  /// Otherwise it is a dump or a capture, which can be neither edited nor run.
  [[nodiscard]] bool is_experiment() const { return !recording || (!recording->program && !recording->steps.empty()); }
};

/// An experiment or a recording; any other file as a dump. Throws InputError.
[[nodiscard]] Document open_document(const Path& path);
/// Nothing is built or run yet.
[[nodiscard]] Document program_document(const Path& source);
[[nodiscard]] Document dump_document(const Path& path);
/// An experiment whose input is one of the dump's buffers.
[[nodiscard]] Document experiment_on(const Dump& dump, std::size_t buffer);

/// An experiment that repeats a launch of the capture.
[[nodiscard]] Document experiment_on(Document capture, StepNumber launch);

}  // namespace bufscope::ui

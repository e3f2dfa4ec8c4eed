// What the window has open. Opening reads files, so it belongs off the window's thread.
#pragma once

#include <QStringList>
#include <memory>

#include "core/dumps/dump.hpp"
#include "core/experiment/experiment_file.hpp"
#include "core/lessons/lesson.hpp"
#include "core/recording/recording.hpp"

namespace bufscope::ui {

/// The page of a lesson that a document is the experiment of.
struct LessonPlace {
  QString path;
  Lesson lesson;
  int page = 0;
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
  std::shared_ptr<const Dump> dump;        ///< Then it has no steps, and the recording is the dump's.
  std::string device;                      ///< "sim" or "cpu", if it is meant for one.
  std::shared_ptr<const Document> origin;  ///< The capture that its launch came from.
  StepNumber first_step = 0;               ///< Of a capture: the one to show, if not that of its first finding.

  [[nodiscard]] const Capture* capture() const { return recording ? recording->capture() : nullptr; }
  /// Otherwise it is a dump or a capture, which can be neither edited nor run.
  [[nodiscard]] bool is_experiment() const { return !dump && capture() == nullptr; }
};

/// An experiment or a recording; any other file as a dump. Throws InputError.
[[nodiscard]] Document open_document(const Path& path);
[[nodiscard]] Document dump_document(const Path& path);
/// An experiment whose input is one of the dump's buffers.
[[nodiscard]] Document experiment_on(const Dump& dump, std::size_t buffer);

/// An experiment that repeats a launch of the capture.
[[nodiscard]] Document experiment_on(Document capture, StepNumber launch);

/// The bundled examples' names. The first is the one to start with.
[[nodiscard]] QStringList example_names();
[[nodiscard]] Document open_example(const QString& name);

struct LessonEntry {
  QString title;
  QString path;
};

inline constexpr const char* bundled_lessons = ":/lessons";

/// The Markdown files in a folder, by name.
[[nodiscard]] std::vector<LessonEntry> lessons_in(const QString& folder);
/// Its kernel files are copies, so that the reader's edits leave the lesson as it is. Throws InputError.
[[nodiscard]] Document open_lesson(const QString& path, int page);

}  // namespace bufscope::ui

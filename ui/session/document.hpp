// What the window has open. Opening reads files, so it belongs off the window's thread.
#pragma once

#include <QStringList>
#include <memory>

#include "core/experiment/experiment_file.hpp"
#include "core/recording/recording.hpp"

namespace bufscope::ui {

struct Document {
  LoadedExperiment loaded;
  QString title;
  bool may_compile = false;   ///< Whether its kernels may be compiled for a proposal before it is trusted.
  Path save_path;             ///< Empty when Save has to ask.
  SharedRecording recording;  ///< If it came with one.
  bool trusted = false;       ///< Whether its predicates, which are code, may run unasked.
  std::shared_ptr<TemporaryFolder> unpacked;  ///< Keeps the unpacked inputs.
};

/// An experiment or a recording. Throws InputError.
[[nodiscard]] Document open_document(const Path& path);

/// The bundled examples' names. The first is the one to start with.
[[nodiscard]] QStringList example_names();
[[nodiscard]] Document open_example(const QString& name);

}  // namespace bufscope::ui

// The experiment file. docs/experiments.md describes it.
#pragma once

#include "core/lab/experiment/experiment.hpp"

namespace bufscope {

class Recording;

inline constexpr int experiment_format = 1;
inline constexpr Int64 max_experiment_bytes = Int64{4} << 20;

/// Throws InputError.
[[nodiscard]] Experiment parse_experiment(std::string_view text);
/// One step a line.
[[nodiscard]] std::string experiment_text(const Experiment& experiment);

struct LoadedExperiment {
  Experiment experiment;
  Inputs inputs;
  bool has_comments = false;  ///< Saving would lose them.
};

[[nodiscard]] LoadedExperiment load_experiment(const Path& path);

/// The experiment in a recording, if it has one. Its input files are unpacked into `folder`.
[[nodiscard]] LoadedExperiment unpack_experiment(const Recording& recording, const Path& folder);

/// Saves atomically, with paths that hold from the new place. Unpacked inputs are copied to a folder beside it.
void save_experiment(Experiment experiment, const Inputs& inputs, const Path& path);

}  // namespace bufscope

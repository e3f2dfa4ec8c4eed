// Turns a launch of a checked program into an experiment on its PTX.
#pragma once

#include "core/lab/experiment/experiment_file.hpp"
#include "core/recording/recording.hpp"

namespace bufscope {

/// Why a checked launch cannot run again at all; empty if it can.
[[nodiscard]] std::string obstacle_to_inputs(const Recording& recording, StepNumber step);
/// Why that cannot be done; empty if it can.
[[nodiscard]] std::string obstacle_to_tracing(const Recording& recording, StepNumber step);
/// Its PTX and its inputs go to `folder`.
[[nodiscard]] LoadedExperiment traced_experiment(const Recording& recording, StepNumber step, const Path& folder);

}  // namespace bufscope

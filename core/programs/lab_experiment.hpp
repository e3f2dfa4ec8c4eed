// Makes an experiment of a captured launch.
#pragma once

#include "core/lab/experiment/experiment_file.hpp"
#include "core/recording/recording.hpp"

namespace bufscope {

/// Why the launch at `step` cannot become an experiment; empty if it can.
[[nodiscard]] std::string obstacle_to_lab(const Recording& recording, StepNumber step);

/// What cannot be done with an experiment from lab_experiment.
[[nodiscard]] std::vector<std::string> limits_in_lab(const Experiment& made);

/// The step of a launch that is given by its number, or by its kernel's name for the first that has snapshots.
/// An empty text takes any kernel. Throws InputError.
[[nodiscard]] StepNumber choose_launch(const Recording& recording, const std::string& text);

/// An experiment that repeats a captured launch on its inputs, and compares each buffer that it changed with what it
/// held afterwards. The source and the contents are written to `folder`. Throws InputError.
[[nodiscard]] LoadedExperiment lab_experiment(const Recording& recording, StepNumber step, const Path& folder);

/// A name from a recording becomes a file's, and a term of arithmetic.
[[nodiscard]] std::string name_for_lab(std::string_view name);

}  // namespace bufscope

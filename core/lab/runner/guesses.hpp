// What is still guessed about a proposed launch.
#pragma once

#include "core/lab/experiment/plan.hpp"
#include "core/recording/facts.hpp"

namespace bufscope {

/// None once the user has confirmed the launch and its buffers. `number` is a launch of a kernel from a file.
[[nodiscard]] std::vector<Guess> guesses_about(const Experiment& experiment, const Plan& plan, StepNumber number);

}  // namespace bufscope

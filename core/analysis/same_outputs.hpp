#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "core/analysis/compare.hpp"
#include "core/recording/recording.hpp"

namespace bufscope {

/// The allocations that a step changed after they were filled.
[[nodiscard]] std::vector<std::string> outputs_of(const Recording& recording);

/// How the outputs of two runs of one experiment differ, whatever their pitches; empty if they agree. Integers must be
/// equal, and floating-point values within `tolerance`. Bytes that neither run wrote agree. Throws Cancelled.
[[nodiscard]] std::string output_differences(const Recording& run, const Recording& reference, Tolerance tolerance,
                                             const std::stop_token& stop = {});

}  // namespace bufscope

// The findings of a checked program's calls: refusals, pitches, streams, and the host's own accesses.
#pragma once

#include "core/recording/recording.hpp"

namespace bufscope {

/// For a step that failed with one of CUDA's errors.
[[nodiscard]] Finding refusal_at(const Recording& recording, StepNumber step);
/// Those of its trespasses and of its copies' pitches.
[[nodiscard]] std::vector<Finding> cuda_findings(const Recording& recording);

}  // namespace bufscope

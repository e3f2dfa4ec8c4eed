// The findings of steps as calls: released objects that were used, calls that failed, and a program's crash.
#pragma once

#include "core/recording/recording.hpp"

namespace bufscope {

/// Repeats from one call stack are one finding.
[[nodiscard]] std::vector<Finding> call_findings(const Recording& recording);

}  // namespace bufscope

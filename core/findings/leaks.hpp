// References that were never released.
#pragma once

#include "core/recording/recording.hpp"

namespace bufscope {

/// A reference whose holder is known is a leak for certain. The others are grouped by where their objects were made,
/// and are an error only if they keep growing; a few that are held to the end are a warning.
[[nodiscard]] std::vector<Finding> find_leaks(const Recording& recording);

}  // namespace bufscope

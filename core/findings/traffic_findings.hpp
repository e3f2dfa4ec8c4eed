// Warnings about sectors and wavefronts that a launch wasted, each with its cause.
#pragma once

#include "core/recording/recording.hpp"

namespace bufscope {

[[nodiscard]] std::vector<Finding> traffic_findings(const Recording& recording);

}  // namespace bufscope

#pragma once

#include <nlohmann/json.hpp>

#include "core/recording/recording.hpp"

namespace bufscope {

/// Adds what only a captured program has to its JSON report: launches, transfers, programs, failed calls and stacks.
void add_capture_json(const Recording& recording, nlohmann::ordered_json& report);

}  // namespace bufscope

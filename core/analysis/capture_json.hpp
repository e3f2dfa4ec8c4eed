#pragma once

#include "core/recording/event_json.hpp"
#include "core/recording/recording.hpp"

namespace bufscope {

/// Adds what only a captured program has to its JSON report: launches, transfers, programs, failed calls and stacks.
void add_capture_json(const Recording& recording, OrderedJson& report);

}  // namespace bufscope

// The JSON report's calls.
#pragma once

#include "core/recording/recording.hpp"
#include "core/recording/row_json.hpp"

namespace bufscope {

/// The parts of the JSON report that tell of calls: where and when they were made, and with what.

/// Its number and function, and its site, thread and time if a program made it.
[[nodiscard]] OrderedJson call_json(const Recording& recording, StepNumber step);
/// Its sizes and arguments, and its time if the program's driver told it.
void add_launch_call(const Recording& recording, const Launch& launch, OrderedJson& json);
/// The stacks that the finding cites, and the objects that it keeps alive.
void add_cited_calls(const Recording& recording, const Finding& finding, OrderedJson& json);
/// The report's lists of transfers, programs and failed calls.
void add_call_lists(const Recording& recording, OrderedJson& report);

}  // namespace bufscope

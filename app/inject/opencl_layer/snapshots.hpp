// Copies a launch's buffers into the log.
#pragma once

#include "app/inject/opencl_layer/state.hpp"

namespace bufscope::layer {

/// Whether the capture asks for snapshots of this kernel's launches.
[[nodiscard]] bool wants_snapshots(const std::string& kernel);

/// Logs the contents of `objects` once the events `awaited` are complete, and waits for that. Where waiting could
/// deadlock, takes too long or passes the budget, it logs why instead, and returns false.
bool take_snapshots(Int32 call, bool after, cl_command_queue queue, const std::vector<const Tracked*>& objects,
                    std::span<const cl_event> awaited);

}  // namespace bufscope::layer

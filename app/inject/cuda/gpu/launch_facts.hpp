// Turns a launch's outcome into the facts of the log.
#pragma once

#include "app/inject/cuda/gpu/modules.hpp"
#include "core/simulator/runtime/simulation.hpp"

namespace bufscope::gpu {

/// Sets of bytes are kept only where a launch has a fault, and contents only if snapshots were asked for.
void write_down(Call& call, const Function& function, const sim::Job& job, const sim::Outcome& outcome,
                const Stream& stream);

}  // namespace bufscope::gpu

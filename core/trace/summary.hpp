// Turns a simulated launch's outcome into the counts that a recording keeps.
#pragma once

#include "core/recording/trace.hpp"
#include "core/simulator/runtime/simulation.hpp"

namespace bufscope::sim {

/// The counts of the launch, of each source line and of each branch. Its buffers and what a replay needs are left out.
[[nodiscard]] Trace summarise(const Executable& kernel, const Outcome& outcome);
/// Its address and its counts.
[[nodiscard]] TracedBuffer summarise(const Executable& kernel, const Touched& touched);

}  // namespace bufscope::sim

#pragma once

#include "core/simulator/simulation.hpp"

namespace bufscope::sim {

/// The counts of the launch, of each source line and of each branch. Its buffers and what a replay needs are left out.
[[nodiscard]] Trace summarise(const Executable& kernel, const Outcome& outcome);
[[nodiscard]] Traffic traffic_of(const Executable& kernel, const Outcome& outcome, int buffer);

}  // namespace bufscope::sim

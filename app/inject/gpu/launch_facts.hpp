// Turns a launch's outcome into the facts of the log.
#pragma once

#include "app/inject/gpu/hazards.hpp"
#include "app/inject/gpu/modules.hpp"
#include "app/inject/gpu/running.hpp"
#include "core/simulator/runtime/simulation.hpp"

namespace bufscope::gpu {

struct WrittenFacts {
  std::vector<std::pair<Memory*, Footsteps>> footsteps;  ///< In the order of Outcome::touched.
  std::vector<Row> rows;
  std::string printed;
};

/// Sets of bytes are kept only where a launch has a fault, and contents only if snapshots were asked for.
[[nodiscard]] WrittenFacts write_down(Call& call, const KernelRun& run, const sim::Outcome& outcome,
                                      const Stream& stream);

/// For a launch that would do just the same as one without faults.
void write_down_again(Call& call, const WrittenFacts& facts, const Stream& stream);

}  // namespace bufscope::gpu

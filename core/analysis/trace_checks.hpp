// From the simulator's faults and counts to findings, which have no step and no ids yet.
#pragma once

#include "core/analysis/memory_checks.hpp"
#include "core/simulator/simulation.hpp"

namespace bufscope {

/// `effects` is of the fault's buffer, or null. A stray write's hint comes from `cause`.
[[nodiscard]] MarkedFinding finding_of(sim::Fault fault, const sim::Job& job, const LaunchEffects* effects,
                                       const CauseFinder& cause);
/// For one buffer, if its loads or its stores take at least twice the sectors that their bytes need.
[[nodiscard]] std::optional<Finding> check_coalescing(const sim::Executable& kernel, const sim::Outcome& outcome,
                                                      int buffer, const std::string& name);
[[nodiscard]] std::optional<Finding> check_banks(const Trace& trace);

}  // namespace bufscope

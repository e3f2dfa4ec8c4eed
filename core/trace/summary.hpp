// Turns a simulated launch's outcome into the counts and facts that a recording keeps.
#pragma once

#include "core/recording/contents.hpp"
#include "core/recording/trace.hpp"
#include "core/simulator/runtime/simulation.hpp"

namespace bufscope::sim {

/// The counts of the launch, of each source line and of each branch. Its buffers and what a replay needs are left out.
[[nodiscard]] Trace summarise(const Job& job, const Outcome& outcome);
/// Its address and its counts.
[[nodiscard]] TracedBuffer summarise(const Executable& kernel, const Touched& touched);

/// All but its allocation, its offset and its text.
[[nodiscard]] Incident summarise(const Executable& kernel, const Fault& fault);
/// Fills in the sets of bytes. See ContentsWriter::add for `likely`.
void store_masks(const Touched& touched, const std::vector<StridedRuns>& likely, ContentsWriter& contents,
                 Effects& effects);
/// Fills in what a replay needs of one allocation, beside its contents.
void store_reach(const Touched& touched, ContentsWriter& contents, TracedBuffer& buffer);
/// Fills in what a replay needs of the launch itself.
void store_job(const Job& job, ContentsWriter& contents, Trace& trace);

}  // namespace bufscope::sim

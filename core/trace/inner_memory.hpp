// A block's shared memory and a thread's private arrays, recovered by replay.
#pragma once

#include "core/trace/accesses.hpp"

namespace bufscope {

struct InnerVariable {
  std::string name;
  sim::Address address = 0;
  Int64 size_bytes = 0;

  [[nodiscard]] bool is_private() const { return sim::space_of(address) == sim::Space::local; }
  /// Also for an address that has strayed out of it.
  [[nodiscard]] bool is_nearest_to(sim::Address other) const;
  bool operator==(const InnerVariable&) const = default;
};

/// The shared variables, and last the kernel's private arrays, which the compiler joins into one.
[[nodiscard]] std::vector<InnerVariable> inner_variables(const sim::Replay& replay);

/// One variable of one block or thread. A stage is the time between two barriers, and they count from 1.
struct InnerMemory {
  InnerVariable variable;
  ThreadId owner;
  /// It has one buffer, with a snapshot and the findings' bytes for each stage as a step.
  SharedRecording stages;
  std::vector<SourceLine> barriers;  ///< Each ends a stage. The last stage has none, unless it is cut short.
  bool is_cut_short = false;

  [[nodiscard]] StepNumber stage_count() const {
    return static_cast<StepNumber>(barriers.size()) + (is_cut_short ? 0 : 1);
  }
  /// Where a finding of the launch shows in it; 0 for nowhere.
  [[nodiscard]] StepNumber stage_of(const Finding& finding) const;
};

/// The type and the rows are guessed from the accesses. This and the next throw Cancelled.
[[nodiscard]] InnerMemory replay_inner(const sim::Replay& replay, const InnerVariable& variable, ThreadId owner,
                                       const std::stop_token& stop = {});

[[nodiscard]] CellHistory history_of(const sim::Replay& replay, const InnerMemory& memory, StepNumber stage,
                                     Index<2> cell, const std::stop_token& stop = {});

}  // namespace bufscope

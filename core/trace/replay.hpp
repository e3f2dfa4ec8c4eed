// Recovers a recorded launch's accesses by simulating it again.
#pragma once

#include "core/recording/recording.hpp"
#include "core/simulator/runtime/simulation.hpp"

namespace bufscope::sim {

/// Runs blocks of a recorded launch again, from the snapshots before it. That recovers any access without a recording
/// having to hold them all. Threads can share it.
class Replay {
 public:
  /// `step` has a trace. Throws InputError if the recording is damaged.
  Replay(SharedRecording recording, StepNumber step);

  [[nodiscard]] const Recording& recording() const { return *recording_; }
  [[nodiscard]] const Trace& trace() const { return trace_; }
  [[nodiscard]] const Executable& kernel() const { return *job_.kernel; }
  [[nodiscard]] std::vector<SharedVariable> shared_layout() const { return job_.shared_layout(); }

  /// Null for an allocation that the launch did not touch, or an address near none that it did.
  [[nodiscard]] const TracedBuffer* buffer_of(ObjectId allocation) const;
  [[nodiscard]] const TracedBuffer* buffer_at(Address address) const;
  /// At least those that touched any of these offsets.
  [[nodiscard]] std::vector<BlockRange> blocks_touching(const TracedBuffer& buffer, Reach offsets) const;

  /// `blocks` are in order. Where blocks depend on each other, all before them run too. Throws Cancelled, also
  /// after `max_steps` basic blocks unless that is 0.
  void run(std::vector<BlockRange> blocks, const Observer& observer, const std::stop_token& stop,
           Int64 max_steps = 0) const;

 private:
  [[nodiscard]] std::vector<Reach> reaches_of(const TracedBuffer& buffer) const;

  [[nodiscard]] ContentsReader contents_before(const TracedBuffer& buffer) const;

  SharedRecording recording_;
  const Trace& trace_;
  Job job_;
  bool has_variables_ = false;
};

}  // namespace bufscope::sim

// Writes down what a checked program does.
#pragma once

#include <atomic>
#include <set>

#include "app/inject/common/log.hpp"
#include "core/recording/contents.hpp"

namespace bufscope::gpu {

/// Steps and objects have the numbers of this process's log.
class Recorder : public RecordingSink {
 public:
  Recorder(const std::string& folder, logged::Shared& shared) : log(folder, shared), shared_(shared) {}

  /// Of the calling thread, from the frame above `frame` on.
  [[nodiscard]] Int32 stack_above(const void* frame);
  [[nodiscard]] ObjectId add_object(const logged::Object& row);
  void add(Row row) override;
  void add_chunk(ChunkId id, ByteView packed) override;
  /// Each only once.
  void remark(const std::string& sentence);

  [[nodiscard]] bool keeps_snapshots() const { return shared_.budget_bytes > 0; }
  /// Half of the budget is only for steps with faults.
  [[nodiscard]] bool has_room_for(Int64 bytes, bool has_faults);
  /// The next number among all processes' OpenCL programs.
  [[nodiscard]] Int64 count_program() { return ++std::atomic_ref(shared_.programs); }
  [[nodiscard]] Int64 timeout_ms() const { return shared_.timeout_ms; }
  [[nodiscard]] PitchPolicy pitch() const { return shared_.pitch; }

  layer::Log log;
  ContentsWriter contents{*this};

 private:
  logged::Shared& shared_;
  layer::KnownStacks stacks_;
  Int64 objects_ = 0;
  std::set<std::string> remarks_;
};

}  // namespace bufscope::gpu

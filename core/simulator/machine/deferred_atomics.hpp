// Atomics whose old values nobody takes. Blocks may run at once if these reach memory in the order of the blocks.
#pragma once

#include <condition_variable>
#include <mutex>
#include <set>

#include "core/simulator/runtime/simulation.hpp"

namespace bufscope::sim {

/// Workers take stretches of blocks, which are numbered in their order. A stretch has its turn when all before it
/// have ended.
class Turns {
 public:
  /// Throws Cancelled after cancel().
  void wait_for(Int64 stretch);
  void end(Int64 stretch);
  void cancel();

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  Int64 current_ = 0;
  std::set<Int64> ended_early_;
  bool is_cancelled_ = false;
};

struct DeferredAtomic {
  void (*apply)(const DeferredAtomic&);
  Lanes lanes;
  Targets targets;
  std::array<std::uint64_t, warp_lanes> operands;
};

/// Those of one worker.
class DeferredAtomics {
 public:
  DeferredAtomics(Turns& turns, int workers);

  void start(Int64 stretch) { stretch_ = stretch; }
  /// For the caller to fill. When too many wait, it first waits for the turn and applies those.
  [[nodiscard]] DeferredAtomic& add();
  /// Applies the rest in its turn.
  void end();

 private:
  void apply();

  Turns& turns_;
  std::size_t capacity_;
  Int64 stretch_ = 0;
  std::vector<DeferredAtomic> waiting_;  ///< The first `count_`.
  std::size_t count_ = 0;
};

}  // namespace bufscope::sim

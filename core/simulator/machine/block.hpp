// Running one block of threads.
#pragma once

#include "core/simulator/machine/memory_unit.hpp"

namespace bufscope::sim {

inline constexpr unsigned barrier_count = 16;

/// Which barrier these lanes have named.
[[nodiscard]] inline unsigned barrier_of(const Warp& warp, Lanes lanes) {
  return warp.cells<std::uint32_t>(fixed::staged_index.slot)[std::countr_zero(lanes)] % barrier_count;
}

/// One worker, which runs a block at a time: it gives the warps their turns and keeps their barriers.
class Block {
 public:
  explicit Block(Grid& grid);

  /// These return whether it has ended, which only a block of a cooperative launch may not have.
  bool run(Int64 index);
  bool resume();
  /// Adds the counts to the grid's.
  void hand_in();

  [[nodiscard]] Grid& grid() const { return grid_; }
  [[nodiscard]] MemoryUnit& memory() { return memory_; }
  [[nodiscard]] Origins& origins() { return origins_; }
  /// Null unless the block runs again to find races.
  [[nodiscard]] Ordering* ordering() const { return grid_.detector == nullptr ? nullptr : &grid_.detector->ordering(); }
  [[nodiscard]] BlockCounts& counts(int basic_block) { return counts_[basic_block]; }
  [[nodiscard]] Int64 index() const { return index_; }
  [[nodiscard]] const Dim3& position() const { return position_; }
  /// Whether it has threads that RowSteps looks at.
  [[nodiscard]] bool is_at_the_corner() const { return is_at_the_corner_; }
  [[nodiscard]] int thread_count() const { return thread_count_; }
  [[nodiscard]] const std::array<std::array<std::uint32_t, max_threads>, 3>& thread_positions() const {
    return thread_positions_;
  }

  [[nodiscard]] std::uint64_t tick() { return clock_ += 100; }
  void note_steps(Int64 steps) { steps_ += steps; }
  /// Counts lanes toward a barrier that names its number of threads.
  void arrive(Warp& warp, Lanes lanes);
  /// For lanes that have met at a warp barrier.
  void order_lanes(const Warp& warp, Lanes lanes);

 private:
  using Waiters = std::vector<std::pair<Warp*, Warp::Waiting>>;

  bool take_turn();
  bool run_warps();
  void retire_ended();
  [[nodiscard]] Waiters waiters() const;
  bool pass_plain_barrier();
  bool pass_full_barrier();
  /// `orders_all` if it stands between all that the block's threads did before and all that they do after.
  void pass(unsigned number, bool orders_all);
  void reduce_flags(unsigned number);
  void break_deadlock();
  void report_divergence(const Waiters& waiting);

  Grid& grid_;
  RaceFilter races_;
  Origins origins_;
  MemoryUnit memory_;
  std::vector<BlockCounts> counts_;
  int thread_count_;
  std::array<std::array<std::uint32_t, max_threads>, 3> thread_positions_{};
  std::deque<Warp> warps_;
  std::vector<Warp*> idle_;  ///< Without barriers one serves all in turn, and stays in the cache.
  std::vector<Warp*> active_;

  Int64 index_ = 0;
  int started_warps_ = 0;
  Dim3 position_{};
  bool is_at_the_corner_ = false;
  std::uint64_t clock_ = 0;
  Int64 steps_ = 0;
  std::array<Int64, barrier_count> arrived_{};
};

}  // namespace bufscope::sim

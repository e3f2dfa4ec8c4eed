// Finding races inside a block.
#pragma once

#include <deque>

#include "core/simulator/machine/grid.hpp"

namespace bufscope::sim {

/// What one block has done to each byte, and which of its accesses nothing puts in order.
///
/// Barriers order a block's accesses, and warp barriers a warp's. A fence followed by an atomic write releases, and an
/// atomic read acquires: accesses of a warp or block that has released do not race with those of one that has
/// acquired. That is coarser than the memory model, so it can miss a race, but it makes none up.
class Races {
 public:
  /// Bits that, joined with those of an earlier access, make `write` exactly when the two conflict.
  enum Touch : unsigned { read = 1, atomic = 2, write = 3 };

  struct Span {
    Address address;
    std::uint64_t read;
    std::uint64_t written;
    std::uint64_t atomic;
    std::uint64_t since_barrier;  ///< The bytes that have a state.
    std::uint32_t barriers;       ///< This and the next are the block's counts when it was last touched.
    std::uint32_t warp_barriers;
    std::array<std::uint16_t, span_bytes> states;
  };

  struct Clash {
    std::uint64_t bytes = 0;
    int lane = 0;  ///< This and the next are for the lowest byte.
    int other_thread = -1;
  };

  explicit Races(Grid& grid) : grid_(grid) {}

  void start_block();
  void order_block();
  void order_warp(int warp) { last_warp_barrier_[warp] = ++warp_barriers_; }
  void fence(int warp) { fenced_ |= 1U << warp; }
  /// For an access that is atomic, or stands for one.
  void synchronise(const Site& site, int warp);

  [[nodiscard]] Span& span_at(Address address);
  /// Notes the access, and returns where it races within the block.
  [[nodiscard]] Clash touch(Span& span, const SpanAccess& access, const Addresses& addresses, int size, int warp,
                            Touch how);
  /// The bytes of a span in which `how` would race with the blocks that have ended. They must run in order.
  [[nodiscard]] std::uint64_t against_other_blocks(const AllocationState& allocation, Int64 index, Touch how) const;

  /// Throws StartOver if blocks run at once and this one has touched what another wrote, or the reverse.
  void check_independence();
  /// The same, and adds the block's accesses to their allocations' marks.
  void end_block();

 private:
  [[nodiscard]] std::size_t entry_for(Address address) const;
  void grow();
  void catch_up(Span& span) const;
  [[nodiscard]] bool races(unsigned& state, unsigned thread, Touch how) const;
  void merge(bool keep);

  Grid& grid_;
  std::deque<Span> spans_;  ///< The first `used_` are this block's.
  std::uint32_t used_ = 0;
  std::vector<std::uint32_t> table_ = std::vector<std::uint32_t>(256);  ///< Open hashing: a span's place plus one.
  std::uint32_t barriers_ = 0;
  std::uint32_t warp_barriers_ = 0;
  std::array<std::uint32_t, max_threads / warp_lanes> last_warp_barrier_{};
  // One bit for each warp.
  std::uint32_t fenced_ = 0;
  std::uint32_t released_ = 0;
  std::uint32_t acquired_ = 0;
  bool block_released_ = false;
  bool block_acquired_ = false;
};

}  // namespace bufscope::sim

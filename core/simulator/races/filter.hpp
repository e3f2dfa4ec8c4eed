// Finds, quickly, the bytes that might have a race.
#pragma once

#include <deque>

#include "core/simulator/machine/grid.hpp"

namespace bufscope::sim {

/// What one block has done to each byte. A byte is contested when two threads touch it, one writes, and no barrier of
/// the whole block or the whole warp lies between. Every race is on such a byte; RaceDetector tells which have one.
class RaceFilter {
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

  explicit RaceFilter(Grid& grid) : grid_(grid) {}

  void start_block();
  void order_block() { ++barriers_; }
  void order_warp(int warp) { last_warp_barrier_[warp] = ++warp_barriers_; }

  [[nodiscard]] Span& span_at(Address address);
  /// Notes the access, and returns the bytes that it contests within the block.
  [[nodiscard]] std::uint64_t touch(Span& span, const SpanAccess& access, const Addresses& addresses, int size,
                                    int warp, Touch how);
  /// The bytes of a span that `how` would contest with the blocks that have ended.
  [[nodiscard]] static std::uint64_t against_other_blocks(const AllocationState& allocation, Int64 index, Touch how);

  /// Throws StartOver if blocks run at once and this one has touched what another wrote, or the reverse.
  void check_independence();
  /// The same, and adds the block's accesses to their allocations' marks.
  void end_block();

 private:
  [[nodiscard]] std::size_t entry_for(Address address) const;
  void grow();
  void catch_up(Span& span) const;

  void merge(bool keep);

  Grid& grid_;
  std::deque<Span> spans_;  ///< The first `used_` are this block's.
  std::uint32_t used_ = 0;
  std::vector<std::uint32_t> table_ = std::vector<std::uint32_t>(256);  ///< Open hashing: a span's place plus one.
  std::uint32_t barriers_ = 0;
  std::uint32_t warp_barriers_ = 0;
  std::array<std::uint32_t, max_threads / warp_lanes> last_warp_barrier_{};
};

}  // namespace bufscope::sim

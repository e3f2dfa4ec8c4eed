// Finds, quickly, the bytes that might have a race.
#pragma once

#include <deque>

#include "core/simulator/machine/fast_paths.hpp"
#include "core/simulator/machine/grid.hpp"
#include "core/simulator/machine/request_shapes.hpp"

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
    std::uint64_t read_by_many;   ///< Those of them that several warps have read, and done nothing else to.
    std::uint64_t unowned;        ///< Those that atomics have touched since the barrier, without a state.
    std::uint64_t in_flight;      ///< Those of asynchronous copies that have not been waited for.
    std::uint32_t barriers;       ///< This and the next are the block's counts when it was last touched.
    std::uint32_t warp_barriers;
    std::array<std::uint16_t, span_bytes> states;
  };

  explicit RaceFilter(Grid& grid);

  void start_block();
  void order_block() { ++barriers_; }
  void order_warp(int warp) { last_warp_barrier_[warp] = ++warp_barriers_; }

  /// For an address in a shared variable, whose spans lie side by side.
  [[nodiscard]] Span& shared_span_at(Address address) {
    return shared_spans_[shared_shifts_[shared_slot_of(address)] + address / span_bytes];
  }
  /// For the first position of a span in an allocation.
  [[nodiscard]] Span& span_at(AllocationState& state, Int64 position) {
    const Address address = state.first + position;
    Span* known = table_[entry_for(address)];
    return known != nullptr ? *known : add_span(state, address);
  }
  /// The bytes of that span which this block has written, or while blocks run in order, any so far.
  [[nodiscard]] std::uint64_t written_so_far(AllocationState& state, Int64 position) {
    const Span& span = span_at(state, position);
    const std::uint64_t by_others = grid_.independent ? 0 : state.marks.ever_written(position / span_bytes);
    return span.written | span.atomic | by_others;
  }

  /// Notes the access, and returns the bytes that it contests within the block.
  [[nodiscard]] std::uint64_t touch(Span& span, const SpanAccess& access, const Addresses& addresses, int size,
                                    int warp, Touch how);
  /// The same on the fast path, for a read or a write.
  [[nodiscard]] std::uint64_t touch(Span& span, const SpanShare& share, int warp, Touch how) {
    const std::uint64_t contested = begin_touch(span, share.bytes, how);
    if ((share.bytes & ~span.read_by_many) == 0) return contested;
    return contested | update_states(span, share, warp, how);
  }
  /// The same for an atomic, without noting its threads: any plain access before the next barrier contests it.
  /// Returns false, and notes nothing, if one has come before it.
  [[nodiscard]] bool touch_by_anyone(Span& span, std::uint64_t bytes) {
    catch_up(span);
    if ((span.since_barrier & bytes) != 0) return false;
    span.atomic |= bytes;
    span.unowned |= bytes;
    return true;
  }

  /// Throws StartOver if blocks run at once and this one has touched what another wrote, or the reverse.
  void check_independence();
  /// The same, and hands the block's accesses over to their allocations' marks.
  void end_turn();

 private:
  struct Used {
    Span* span;
    AllocationState* allocation;
    std::size_t entry;
  };

  [[nodiscard]] std::size_t entry_for(Address address) const {
    const std::size_t mask = table_.size() - 1;
    std::size_t entry = address / span_bytes * 0x9E37'79B9'7F4A'7C15 >> std::countl_zero(mask);
    while (table_[entry] != nullptr && table_[entry]->address != address) entry = (entry + 1) & mask;
    return entry;
  }
  [[nodiscard]] Span& add_span(AllocationState& state, Address address);
  void grow();

  void catch_up(Span& span) const {
    if (std::exchange(span.barriers, barriers_) != barriers_) span.since_barrier = span.read_by_many = span.unowned = 0;
    if (span.warp_barriers != warp_barriers_) pass_warp_barriers(span);
  }
  void pass_warp_barriers(Span& span) const;
  /// Returns the bytes that it contests with atomics.
  [[nodiscard]] std::uint64_t begin_touch(Span& span, std::uint64_t bytes, Touch how) const {
    catch_up(span);
    if (how == read) span.read |= bytes;
    if (how == write) span.written |= bytes;
    if (how == atomic) span.atomic |= bytes;
    if (how != read) span.read_by_many &= ~bytes;
    return how == atomic ? 0 : bytes & span.unowned;
  }
  [[nodiscard]] static std::uint64_t update_states(Span& span, const SpanShare& share, int warp, Touch how);

  Grid& grid_;
  std::vector<Span> shared_spans_;
  std::vector<Address> shared_shifts_;  ///< By slot, from a span's number in the address space to its place there.
  std::deque<Span> storage_;
  std::vector<Used> used_;  ///< The first `used_count_` are this block's. The others only keep their storage.
  std::size_t used_count_ = 0;
  std::vector<Span*> table_ = std::vector<Span*>(128);  ///< Open hashing.
  std::uint32_t barriers_ = 0;
  std::uint32_t warp_barriers_ = 0;
  std::array<std::uint32_t, max_threads / warp_lanes> last_warp_barrier_{};
};

}  // namespace bufscope::sim

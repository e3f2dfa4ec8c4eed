#include "core/simulator/races/filter.hpp"

#include <algorithm>

namespace bufscope::sim {
namespace {

// A byte's state since the last barrier.
constexpr std::uint16_t thread_bits = 0x3FF;    // Who touched it.
constexpr std::uint16_t many_lanes = 1U << 10;  // So did other lanes of that warp, since its last warp barrier.
constexpr std::uint16_t many_warps = 1U << 11;
constexpr std::uint16_t recent_shift = 12;  // How it was touched since that warp barrier.
constexpr std::uint16_t all_shift = 14;     // How it was touched at all.
constexpr std::uint16_t recent_bits = 3U << recent_shift;
constexpr std::uint16_t all_but_thread = 0xFFFF ^ thread_bits;

constexpr unsigned state_of(unsigned thread, unsigned how) { return thread | how << recent_shift | how << all_shift; }
constexpr bool conflict(unsigned earlier, unsigned how) { return earlier != 0 && (earlier | how) == RaceFilter::write; }

/// Adds the access to a byte's state, and returns whether it contests the byte.
bool contests(unsigned& state, unsigned thread, RaceFilter::Touch how) {
  const unsigned earlier = state & thread_bits;
  const unsigned recent = (state & recent_bits) >> recent_shift;
  bool clash = false;
  if ((state & many_warps) != 0 || earlier / warp_lanes != thread / warp_lanes) {
    clash = conflict(state >> all_shift, how);
    state |= many_warps;
  } else if (recent == 0) {
    state = (state & all_but_thread) | thread;
  } else if (earlier != thread || (state & many_lanes) != 0) {
    clash = conflict(recent, how);
    state |= many_lanes;
  }
  state |= state_of(0, how);
  return clash;
}

template <int size>
void set_states(RaceFilter::Span& span, const SpanAccess& access, const Addresses& addresses, unsigned state) {
  for_each_lane(access.lanes, [&](int lane) {
    std::fill_n(&span.states[addresses[lane] - access.span], size, static_cast<std::uint16_t>(state + lane));
  });
}

void clear(RaceFilter::Span& span) {
  span.read = span.written = span.atomic = span.since_barrier = span.read_by_many = span.unowned = 0;
  span.in_flight = 0;
  span.barriers = span.warp_barriers = 0;
}

/// The states of 16 bytes. A comparison gives all ones or 0 in each.
using States = std::uint16_t __attribute__((vector_size(32)));
using Truths = std::int16_t __attribute__((vector_size(32)));
constexpr int states_at_once = 16;
constexpr States bit_of_each{1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768};

BUFSCOPE_FAST inline Truths truths_of(std::uint64_t bits) {
  return (bit_of_each & static_cast<std::uint16_t>(bits)) != 0;
}

BUFSCOPE_FAST inline std::uint64_t bits_of(Truths truths) {
  const auto words = std::bit_cast<std::array<std::uint64_t, 4>>(truths ? bit_of_each : States{});
  std::uint64_t bits = words[0] | words[1] | words[2] | words[3];
  bits |= bits >> 32;
  return (bits | bits >> 16) & 0xFFFF;
}

}  // namespace

RaceFilter::RaceFilter(Grid& grid) : grid_(grid) {
  for (Int64 slot = 0; slot < std::ssize(grid.shared); ++slot) {
    const Address start = shared_address(slot, grid.shared[slot].offset);
    shared_shifts_.push_back(shared_spans_.size() - start / span_bytes);
    for (Address span = start / span_bytes * span_bytes; span < start + grid.shared[slot].size; span += span_bytes)
      shared_spans_.push_back({span});
  }
}

void RaceFilter::start_block() {
  for (Span& span : shared_spans_) clear(span);
  // Cooperative groups change single bits of their scratch memory without setting it first.
  if (const int slot = grid_.kernel.scratch_slot; slot > 0) {
    for (Int64 offset = 0; offset < grid_.shared[slot].size; offset += span_bytes)
      shared_span_at(shared_address(slot, 0) + offset).written = ~std::uint64_t{0};
  }
  last_warp_barrier_ = {};
  barriers_ = warp_barriers_ = 0;
}

void RaceFilter::grow() {
  if (grid_.workers > 1 && std::cmp_greater(used_count_, grid_.max_spans_a_block())) grid_.require_order();
  table_.assign(2 * table_.size(), nullptr);
  for (Used& used : std::span(used_).first(used_count_)) {
    used.entry = entry_for(used.span->address);
    table_[used.entry] = used.span;
  }
}

RaceFilter::Span& RaceFilter::add_span(AllocationState& state, Address address) {
  if (used_count_ >= table_.size() / 2) grow();
  if (used_count_ == used_.size()) used_.push_back({&storage_.emplace_back()});
  Used& used = used_[used_count_++];
  used.allocation = &state;
  used.entry = entry_for(address);
  table_[used.entry] = used.span;
  used.span->address = address;
  clear(*used.span);
  return *used.span;
}

void RaceFilter::pass_warp_barriers(Span& span) const {
  const std::uint32_t then = std::exchange(span.warp_barriers, warp_barriers_);
  for (std::uint64_t left = span.since_barrier; left != 0; left &= left - 1) {
    std::uint16_t& state = span.states[std::countr_zero(left)];
    if (last_warp_barrier_[(state & thread_bits) / warp_lanes] > then)
      state &= static_cast<std::uint16_t>(~(recent_bits | many_lanes));
  }
}

std::uint64_t RaceFilter::touch(Span& span, const SpanAccess& access, const Addresses& addresses, int size, int warp,
                                Touch how) {
  std::uint64_t contested = begin_touch(span, access.bytes, how);
  const auto first_thread = static_cast<unsigned>(warp * warp_lanes);
  // The usual access: bytes that nobody has touched, a different part for each lane.
  if ((span.since_barrier & access.bytes) == 0 && size <= 4 &&
      std::popcount(access.bytes) == size * std::popcount(access.lanes)) {
    const unsigned state = state_of(first_thread, how);
    switch (size) {
      case 4: set_states<4>(span, access, addresses, state); break;
      case 2: set_states<2>(span, access, addresses, state); break;
      default: set_states<1>(span, access, addresses, state);
    }
    span.since_barrier |= access.bytes;
    return contested;
  }
  for_each_lane(access.lanes, [&](int lane) {
    const auto start = static_cast<Int64>(addresses[lane] - access.span);
    const unsigned thread = first_thread + lane;
    unsigned before = ~0U;
    unsigned after = 0;
    bool raced = false;
    for (Int64 byte = std::max<Int64>(start, 0); byte < std::min(start + size, span_bytes); ++byte) {
      const unsigned state = (span.since_barrier >> byte & 1) != 0 ? span.states[byte] : 0;
      if (state != before) {
        after = state == 0 ? state_of(thread, how) : state;
        raced = state != 0 && contests(after, thread, how);
        before = state;
      }
      span.states[byte] = static_cast<std::uint16_t>(after);
      if (raced) contested |= std::uint64_t{1} << byte;
    }
    span.since_barrier |= bits_between(start, start + size);
  });
  return contested;
}

// What contests() does to one byte, for 16 at once.
BUFSCOPE_FAST std::uint64_t RaceFilter::update_states(Span& span, const SpanShare& share, int warp, Touch how) {
  static_assert(SpanShare::more_lanes == many_lanes);
  constexpr std::uint16_t warp_bits = thread_bits & ~(warp_lanes - 1);
  constexpr std::uint16_t writes = write;
  constexpr auto touch_bits = static_cast<std::uint16_t>(state_of(0, write));
  const auto touch = static_cast<std::uint16_t>(how);
  const auto first_state = static_cast<std::uint16_t>(state_of(warp * warp_lanes, how));
  const std::uint64_t known = std::exchange(span.since_barrier, span.since_barrier | share.bytes);
  std::uint64_t contested = how == write ? share.bytes_of_many : 0;
  if (known == 0) {
    for (int byte = 0; byte < span_bytes; ++byte) span.states[byte] = share.lane_at[byte] | first_state;
    return contested;
  }
  // Threads that come back to their own bytes, as in `a[i] += x`.
  if (share.bytes == ~std::uint64_t{0} && known == share.bytes && share.bytes_of_many == 0) {
    std::uint16_t differing = 0;
    for (int byte = 0; byte < span_bytes; ++byte)
      differing |= static_cast<std::uint16_t>(span.states[byte] ^ (share.lane_at[byte] | first_state));
    if ((differing & ~touch_bits) == 0) {
      for (std::uint16_t& state : span.states) state |= first_state;
      return 0;
    }
  }
  for (int start = 0; start < span_bytes; start += states_at_once) {
    const std::uint64_t bytes = share.bytes >> start & 0xFFFF;
    if (bytes == 0) continue;
    States old;
    States alone;  // As if nobody had touched the bytes.
    std::memcpy(&old, &span.states[start], sizeof old);
    std::memcpy(&alone, &share.lane_at[start], sizeof alone);
    alone |= first_state;
    States now = truths_of(bytes) ? alone : old;
    if (const std::uint64_t again = bytes & known >> start; again != 0) {
      const Truths is_again = truths_of(again);
      const Truths by_other_warp = ((old & many_warps) | ((old ^ alone) & warp_bits)) != 0;
      const States recent = (old & recent_bits) >> recent_shift;
      const Truths is_fresh = ~by_other_warp & (recent == 0);
      const Truths is_other_thread = (((old ^ alone) & thread_bits) | (old & many_lanes)) != 0;
      const Truths by_other_lane = ((alone & many_lanes) != 0) | (~is_fresh & is_other_thread);
      const States touches = (by_other_warp ? old >> all_shift : recent) | touch;
      States joined = (is_fresh ? (old & all_but_thread) | (alone & thread_bits) : old) | (alone & touch_bits);
      joined |= by_other_warp ? States{} + many_warps : by_other_lane ? States{} + many_lanes : States{};
      now = is_again ? joined : now;
      contested |= bits_of(is_again & (by_other_warp | by_other_lane) & (touches == writes)) << start;
      if (how == read) span.read_by_many |= bits_of(is_again & by_other_warp & (touches == touch)) << start;
    }
    std::memcpy(&span.states[start], &now, sizeof now);
  }
  return contested;
}

void RaceFilter::check_independence() {
  for (const auto& [span, allocation, entry] : std::span(used_).first(used_count_)) {
    const auto index = static_cast<Int64>((span->address - allocation->first) / span_bytes);
    if (allocation->marks.clash(index, {span->read, span->written, span->atomic})) throw StartOver();
  }
}

void RaceFilter::end_turn() {
  for (const auto& [span, allocation, entry] : std::span(used_).first(used_count_)) {
    const auto index = static_cast<Int64>((span->address - allocation->first) / span_bytes);
    const std::uint64_t inside = bits_between(0, allocation->allocation.footprint.total_bytes() - index * span_bytes);
    const bool is_apart =
        allocation->marks.add(index, {span->read & inside, span->written & inside, span->atomic & inside});
    if (!is_apart) grid_.require_order();
    if (grid_.job.shape.is_cooperative) grid_.marked_since_barrier.emplace_back(allocation, index);
  }
  for (; used_count_ > 0; --used_count_) table_[used_[used_count_ - 1].entry] = nullptr;
}

}  // namespace bufscope::sim

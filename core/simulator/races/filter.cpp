#include "core/simulator/races/filter.hpp"

#include <algorithm>

namespace bufscope::sim {
namespace {

// A byte's state since the last barrier.
constexpr unsigned thread_bits = 0x3FF;    // Who touched it.
constexpr unsigned many_lanes = 1U << 10;  // So did other lanes of that warp, since its last warp barrier.
constexpr unsigned many_warps = 1U << 11;
constexpr unsigned recent_shift = 12;  // How it was touched since that warp barrier.
constexpr unsigned all_shift = 14;     // How it was touched at all.
constexpr unsigned recent_bits = 3U << recent_shift;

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
    state = (state & ~thread_bits) | thread;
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

}  // namespace

void RaceFilter::start_block() {
  // From the last, so that each search still finds its way.
  for (; used_ > 0; --used_) table_[entry_for(spans_[used_ - 1].address)] = 0;
  last_warp_barrier_ = {};
  barriers_ = warp_barriers_ = 0;
}

std::size_t RaceFilter::entry_for(Address address) const {
  const std::size_t mask = table_.size() - 1;
  std::size_t entry = (address * 0x9E37'79B9'7F4A'7C15 >> 32) & mask;
  while (table_[entry] != 0 && spans_[table_[entry] - 1].address != address) entry = (entry + 1) & mask;
  return entry;
}

void RaceFilter::grow() {
  if (grid_.workers > 1 && used_ > grid_.max_spans_a_block()) grid_.require_order();
  table_.assign(2 * table_.size(), 0);
  for (std::uint32_t i = 0; i < used_; ++i) table_[entry_for(spans_[i].address)] = i + 1;
}

RaceFilter::Span& RaceFilter::span_at(Address address) {
  if (used_ >= table_.size() / 2) grow();
  std::uint32_t& place = table_[entry_for(address)];
  if (place != 0) return spans_[place - 1];
  Span& span = used_ < spans_.size() ? spans_[used_] : spans_.emplace_back();
  place = ++used_;
  span.address = address;
  span.read = span.written = span.atomic = span.since_barrier = 0;
  return span;
}

void RaceFilter::catch_up(Span& span) const {
  if (std::exchange(span.barriers, barriers_) != barriers_) span.since_barrier = 0;
  const std::uint32_t then = std::exchange(span.warp_barriers, warp_barriers_);
  for (std::uint64_t left = then == warp_barriers_ ? 0 : span.since_barrier; left != 0; left &= left - 1) {
    std::uint16_t& state = span.states[std::countr_zero(left)];
    if (last_warp_barrier_[(state & thread_bits) / warp_lanes] > then)
      state &= static_cast<std::uint16_t>(~(recent_bits | many_lanes));
  }
}

std::uint64_t RaceFilter::touch(Span& span, const SpanAccess& access, const Addresses& addresses, int size, int warp,
                                Touch how) {
  catch_up(span);
  if (how == read) span.read |= access.bytes;
  if (how == write) span.written |= access.bytes;
  if (how == atomic) span.atomic |= access.bytes;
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
    return 0;
  }
  std::uint64_t contested = 0;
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

std::uint64_t RaceFilter::against_other_blocks(const AllocationState& allocation, Int64 index, Touch how) {
  const Marks& marks = allocation.marks;
  return marks.written.word(index) | (how != read ? marks.read.word(index) : 0) |
         (how != atomic ? marks.atomic.word(index) : 0);
}

void RaceFilter::merge(bool keep) {
  const std::scoped_lock lock(grid_.mutex);
  for (std::uint32_t i = 0; i < used_; ++i) {
    const Span& span = spans_[i];
    AllocationState* allocation = grid_.touched(span.address);
    if (allocation == nullptr) continue;
    const auto index = static_cast<Int64>((span.address - allocation->first) / span_bytes);
    if (grid_.independent && ((span.read & against_other_blocks(*allocation, index, read)) |
                              (span.written & against_other_blocks(*allocation, index, write))) != 0)
      throw StartOver();
    if (!keep) continue;
    Marks& marks = allocation->marks;
    const std::uint64_t inside = bits_between(0, marks.read.size() - index * span_bytes);
    marks.read.add_word(index, span.read & inside);
    marks.written.add_word(index, span.written & inside);
    marks.atomic.add_word(index, span.atomic & inside);
  }
}

void RaceFilter::check_independence() { merge(false); }
void RaceFilter::end_block() { merge(true); }

}  // namespace bufscope::sim

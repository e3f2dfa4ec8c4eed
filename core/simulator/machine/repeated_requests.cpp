// The memory unit's fast path: a request without faults, in a shape that it has seen before. Nothing is changed until
// it is known to be one.
#include "core/simulator/machine/block.hpp"

namespace bufscope::sim {
namespace {

/// Working out a shape costs as much as a few plain requests.
constexpr std::uint32_t plain_requests_first = 2;
/// After that many new shapes in a row, an instruction is taken to scatter, and is tried only now and then.
constexpr std::uint32_t max_strangers = 64;

bool is_wasteful_first(const Counts& counts, const SiteTraffic& traffic, Int64 block) {
  return counts.cost >= 2 * counts.ideal && block < traffic.block;
}

}  // namespace

[[gnu::noinline]] bool MemoryUnit::find_shape(const Site& site, Habit& habit, const Address* bases, Lanes lanes,
                                              bool is_shared) {
  if (++habit.lookups <= plain_requests_first) return false;
  if (habit.strangers > max_strangers && habit.lookups % max_strangers != 0) return false;
  RequestShape* shape = shapes_.find(bases, lanes, site.size, is_shared, false);
  habit.strangers = shape == nullptr ? habit.strangers + 1 : 0;
  if (shape == nullptr && (habit.strangers <= max_strangers || std::has_single_bit(habit.strangers)))
    shape = shapes_.find(bases, lanes, site.size, is_shared, true);
  if (shape != nullptr) habit.shape = shape;
  return shape != nullptr;
}

inline std::byte* MemoryUnit::repeat_in_shared(const Repeat& request) {
  const Int64 slot = shared_slot_of(request.first);
  if (slot >= std::ssize(grid_.shared)) return nullptr;
  const SharedVariable& variable = grid_.shared[slot];
  const auto offset = static_cast<Int64>(request.first - shared_address(slot, variable.offset));
  if (offset + request.shape.begin < 0 || offset + request.shape.end > variable.size) return nullptr;
  SiteTraffic& traffic = counts_[request.site_number].shared;
  const Int64 block = request.warp.block().index();
  if (is_wasteful_first(request.placed.counts, traffic, block)) return nullptr;

  const bool loads = request.site.kind == AccessKind::load;
  RaceFilter::Span* const first_span = &races_.shared_span_at(request.first);
  const std::span shares(request.placed.spans);
  for (const SpanShare& share : shares) {
    const RaceFilter::Span& span = first_span[share.number];
    const std::uint64_t undefined = loads ? ~(span.written | span.atomic) : 0;
    if ((share.bytes & (undefined | span.in_flight)) != 0) return nullptr;
  }
  traffic.counts += request.placed.counts;
  for (const SpanShare& share : shares) {
    RaceFilter::Span& span = first_span[share.number];
    const std::uint64_t contested =
        races_.touch(span, share, request.warp.index(), loads ? RaceFilter::read : RaceFilter::write);
    if (contested != 0) grid_.contest(block, span.address, contested);
  }
  return &shared_[variable.offset + offset];
}

inline bool MemoryUnit::is_faultless(const Repeat& request, AllocationState& state, bool tracked) {
  const Expectation& expected = state.expected;
  const auto first = static_cast<Int64>(request.first - state.first);
  const Int64 begin = first + request.shape.begin;
  const Int64 end = first + request.shape.end;
  if (begin < 0 || end > state.allocation.footprint.total_bytes()) return false;
  const bool are_elements = expected.elements.has_in_one_run(begin, end);
  const bool loads = request.site.kind == AccessKind::load;
  if (are_elements && !loads && expected.views.empty()) return true;
  for (const SpanShare& share : request.placed.spans) {
    const Int64 position = first / span_bytes * span_bytes + share.number * span_bytes;
    if (!are_elements && (share.bytes & ~expected.elements.bits_at(position)) != 0) return false;
    if (loads) {
      std::uint64_t undefined = share.bytes & state.undefined_before(position);
      if (undefined != 0 && tracked) undefined &= ~races_.written_so_far(state, position);
      if (undefined != 0) return false;
    } else if (!expected.views.empty() && (share.bytes & ~bits_in_any(expected.views, position)) != 0) {
      return false;
    }
  }
  return true;
}

inline std::byte* MemoryUnit::repeat_in_allocation(const Repeat& request, Habit& habit) {
  if (request.warp.block().is_at_the_corner()) return nullptr;
  if (habit.usage == nullptr || region_of(habit.usage->state->first) != region_of(request.first)) {
    habit.usage = usage_at(request.first);
    if (habit.usage == nullptr) return nullptr;
    habit.traffic = request.site.space == Space::constant ? nullptr : &habit.usage->by_site[request.site_number];
  }
  AllocationState& state = *habit.usage->state;
  if (state.heap) return nullptr;
  const bool loads = request.site.kind == AccessKind::load;
  const bool tracked = is_tracked(state, !loads);
  const Counts& counts = request.placed.counts;
  if (habit.traffic != nullptr && is_wasteful_first(counts, *habit.traffic, request.warp.block().index()))
    return nullptr;
  if (!is_faultless(request, state, tracked)) return nullptr;

  if (habit.traffic != nullptr) {
    habit.traffic->counts += counts;
    if (!state.expected.counted_apart) counts_[request.site_number].global += counts;
  }
  const auto first = static_cast<Int64>(request.first - state.first);
  extend_reach(*habit.usage, request.first + request.shape.begin, request.first + request.shape.end);
  const RaceFilter::Touch how = loads ? RaceFilter::read : RaceFilter::write;
  for (const SpanShare& share : request.placed.spans) {
    const Int64 position = first / span_bytes * span_bytes + share.number * span_bytes;
    if (loads) {
      state.mark_read(position, share.bytes);
    } else {
      grid_.before_writing(state, position);
    }
    if (!tracked) continue;
    RaceFilter::Span& span = races_.span_at(state, position);
    std::uint64_t contested = races_.touch(span, share, request.warp.index(), how);
    if (!grid_.independent) contested |= share.bytes & state.marks.against(position / span_bytes, loads, false);
    if (contested != 0) grid_.contest(request.warp.block().index(), span.address, contested);
  }
  return state.allocation.bytes().data() + first;
}

BUFSCOPE_FAST MemoryUnit::Repeated MemoryUnit::repeat(const Op& op, Warp& warp, Lanes lanes) {
  if (!may_repeat_ || warp.shadows().is_on() || !shared_shadows_.empty()) return {};
  const Site& site = grid_.kernel.sites[op.extra];
  Habit& habit = habits_[op.extra];
  const Address* bases = warp.cells<Address>(site.address);
  const Address given = bases[std::countr_zero(lanes)] + site.offset;
  const bool is_shared = window_of(given) == shared_window;
  const bool is_reached =
      site.space == Space::generic ||
      (is_shared ? site.space == Space::shared : site.space == Space::global || site.space == Space::constant);
  if (!is_reached || (!is_shared && region_of(given) == 0)) return {};
  const bool is_the_same =
      habit.shape != nullptr && habit.shape->is_shared == is_shared && habit.shape->fits(bases, lanes);
  if (!is_the_same && !find_shape(site, habit, bases, lanes, is_shared)) return {};

  RequestShape& shape = *habit.shape;
  Address first = given;
  if (!is_shared && given < first_device_address) {
    first = grid_.memory().translate(given);
    for (const Int64 edge : {shape.begin, shape.end - 1}) {
      if (grid_.memory().translate(given + edge) != first + edge) return {};
    }
  }
  const PlacedShape* placed = (first & (site.size - 1)) == 0 ? shapes_.place(shape, first) : nullptr;
  if (placed == nullptr) return {};
  const Repeat request{site, op.extra, warp, first, shape, *placed};
  return {is_shared ? repeat_in_shared(request) : repeat_in_allocation(request, habit), &shape};
}

}  // namespace bufscope::sim

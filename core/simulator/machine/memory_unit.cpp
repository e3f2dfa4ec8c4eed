#include "core/simulator/machine/memory_unit.hpp"

#include <algorithm>

#include "core/simulator/machine/block.hpp"

namespace bufscope::sim {
namespace {

FaultKind stray_access(const Site& site) { return site.kind == AccessKind::load ? FaultKind::read : FaultKind::write; }

std::uint64_t bits_in_any(const std::vector<StridedRuns>& all, Int64 position) {
  std::uint64_t bits = 0;
  for (const StridedRuns& runs : all) bits |= runs.bits_at(position);
  return bits;
}

/// Most reads find their bits set already, and then leave the word shared among the cores' caches.
void mark_from_any_thread(std::uint64_t& word, std::uint64_t bits) {
  const std::atomic_ref shared(word);
  if ((shared.load(std::memory_order_relaxed) & bits) != bits) shared.fetch_or(bits, std::memory_order_relaxed);
}

bool lowest_byte_is_padding(std::uint64_t bytes, std::uint64_t elements) {
  return bytes != 0 && (elements >> std::countr_zero(bytes) & 1) == 0;
}
bool needs_old_value(const Site& site) { return site.kind != AccessKind::store && !site.ignores_old; }

/// Whether an instruction for one space can reach an address in another.
bool reaches(const Site& site, Space space) {
  if (space == Space::parameter && site.kind != AccessKind::load) return false;
  return site.space == Space::generic || site.space == space ||
         (site.space == Space::constant && space == Space::global) ||
         (site.space == Space::parameter && space == Space::local);
}

std::byte* within(ByteSpan bytes, Address position, Int64 size) {
  return position < bytes.size() && position + size <= bytes.size() ? &bytes[position] : nullptr;
}

}  // namespace

MemoryUnit::MemoryUnit(Grid& grid, Races& races)
    : grid_(grid), races_(races), parameters_(grid.job.parameters), counts_(grid.kernel.sites.size()) {
  for (const SharedVariable& variable : grid.shared)
    shared_.resize(std::max(std::ssize(shared_), variable.offset + variable.size));
}

void MemoryUnit::start_block() { std::ranges::fill(shared_, std::byte{0}); }

void MemoryUnit::resolve(const Site& site, Warp& warp, Lanes lanes) {
  const Address* bases = warp.cells<Address>(site.address);
  for (int lane = 0; lane < warp_lanes; ++lane) addresses_[lane] = bases[lane] + site.offset;
  request_counted_ = false;
  if (grid_.settings.checked && synchronises(site)) races_.synchronise(site, warp.index());
  while (lanes != 0) {
    const Address first = addresses_[std::countr_zero(lanes)];
    const int shift = region_of(first) == 0 ? window_bits : region_bits;
    Address differing = 0;
    for_each_lane(lanes, [&](int lane) { differing |= addresses_[lane] ^ first; });
    Part part{site, warp, lanes};
    if (differing >> shift != 0)
      for_each_lane(lanes, [&](int lane) { part.lanes &= ~(Lanes{(addresses_[lane] ^ first) >> shift != 0} << lane); });
    lanes &= ~part.lanes;

    Usage* usage = reaches(site, Space::global) ? usage_at(first) : nullptr;
    if (usage != nullptr) {
      to_allocation(part, *usage);
    } else {
      to_window(part);
    }
    if (((differing | first) & (site.size - 1)) == 0 || !grid_.settings.checked) continue;
    for_each_lane(part.lanes, [&](int lane) { part.lanes &= ~(Lanes{addresses_[lane] % site.size == 0} << lane); });
    report_whole(FaultKind::misaligned, part, usage == nullptr ? nullptr : usage->state);
  }
}

MemoryUnit::Usage* MemoryUnit::usage_at(Address address) {
  const Int64 region = region_of(address);
  if (region == 0) return nullptr;
  Usage*& recent = recent_[region % recent_.size()];
  if (recent != nullptr && region_of(recent->state->first) == region) return recent;
  if (const auto known = usages_.find(region); known != usages_.end()) return recent = &known->second;
  AllocationState* state = grid_.touch(address);
  if (state == nullptr) return nullptr;
  return recent = &(usages_[region] = {state});
}

void MemoryUnit::look_back(const Site& site, Warp& warp, Lanes lanes) {
  if (const auto& observe = grid_.settings.observer.request)
    observe({site, warp.block().index(), warp.index(), lanes, addresses_, targets_});
  if (site.kind == AccessKind::store || !(site.strong || site.is_volatile)) return;
  const int lane = std::countr_zero(lanes);
  std::uint64_t value = 0;
  std::memcpy(&value, targets_[lane], std::min<std::size_t>(site.size, sizeof value));
  warp.note_poll(site, scramble(scramble(value) + addresses_[lane]) + lanes);
}

std::byte* MemoryUnit::nowhere(int lane) { return (nowhere_[lane] = {}).data(); }

std::byte* MemoryUnit::in_window(Warp& warp, int lane, Address address, Int64 size) {
  switch (space_of(address)) {
    case Space::local: return within(warp.stack(lane), address - stack_address, size);
    case Space::parameter: return within(parameters_, address - parameter_window, size);
    case Space::shared: break;
    default: return nullptr;
  }
  const Int64 slot = shared_slot_of(address);
  if (slot >= std::ssize(grid_.shared)) return nullptr;
  const SharedVariable& variable = grid_.shared[slot];
  return within(ByteSpan(shared_).subspan(variable.offset, variable.size),
                address - shared_address(slot, variable.offset), size);
}

const std::byte* MemoryUnit::peek(Warp& warp, int lane, Address address, Int64 size) {
  const Usage* usage = usage_at(address);
  if (usage == nullptr) return in_window(warp, lane, address, size);
  const Allocation& allocation = usage->state->allocation;
  if (allocation.variable.empty()) grid_.require_order();
  return within(allocation.bytes(), address - usage->state->first, size);
}

void MemoryUnit::to_window(const Part& part) {
  const Space space = space_of(addresses_[std::countr_zero(part.lanes)]);
  const bool allowed = reaches(part.site, space);
  Lanes stray = 0;
  for_each_lane(part.lanes, [&](int lane) {
    targets_[lane] = allowed ? in_window(part.warp, lane, addresses_[lane], part.site.size) : nullptr;
    if (targets_[lane] != nullptr) return;
    targets_[lane] = nowhere(lane);
    stray |= 1U << lane;
  });
  if (!grid_.settings.checked) return;
  if (stray != 0) report_whole(stray_access(part.site), {part.site, part.warp, stray}, nullptr);
  if (allowed && space == Space::global) count(part, nullptr, SpanAccesses(addresses_, part.lanes, part.site.size));
  if (!allowed || space != Space::shared) return;
  counts_[&part.site - grid_.kernel.sites.data()].shared += wavefronts(addresses_, part.lanes, part.site.size);
  check_shared({part.site, part.warp, part.lanes & ~stray});
}

void MemoryUnit::to_allocation(const Part& part, Usage& usage) {
  AllocationState& state = *usage.state;
  const ByteSpan bytes = state.allocation.bytes();
  const Address first = state.first;
  const int size = part.site.size;
  const Address fitting = std::max<Int64>(std::ssize(bytes) - size + 1, 0);
  for_each_lane(part.lanes, [&](int lane) {
    const Address position = addresses_[lane] - first;
    targets_[lane] = position < fitting ? bytes.data() + position : nowhere(lane);
  });
  if (!grid_.settings.checked) return;
  // What these see depends on when other blocks run.
  if (part.site.strong || part.site.is_volatile) grid_.require_order();
  const bool tracked = is_tracked(state, part.site.kind != AccessKind::load);
  const SpanAccesses accesses(addresses_, part.lanes, size);
  count(part, &usage, accesses);
  Reach& reach = usage.reach;
  for (const SpanAccess& access : accesses) {
    const auto offset = static_cast<Int64>(access.span - state.allocation.address);
    if (reach.begin == reach.end) {
      reach = {offset, offset};
      reached_.push_back(&usage);
    }
    reach = {std::min(reach.begin, offset), std::max(reach.end, offset + span_bytes)};
    check_span(part, state, access, tracked);
  }
}

bool MemoryUnit::is_tracked(AllocationState& state, bool writes) {
  using Use = AllocationState::Use;
  Use use = state.use.load(std::memory_order_relaxed);
  const Use wanted = writes ? Use::tracked : Use::read_only;
  if (use == Use::untouched && state.use.compare_exchange_strong(use, wanted)) use = wanted;
  if (writes && use == Use::read_only) throw StartOver{false, state.allocation.address};
  return use == Use::tracked;
}

void MemoryUnit::count(const Part& part, Usage* usage, const SpanAccesses& accesses) {
  if (part.site.space == Space::constant) return;
  const auto site = static_cast<int>(&part.site - grid_.kernel.sites.data());
  Counts counts = accesses.sectors();
  if (usage != nullptr) usage->by_site[site] += counts;
  if (usage != nullptr && usage->state->expected.counted_apart) return;
  if (std::exchange(request_counted_, true)) counts.requests = 0;
  counts_[site].global += counts;
}

Races::Touch MemoryUnit::touch_of(const Site& site) const {
  return site.kind == AccessKind::load ? Races::read : synchronises(site) ? Races::atomic : Races::write;
}

void MemoryUnit::check_span(const Part& part, AllocationState& state, const SpanAccess& access, bool tracked) {
  const Footprint& footprint = state.allocation.footprint;
  const Expectation& expected = state.expected;
  const bool loads = part.site.kind == AccessKind::load;
  const FaultKind stray = stray_access(part.site);
  const auto position = static_cast<Int64>(access.span - state.first);
  const Int64 index = position / span_bytes;
  if (index < 0 || index >= state.spans) return report(stray, part, &state, Zone::outside, access, access.bytes);

  const std::uint64_t elements = access.bytes & expected.elements.bits_at(position);
  std::uint64_t inside = elements;
  std::uint64_t in_footprint = elements;
  if (elements != access.bytes) {
    inside = access.bytes & runs_of(footprint).bits_at(position);
    in_footprint = access.bytes & bits_between(0, footprint.total_bytes() - position);
    report(stray, part, &state, Zone::outside, access, access.bytes & ~inside);
    report(stray, part, &state, Zone::padding, access, inside & ~elements);
  }
  if (loads) {
    mark_from_any_thread(state.read_words[index], in_footprint);
  } else {
    const Int64 chunk = position / chunk_bytes;
    if (!std::atomic_ref(state.chunk_is_dirty[chunk]).load(std::memory_order_acquire)) grid_.make_dirty(state, chunk);
    if (!expected.views.empty())
      report(stray, part, &state, Zone::beside_views, access, elements & ~bits_in_any(expected.views, position));
  }

  std::uint64_t undefined = 0;
  if (needs_old_value(part.site))
    undefined = inside & (~state.allocation.defined.word(index) | bits_in_any(expected.outputs, position));
  if (tracked) {
    Races::Span& span = races_.span_at(access.span);
    undefined &= ~(span.written | span.atomic);
    if (undefined != 0 && !grid_.independent) {
      for (const Marks* marks : {&state.unordered, &state.released})
        undefined &= ~(marks->written.word(index) | marks->atomic.word(index));
    }
    if (!loads || !synchronises(part.site)) check_races(part, state, access, span, elements);
  }
  if (undefined == 0) return;
  report(FaultKind::undefined_read, part, &state, Zone::elements, access, undefined & elements);
  report(FaultKind::undefined_read, part, &state, Zone::padding, access, undefined & ~elements);
}

void MemoryUnit::check_races(const Part& part, AllocationState& state, const SpanAccess& access, Races::Span& span,
                             std::uint64_t elements) {
  const Races::Touch how = touch_of(part.site);
  Races::Clash clash = races_.touch(span, access, addresses_, part.site.size, part.warp.index(), how);
  const Int64 index = static_cast<Int64>(access.span - state.first) / span_bytes;
  const std::uint64_t across = grid_.independent ? 0 : access.bytes & races_.against_other_blocks(state, index, how);
  if ((clash.bytes | across) == 0) return;

  report(FaultKind::race, part, &state, Zone::padding, access, (clash.bytes | across) & ~elements);
  // The two threads are known only for the lowest byte.
  if (lowest_byte_is_padding(clash.bytes, elements)) clash.other_thread = clash.lane = -1;
  clash.bytes &= elements;
  report_race(part, &state, access, clash);
  if ((across & elements) == 0) return;
  Witness witness = witness_of(part, access, across & elements);
  witness.across_blocks = true;
  grid_.report(FaultKind::race, &state, Zone::elements, across & elements, witness);
}

void MemoryUnit::check_shared(const Part& part) {
  const Site& site = part.site;
  for (const SpanAccess& access : SpanAccesses(addresses_, part.lanes, site.size)) {
    Races::Span& span = races_.span_at(access.span);
    if (needs_old_value(site))
      report(FaultKind::undefined_read, part, nullptr, Zone::elements, access,
             access.bytes & ~(span.written | span.atomic));
    if (site.kind == AccessKind::load && synchronises(site)) continue;
    report_race(part, nullptr, access,
                races_.touch(span, access, addresses_, site.size, part.warp.index(), touch_of(site)));
  }
}

Witness MemoryUnit::witness_of(const Part& part, const SpanAccess& access, std::uint64_t bytes) const {
  const Address lowest = access.span + std::countr_zero(bytes);
  Lanes covering = 0;
  for_each_lane(access.lanes, [&](int lane) {
    covering |= Lanes{lowest - addresses_[lane] < static_cast<Address>(part.site.size)} << lane;
  });
  Witness witness = part.warp.witness(covering, part.site.line);
  witness.address = lowest;
  return witness;
}

void MemoryUnit::report(FaultKind kind, const Part& part, AllocationState* state, Zone zone, const SpanAccess& access,
                        std::uint64_t bytes) {
  if (bytes != 0) [[unlikely]]
    grid_.report(kind, state, zone, bytes, witness_of(part, access, bytes));
}

void MemoryUnit::report_whole(FaultKind kind, const Part& part, AllocationState* state) {
  for (const SpanAccess& access : SpanAccesses(addresses_, part.lanes, part.site.size))
    report(kind, part, state, Zone::outside, access, access.bytes);
}

void MemoryUnit::report_race(const Part& part, AllocationState* state, const SpanAccess& access,
                             const Races::Clash& clash) {
  if (clash.bytes == 0) return;
  Witness witness = witness_of(part, access, clash.bytes);
  if (clash.lane >= 0) witness.thread = part.warp.index() * warp_lanes + clash.lane;
  witness.other_thread = clash.other_thread;
  grid_.report(FaultKind::race, state, Zone::elements, clash.bytes, witness);
}

void MemoryUnit::end_group(Int64 group) {
  const std::scoped_lock lock(grid_.mutex);
  for (Usage* usage : reached_) {
    const Reach reach = std::exchange(usage->reach, {});
    AllocationState& state = *usage->state;
    state.result.reaches.resize(ceil_div(volume(grid_.job.shape.grid), grid_.blocks_per_group));
    state.result.reaches[group] = reach;
    const auto word_at = [&](Int64 offset) {
      return std::clamp<Int64>((state.allocation.footprint.front_bytes + offset) / span_bytes, 0, state.spans);
    };
    state.result.read.use_words(word_at(reach.begin), word_at(reach.end));
  }
  reached_.clear();
}

void MemoryUnit::hand_in() {
  const std::scoped_lock lock(grid_.mutex);
  for (std::size_t i = 0; i < counts_.size(); ++i) {
    SiteCounts& total = grid_.result.sites[i];
    total.global += counts_[i].global;
    total.shared += counts_[i].shared;
  }
  for (const auto& [region, usage] : usages_) {
    for (const auto& [site, counts] : usage.by_site) usage.state->result.by_site[site] += counts;
  }
}

}  // namespace bufscope::sim

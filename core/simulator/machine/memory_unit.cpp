#include "core/simulator/machine/memory_unit.hpp"

#include <algorithm>

#include "core/simulator/machine/block.hpp"

namespace bufscope::sim {
namespace {

FaultKind stray_access(const Site& site) { return site.kind == AccessKind::load ? FaultKind::read : FaultKind::write; }

/// An atomic whose scope is the block protects global memory from no other block.
RaceFilter::Touch touch_of(const Site& site, Space space) {
  if (site.kind == AccessKind::load) return RaceFilter::read;
  const bool protects = site.kind == AccessKind::atomic && (!site.block_scope || space == Space::shared);
  return protects ? RaceFilter::atomic : RaceFilter::write;
}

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

std::byte* on_stack(Stack& stack, Address position, Int64 size) {
  std::byte* bytes = within(stack.bytes, position, size);
  if (bytes == nullptr) return nullptr;
  const bool in_a_gap =
      stack.states[position] == StackByte::no_variable || stack.states[position + size - 1] == StackByte::no_variable;
  return in_a_gap ? nullptr : bytes;
}

}  // namespace

MemoryUnit::MemoryUnit(Grid& grid, RaceFilter& races)
    : grid_(grid),
      races_(races),
      parameters_(grid.job.parameters),
      deferred_(grid.turns, grid.workers),
      may_repeat_(grid.settings.checked),
      habits_(grid.kernel.sites.size()),
      counts_(grid.kernel.sites.size()) {
  for (const SharedVariable& variable : grid.shared)
    shared_.resize(std::max(std::ssize(shared_), variable.offset + variable.size));
}

void MemoryUnit::start_block() {
  std::ranges::fill(shared_, std::byte{0});
  shared_shadows_.forget_from(0);
  listens_to_others_ = false;
  copies_.clear();
}

void MemoryUnit::resolve(const Site& site, Warp& warp, Lanes lanes) {
  const Address* bases = warp.cells<Address>(site.address);
  for (int lane = 0; lane < warp_lanes; ++lane) addresses_[lane] = bases[lane] + site.offset;
  if (grid_.memory().has_aliases() && site.space != Space::shared && site.space != Space::local)
    for_each_lane(lanes, [&](int lane) { addresses_[lane] = grid_.memory().translate(addresses_[lane]); });
  request_lanes_ = lanes;
  request_counted_ = defers_request_ = false;
  doubts_.lanes = 0;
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
    if (usage != nullptr && usage->state->heap) {
      part.lanes = within_blocks(part, *usage->state, *usage->state->heap);
      if (part.lanes != 0) to_allocation(part, *usage);
    } else if (usage != nullptr) {
      to_allocation(part, *usage);
    } else if (first == grid_barrier_address && grid_.job.shape.is_cooperative && site.size == 4) {
      to_grid_barrier(part);
    } else {
      to_window(part);
    }
    if (((differing | first) & (site.size - 1)) == 0 || !grid_.settings.checked) continue;
    for_each_lane(part.lanes, [&](int lane) { part.lanes &= ~(Lanes{addresses_[lane] % site.size == 0} << lane); });
    report_whole(FaultKind::misaligned, part, usage == nullptr ? nullptr : usage->state);
  }
}

BUFSCOPE_FAST void MemoryUnit::resolve_fast(const Site& site, Warp& warp, Lanes lanes) { resolve(site, warp, lanes); }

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

const AllocationState* MemoryUnit::allocation_at(Address address) {
  const Usage* usage = usage_at(address);
  return usage == nullptr ? nullptr : usage->state;
}

void MemoryUnit::look_back(const Site& site, Warp& warp, Lanes lanes) {
  if (const auto& observe = grid_.settings.observer.request)
    observe({site, warp.block().index(), warp.index(), lanes, addresses_, targets_});
  if (site.kind == AccessKind::store || !site.is_coherent() || site.drops_result) return;
  const int lane = std::countr_zero(lanes);
  if (space_of(addresses_[lane]) == Space::global && grid_.job.shape.is_cooperative) listens_to_others_ = true;
  std::uint64_t value = 0;
  std::memcpy(&value, targets_[lane], std::min<std::size_t>(site.size, sizeof value));
  warp.note_poll(site, scramble(scramble(value) + addresses_[lane]) + lanes);
}

std::byte* MemoryUnit::nowhere(int lane) { return (nowhere_[lane] = {}).data(); }

std::byte* MemoryUnit::in_window(Warp& warp, int lane, Address address, Int64 size) {
  switch (space_of(address)) {
    case Space::local: return on_stack(warp.stack(lane), address - stack_address, size);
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
  address = grid_.memory().translate(address);
  const Usage* usage = usage_at(address);
  if (usage == nullptr) return in_window(warp, lane, address, size);
  const Allocation& allocation = usage->state->allocation;
  if (allocation.variable.empty()) grid_.require_order();
  return within(allocation.bytes(), address - usage->state->first, size);
}

[[gnu::noinline]] void MemoryUnit::to_grid_barrier(const Part& part) {
  GridBarrier& barrier = grid_.barrier;
  const bool loads = part.site.kind == AccessKind::load;
  for_each_lane(part.lanes, [&](int lane) {
    targets_[lane] = reinterpret_cast<std::byte*>(loads ? &barrier.shown : &barrier.counted);
  });
  if (!loads) barrier.arrivals[part.warp.block().index()] = part.warp.witness(part.lanes, part.site.line);
}

[[gnu::noinline]] Lanes MemoryUnit::within_blocks(const Part& part, const AllocationState& state, const Heap& heap) {
  Lanes inside = 0;
  for_each_lane(part.lanes, [&](int lane) {
    const auto offset = static_cast<Int64>(addresses_[lane] - state.first);
    const Heap::Block* block = heap.near(offset);
    const bool fits =
        block != nullptr && offset >= block->offset && offset + part.site.size <= block->offset + block->size_bytes;
    if (fits && !block->is_freed) {
      inside |= 1U << lane;
      return;
    }
    targets_[lane] = nowhere(lane);
    const std::string place =
        block == nullptr ? "the device's heap"
                         : fmt::format("byte {} of a block of {} B from malloc or new{}", offset - block->offset,
                                       block->size_bytes, fits ? ", after it was freed" : "");
    grid_.report(fits ? FaultKind::freed_memory : stray_access(part.site),
                 part.warp.witness(1U << lane, part.site.line),
                 fmt::format("the kernel {} {}", part.site.kind == AccessKind::load ? "read" : "wrote", place));
  });
  return inside;
}

const Texture& MemoryUnit::texture(std::uint32_t handle, const Warp& warp, Lanes lanes, int line) {
  if (const auto known = textures_.find(handle); known != textures_.end()) return *known->second;
  const std::shared_ptr<const Textures>& all = grid_.job.textures;
  if (!all || !all->contains(handle))
    throw Crash{warp.witness(lanes, line),
                fmt::format("it used {:#x} as a texture, a surface or an image, and none has that handle", handle)};
  return *(textures_[handle] = &all->at(handle));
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
  if (allowed && space == Space::local) check_private({part.site, part.warp, part.lanes & ~stray});
  if (!allowed || space != Space::shared) return;
  counts_[&part.site - grid_.kernel.sites.data()].shared.add_request(wavefronts(addresses_, part.lanes, part.site.size),
                                                                     part.warp.block().index(), addresses_, part.lanes,
                                                                     part.site.size);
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
  if (part.site.is_coherent()) keep_order_for(part);
  const bool tracked = is_tracked(state, part.site.kind != AccessKind::load);
  const SpanAccesses accesses(addresses_, part.lanes, size);
  count(part, &usage, accesses);
  if (part.warp.block().is_at_the_corner()) [[unlikely]]
    note_row_steps(part, state);
  Address lowest = ~Address{0};
  Address highest = 0;
  for (const SpanAccess& access : accesses) {
    lowest = std::min(lowest, access.span);
    highest = std::max(highest, access.span);
  }
  extend_reach(usage, lowest, highest + span_bytes);
  const bool are_elements = state.expected.elements.has_in_one_run(static_cast<Int64>(lowest - first),
                                                                   static_cast<Int64>(highest + span_bytes - first));
  const bool may_be_brief = grid_.is_fast && defers_request_ && are_elements && state.expected.views.empty();
  for (const SpanAccess& access : accesses) {
    if (may_be_brief && note_faultless_atomic(state, access)) continue;
    check_span(part, state, access, tracked, are_elements);
  }
}

bool MemoryUnit::note_faultless_atomic(AllocationState& state, const SpanAccess& access) {
  const auto position = static_cast<Int64>(access.span - state.first);
  grid_.before_writing(state, position);
  return (access.bytes & state.undefined_before(position)) == 0 &&
         races_.touch_by_anyone(races_.span_at(state, position), access.bytes);
}

// A volatile access is like a plain one until it meets another block's. What an atomic returns nearly always depends
// on the blocks before.
void MemoryUnit::keep_order_for(const Part& part) {
  const Site& site = part.site;
  if (site.kind == AccessKind::load) listens_to_others_ = true;
  if (site.kind != AccessKind::atomic) return;
  if (!site.drops_result || site.block_scope || part.lanes != request_lanes_) grid_.require_order();
  defers_request_ = grid_.independent;
}

[[gnu::noinline]] void MemoryUnit::note_row_steps(const Part& part, AllocationState& state) {
  const Block& block = part.warp.block();
  for_each_lane(part.lanes, [&](int lane) {
    const auto along = [&](int axis) {
      return block.position()[axis] * grid_.job.shape.block[axis] +
             block.thread_positions()[axis][part.warp.index() * warp_lanes + lane];
    };
    if (along(0) >= RowSteps::reach || along(1) >= RowSteps::reach || along(2) > 0) return;
    const std::scoped_lock lock(grid_.mutex);
    state.row_steps.note(part.site, along(0), along(1), addresses_[lane]);
  });
}

void MemoryUnit::count(const Part& part, Usage* usage, const SpanAccesses& accesses) {
  if (part.site.space == Space::constant) return;
  const auto site = static_cast<int>(&part.site - grid_.kernel.sites.data());
  Counts counts = accesses.sectors();
  if (usage != nullptr)
    usage->by_site[site].add_request(counts, part.warp.block().index(), addresses_, part.lanes, part.site.size);
  if (usage != nullptr && usage->state->expected.counted_apart) return;
  if (std::exchange(request_counted_, true)) counts.requests = 0;
  counts_[site].global += counts;
}

void MemoryUnit::check_span(const Part& part, AllocationState& state, const SpanAccess& access, bool tracked,
                            bool are_elements) {
  const Footprint& footprint = state.allocation.footprint;
  const Expectation& expected = state.expected;
  const bool loads = part.site.kind == AccessKind::load;
  const FaultKind stray = stray_access(part.site);
  const auto position = static_cast<Int64>(access.span - state.first);
  const Int64 index = position / span_bytes;
  if (index < 0 || index >= state.spans) return report(stray, part, &state, Zone::outside, access, access.bytes);

  const std::uint64_t elements = are_elements ? access.bytes : access.bytes & expected.elements.bits_at(position);
  std::uint64_t inside = elements;
  std::uint64_t in_footprint = elements;
  if (elements != access.bytes) {
    inside = access.bytes & runs_of(footprint).bits_at(position);
    in_footprint = access.bytes & bits_between(0, footprint.total_bytes() - position);
    report(stray, part, &state, Zone::outside, access, access.bytes & ~inside);
    report(stray, part, &state, Zone::padding, access, inside & ~elements);
  }
  if (loads) {
    state.mark_read(position, in_footprint);
  } else {
    grid_.before_writing(state, position);
    if (!expected.views.empty())
      report(stray, part, &state, Zone::beside_views, access, elements & ~bits_in_any(expected.views, position));
  }

  const bool reads = part.site.kind != AccessKind::store;
  std::uint64_t undefined = 0;
  if (reads) undefined = inside & state.undefined_before(position);
  if (tracked) {
    if (undefined != 0) undefined &= ~races_.written_so_far(state, position);
    // Only the first of all blocks' atomics finds these undefined.
    if (undefined != 0 && defers_request_) grid_.require_order();
    RaceFilter::Span& span = races_.span_at(state, position);
    const RaceFilter::Touch how = touch_of(part.site, Space::global);
    const bool is_noted = how == RaceFilter::atomic && races_.touch_by_anyone(span, access.bytes);
    std::uint64_t contested =
        is_noted ? 0 : races_.touch(span, access, addresses_, part.site.size, part.warp.index(), how);
    if (!grid_.independent) contested |= state.marks.against(index, loads, how == RaceFilter::atomic);
    if ((contested & inside) != 0) grid_.contest(part.warp.block().index(), access.span, contested & inside);
  }
  const std::uint64_t padding = loads ? inside & ~elements : 0;
  if ((undefined | padding) != 0) note_doubts(part, &state, access, undefined, padding);
}

void MemoryUnit::check_shared(const Part& part) {
  const Site& site = part.site;
  for (const SpanAccess& access : SpanAccesses(addresses_, part.lanes, site.size)) {
    RaceFilter::Span& span = races_.shared_span_at(access.span);
    const std::uint64_t undefined = site.kind == AccessKind::store ? 0 : access.bytes & ~(span.written | span.atomic);
    if (undefined != 0) note_doubts(part, nullptr, access, undefined, 0);
    if ((access.bytes & span.in_flight) != 0 && !site.is_async)
      report_too_early(part, access, access.bytes & span.in_flight);
    const std::uint64_t contested =
        races_.touch(span, access, addresses_, site.size, part.warp.index(), touch_of(site, Space::shared));
    if (contested != 0) grid_.contest(part.warp.block().index(), access.span, contested);
  }
}

void MemoryUnit::start_copy(const Site& site, Warp& warp, Lanes lanes) {
  Lanes inside = 0;
  for_each_lane(lanes, [&](int lane) {
    if (targets_[lane] != nowhere_[lane].data()) inside |= 1U << lane;
  });
  copies_.start(warp.index(), site, inside, addresses_);
  for (const SpanAccess& access : SpanAccesses(addresses_, inside, site.size))
    races_.shared_span_at(access.span).in_flight |= access.bytes;
}

void MemoryUnit::land(const AsyncCopies::Copy& copy) {
  for (const SpanAccess& access : SpanAccesses(copy.addresses, copy.lanes, copy.site->size))
    races_.shared_span_at(access.span).in_flight &= ~access.bytes;
}

void MemoryUnit::end_copies_before(Address barrier, std::uint64_t phase) {
  for (const AsyncCopies::Copy& copy : copies_.end_before(barrier, phase)) land(copy);
}

void MemoryUnit::wait_for_copies(Warp& warp, Lanes lanes, int open_groups) {
  for (const AsyncCopies::Copy& copy : copies_.wait(warp.index(), lanes, open_groups)) {
    const Site& site = *copy.site;
    addresses_ = copy.addresses;
    land(copy);
    if (grid_.settings.checked) check_shared({site, warp, copy.lanes});
    if (grid_.detector != nullptr) grid_.detector->access(site, warp, copy.lanes, addresses_, targets_);
  }
}

[[gnu::noinline]] void MemoryUnit::report_too_early(const Part& part, const SpanAccess& access, std::uint64_t bytes) {
  Witness witness = witness_of(part, access, bytes);
  if (const auto [thread, site] = copies_.writer_of(witness.address); site != nullptr)
    witness.rival = Rival{witness.block, thread, site->line, AccessKind::store, RaceKind::copy_in_flight};
  grid_.report(FaultKind::race, nullptr, Zone::elements, bytes, witness);
}

void MemoryUnit::check_private(const Part& part) {
  for_each_lane(part.lanes, [&](int lane) {
    StackByte* states = &part.warp.stack(lane).states[addresses_[lane] - stack_address];
    for (int i = 0; i < part.site.size; ++i) {
      if (states[i] != StackByte::unwritten) continue;
      if (part.site.kind != AccessKind::store) doubts_.add(lane).undefined |= 1U << i;
      if (part.site.kind != AccessKind::load) states[i] = StackByte::written;
    }
  });
}

[[gnu::noinline]] void MemoryUnit::note_doubts(const Part& part, AllocationState* state, const SpanAccess& access,
                                               std::uint64_t undefined, std::uint64_t padding) {
  for_each_lane(access.lanes, [&](int lane) {
    const auto start = static_cast<Int64>(addresses_[lane] - access.span);
    const auto of_lane = [&](std::uint64_t bytes) {
      return static_cast<std::uint32_t>((start < 0 ? bytes << -start : bytes >> start) &
                                        bits_between(0, part.site.size));
    };
    if (of_lane(undefined | padding) == 0) return;
    Doubts::OfLane& doubt = doubts_.add(lane);
    doubt = {doubt.undefined | of_lane(undefined), doubt.padding | of_lane(padding), state};
  });
}

[[gnu::noinline]] Witness MemoryUnit::witness_of(const Part& part, const SpanAccess& access,
                                                 std::uint64_t bytes) const {
  const Address lowest = access.span + std::countr_zero(bytes);
  Lanes covering = 0;
  for_each_lane(access.lanes, [&](int lane) {
    covering |= Lanes{lowest - addresses_[lane] < static_cast<Address>(part.site.size)} << lane;
  });
  Witness witness = part.warp.witness(covering, part.site.line);
  witness.address = lowest;
  witness.access = part.site.kind;
  return witness;
}

void MemoryUnit::report(FaultKind kind, const Part& part, AllocationState* state, Zone zone, const SpanAccess& access,
                        std::uint64_t bytes) {
  if (bytes != 0) [[unlikely]]
    grid_.report(kind, state, zone, bytes, witness_of(part, access, bytes));
}

[[gnu::noinline]] void MemoryUnit::report_whole(FaultKind kind, const Part& part, AllocationState* state) {
  for (const SpanAccess& access : SpanAccesses(addresses_, part.lanes, part.site.size))
    report(kind, part, state, Zone::outside, access, access.bytes);
}

void MemoryUnit::end_group(Int64 group) {
  for (Usage* usage : reached_) {
    usage->whole.include(usage->reach);
    usage->state->result.reaches[group] = std::exchange(usage->reach, {});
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
  for (const auto& used : textures_) grid_.result.textures.insert(used.first);
  for (const auto& [region, usage] : usages_) {
    if (usage.whole.begin == usage.whole.end) continue;
    AllocationState& state = *usage.state;
    state.is_reached = true;
    for (const auto& [site, counts] : usage.by_site) state.result.by_site[site] += counts;
    const auto word_at = [&](Int64 offset) {
      return std::clamp<Int64>((state.allocation.footprint.front_bytes + offset) / span_bytes, 0, state.spans);
    };
    const Int64 first = word_at(usage.whole.begin);
    const Int64 end = word_at(usage.whole.end);
    state.result.read.use_words(first, end);
    if (state.use == AllocationState::Use::tracked) state.marks.note_use(first, end);
  }
}

}  // namespace bufscope::sim

#include "core/simulator/machine/grid.hpp"

#include "core/simulator/machine/fast_paths.hpp"
#include "core/simulator/machine/warp.hpp"

namespace bufscope::sim {
namespace {

constexpr Int64 max_far_spans = Int64{1} << 21;
constexpr Int64 spare_spans = 500'000;

/// Null for the kinds whose bytes are marked as they are accessed.
ByteMask* mask_for(FaultKind kind, AllocationState& state) {
  Touched& touched = state.result;
  switch (kind) {
    case FaultKind::used_read: return &state.used;
    case FaultKind::harmless_race: return &touched.raced_harmlessly;
    case FaultKind::undefined_read: return &touched.undefined;
    case FaultKind::race: return &touched.raced;
    case FaultKind::misaligned: return &touched.misaligned;
    default: return nullptr;
  }
}

/// The compiler joins a function's private arrays into one.
std::string describe_private(const Executable& kernel, Int64 offset) {
  const std::vector<StackByte>& frame = kernel.routines[0].frame_states;
  const Int64 size = std::ranges::count(frame, StackByte::unwritten);
  if (size == 0 || (offset >= std::ssize(frame) && kernel.routines.size() > 1))
    return fmt::format("byte {} of the thread's private memory", offset);
  const Int64 start = std::ranges::find(frame, StackByte::unwritten) - frame.begin();
  return fmt::format("byte {} of the thread's private arrays ({} B)", offset - start, size);
}

/// Freed bytes are undefined for whoever gets them next.
void keep_heap(AllocationState& state, Touched& done) {
  Allocation& allocation = state.allocation;
  if (!state.heap || !allocation.heap) return;
  for (const Heap::Block& freed : state.freed) {
    for (Int64 at = freed.offset; at < freed.offset + freed.size_bytes; at += Heap::granule_bytes) {
      const Heap::Block& now = *state.heap->near(at);
      if (now.is_freed || at >= now.offset + now.size_bytes) allocation.defined.remove(at, at + Heap::granule_bytes);
    }
  }
  done.heap_before = allocation.heap->saved();
  allocation.heap = std::move(state.heap);
}

Touched nothing_done_to(Allocation& allocation) {
  const ByteMask none(allocation.footprint.total_bytes());
  return {&allocation, none, none, none, none, none, none, none, none, none};
}

}  // namespace

AllocationState::AllocationState(Allocation& of, Expectation how)
    : allocation(of),
      expected(std::move(how)),
      first(of.address - of.footprint.front_bytes),
      spans(ceil_div(of.footprint.total_bytes(), span_bytes)),
      marks(of.footprint.total_bytes()),
      used(of.footprint.total_bytes()),
      result(nothing_done_to(of)),
      read_words(result.read.use_words(0, 0)),
      chunk_is_dirty(make_zeroed<bool>(ceil_div(of.footprint.total_bytes(), chunk_bytes))),
      heap(of.heap) {}

Grid::Grid(const Job& launch, const AddressSpace& memory, const Settings& how, const Assumptions& assumptions,
           int worker_count, Int64 group_size)
    : job(launch),
      kernel(*launch.kernel),
      settings(how),
      shared(launch.shared_layout()),
      independent(assumptions.independent),
      is_fast(how.fast_paths && has_fast_paths()),
      workers(worker_count),
      blocks_per_group(group_size),
      memory_(memory),
      assumptions_(assumptions) {
  result.sites.resize(kernel.sites.size());
  result.blocks.resize(kernel.blocks.size() + kernel.guards.size());
}

AllocationState* Grid::touch(Address address) {
  Allocation* allocation = memory_.near(address);
  if (allocation == nullptr) return nullptr;
  const std::scoped_lock lock(mutex);
  if (AllocationState* known = touched(address)) return known;
  AllocationState& state = states.emplace_back(
      *allocation, settings.expect ? settings.expect(*allocation) : Expectation{runs_of(allocation->footprint)});
  if (assumptions_.tracks_all || assumptions_.tracked.contains(allocation->address)) {
    state.marks.open();
    state.use = AllocationState::Use::tracked;
  }
  if (settings.checked) state.result.reaches.resize(ceil_div(volume(job.shape.grid), blocks_per_group));
  touched_spans_ += state.spans;
  return by_region_[region_of(address)] = &state;
}

AllocationState* Grid::touched(Address address) const {
  const auto found = by_region_.find(region_of(address));
  return found == by_region_.end() ? nullptr : found->second;
}

AllocationState::Use Grid::decide_use(AllocationState& state, bool writes) {
  using Use = AllocationState::Use;
  const std::scoped_lock lock(mutex);
  if (state.use != Use::untouched) return state.use;
  if (writes) state.marks.open();
  return state.use = writes ? Use::tracked : Use::read_only;
}

void Grid::make_dirty(AllocationState& state, Int64 chunk) {
  const std::scoped_lock lock(mutex);
  const std::atomic_ref is_dirty(state.chunk_is_dirty[chunk]);
  if (is_dirty) return;
  const ByteSpan rest = state.allocation.bytes().subspan(chunk * chunk_bytes);
  undo_log.keep(rest.first(std::min(std::ssize(rest), chunk_bytes)));
  is_dirty = true;
}

Int64 Grid::max_spans_a_block() const { return (touched_spans_ + spare_spans) / workers; }

Grid::OpenFault& Grid::fault_for(FaultKind kind, const AllocationState* state, Zone zone, const Witness& witness) {
  const Address allocation = state == nullptr ? 0 : state->allocation.address;
  // Accesses to no allocation count apart by their memory: a window, a freed region, or the host's. Races count
  // by the shared variable.
  const Address memory = witness.address >= first_device_address ? base_of_region(region_of(witness.address))
                         : space_of(witness.address) == Space::shared && kind == FaultKind::race
                             ? shared_address(shared_slot_of(witness.address), 0)
                         : region_of(witness.address) == 0 ? window_of(witness.address)
                                                           : first_device_address - 1;
  const auto [entry, is_new] = faults_.try_emplace({memory, kind, zone});
  OpenFault& fault = entry->second;
  if (is_new) fault = {{kind, allocation, witness}};
  if (std::pair(witness.address, witness.block) < std::pair(fault.first.address, fault.first.block))
    fault.first = witness;
  return fault;
}

void Grid::report(FaultKind kind, AllocationState* state, Zone zone, std::uint64_t bytes, const Witness& witness) {
  const std::scoped_lock lock(mutex);
  OpenFault& fault = fault_for(kind, state, zone, witness);
  const Address span = witness.address / span_bytes * span_bytes;
  if (state != nullptr && span - state->first < state->allocation.bytes().size()) {
    const auto position = static_cast<Int64>(span - state->first);
    const std::uint64_t inside = bytes & bits_between(0, std::ssize(state->allocation.bytes()) - position);
    if (ByteMask* mask = mask_for(kind, *state)) mask->add_word(position / span_bytes, inside);
    bytes &= ~inside;
  }
  if (bytes == 0) return;
  if (!fault.far_spans.contains(span) && ++far_spans_ > max_far_spans) {
    require_order();
    fault.far_bytes_cut_short = true;
  } else {
    fault.far_spans[span] |= bytes;
  }
}

void Grid::report_from(Address address, std::uint64_t bytes, FaultKind kind, AllocationState* state, Zone zone,
                       Witness witness) {
  const Address within = address % span_bytes;
  const std::array<std::uint64_t, 2> by_span{bytes << within, within == 0 ? 0 : bytes >> (span_bytes - within)};
  for (std::size_t i = 0; i < by_span.size(); ++i) {
    if (by_span[i] == 0) continue;
    witness.address = address - within + i * span_bytes + std::countr_zero(by_span[i]);
    report(kind, state, zone, by_span[i], witness);
  }
}

void Grid::contest(Int64 block, Address span, std::uint64_t bytes) {
  const std::scoped_lock lock(mutex);
  contested[span] |= bytes;
  contesting_blocks.insert(block);
}

void Grid::report(FaultKind kind, const Witness& witness, std::string text) {
  const std::scoped_lock lock(mutex);
  const auto known = faults_.find({0, kind, Zone::elements});
  if (known == faults_.end() || witness.block < known->second.first.block)
    fault_for(kind, nullptr, Zone::elements, witness).text = std::move(text);
}

void Grid::print(Int64 block, const std::string& text) {
  const std::scoped_lock lock(mutex);
  if (std::ssize(text) > max_printed_bytes - printed_bytes_) require_order();
  if (printed_bytes_ > max_printed_bytes) return;
  printed_[block] += text.substr(0, max_printed_bytes - printed_bytes_);
  printed_bytes_ += std::ssize(text);
  if (printed_bytes_ > max_printed_bytes)
    printed_[block] += fmt::format("\n[The rest is left out: the limit is {} B.]\n", max_printed_bytes);
}

void Grid::ask_for(NestedWork work) {
  constexpr std::size_t max_nested = 1'000'000;
  const std::scoped_lock lock(mutex);
  if (result.nested.size() == max_nested)
    throw Crash{work.by, fmt::format("its threads asked for more than {} launches and copies", max_nested)};
  result.nested.push_back(std::move(work));
}

void Grid::give_up(std::exception_ptr why) {
  const std::scoped_lock lock(mutex);
  if (!failure) failure = std::move(why);
  given_up_ = true;
  turns.cancel();
}

void Grid::check(Int64 steps) {
  if (settings.deadline && std::chrono::steady_clock::now() > *settings.deadline) throw Cancelled();
  if (given_up_ || settings.stop.stop_requested() || (settings.max_steps > 0 && (steps_ += steps) > settings.max_steps))
    throw Cancelled();
}

std::string Grid::describe(Address address) const {
  const auto within = [&](std::string_view what, const std::string& name, Address start, Int64 size) {
    return fmt::format("byte {} of {}{} ({} B)", static_cast<Int64>(address - start), what, plain_name(name), size);
  };
  if (const Int64 slot = shared_slot_of(address); space_of(address) == Space::shared && slot < std::ssize(shared)) {
    const bool is_variable = slot > 0 && slot < std::ssize(kernel.shared);
    return within(is_variable ? "the shared variable " : "", shared[slot].name,
                  shared_address(slot, shared[slot].offset), shared[slot].size);
  }
  if (const Allocation* near = memory_.near(address))
    return within(near->variable.empty() ? "an allocation" : "the variable ", near->variable, near->address,
                  near->footprint.size_bytes);
  if (space_of(address) == Space::local) return describe_private(kernel, static_cast<Int64>(address - stack_address));
  if (space_of(address) == Space::parameter)
    return within("the kernel's parameters", "", parameter_window, kernel.parameter_bytes);
  if (address < shared_window) return fmt::format("byte {} from a null pointer", address);
  const auto offset = static_cast<Int64>(address - base_of_region(region_of(address)));
  if (address >= first_device_address && offset >= 0 && offset < Int64{1} << 32)
    return fmt::format("byte {} of a buffer that has been released", offset);
  return fmt::format("address {:#x}, which is near no buffer", address);
}

Outcome Grid::outcome() && {
  for (auto& entry : faults_) {
    Fault& fault = result.faults.emplace_back(entry.second);
    for (const auto& span : entry.second.far_spans) fault.far_bytes += std::popcount(span.second);
    if (fault.text.empty()) fault.text = describe(fault.first.address);
  }
  for (const auto& block : printed_) result.printed += block.second;
  for (AllocationState& state : states) {
    if (!state.is_reached) continue;
    Touched& done = result.touched.emplace_back(std::move(state.result));
    state.marks.close();
    done.written = std::move(state.marks.written);
    done.only_atomic = state.marks.atomic - done.written;
    done.written |= state.marks.atomic;
    const auto is_atomic = [&](const auto& entry) { return kernel.sites[entry.first].kind == AccessKind::atomic; };
    done.has_atomics = std::ranges::any_of(done.by_site, is_atomic);
    if (!done.only_atomic.empty()) result.independent = false;
    if (settings.keeps_inputs) done.newly_defined = done.written - state.allocation.defined;
    done.row_step_bytes = state.row_steps.most_common();
    if (faults_.contains({state.allocation.address, FaultKind::read, Zone::padding}))
      done.dropped = ((done.read & runs_of(state.allocation.footprint)) - state.expected.elements) - state.used;
    state.allocation.defined |= done.written;
    keep_heap(state, done);
  }
  std::ranges::stable_sort(result.nested, {},
                           [](const NestedWork& work) { return std::pair(work.is_tail, work.by.block); });
  std::ranges::sort(result.touched, {}, [](const Touched& done) { return done.allocation->address; });
  result.blocks_per_group = blocks_per_group;
  result.ran_in_order = !independent;
  if (!independent) result.independent = false;
  if (settings.keeps_inputs) result.inputs = std::make_shared<UndoLog>(std::move(undo_log));
  return std::move(result);
}

}  // namespace bufscope::sim

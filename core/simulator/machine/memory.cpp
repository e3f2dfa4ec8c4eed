#include "core/simulator/machine/memory.hpp"

#include <algorithm>

#include "core/simulator/machine/block.hpp"

namespace bufscope::sim {
namespace {

FindingKind out_of_bounds(const Site& site) {
  return site.kind == AccessKind::load ? FindingKind::out_of_bounds_read : FindingKind::out_of_bounds_write;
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

Memory::Memory(Grid& grid, Races& races)
    : grid_(grid),
      races_(races),
      parameters_(grid.job.parameters),
      counts_(grid.kernel.sites.size()),
      reaches_(grid.areas.size()) {
  for (const SharedVariable& variable : grid.shared)
    shared_.resize(std::max(std::ssize(shared_), variable.offset + variable.size));
}

void Memory::start_block() { std::ranges::fill(shared_, std::byte{0}); }

void Memory::resolve(const Site& site, Warp& warp, Lanes lanes) {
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

    Area* area = reaches(site, Space::global) ? grid_.area_at(first) : nullptr;
    area != nullptr ? to_area(part, *area) : to_window(part);
    if (((differing | first) & (site.size - 1)) == 0 || !grid_.settings.checked) continue;
    for_each_lane(part.lanes, [&](int lane) { part.lanes &= ~(Lanes{addresses_[lane] % site.size == 0} << lane); });
    report_whole(FindingKind::misaligned_access, part, area);
  }
}

void Memory::look_back(const Site& site, Warp& warp, Lanes lanes) {
  if (const auto& observe = grid_.settings.observer.request)
    observe({site, warp.block().index(), warp.index(), lanes, addresses_, targets_});
  if (site.kind == AccessKind::store || !(site.strong || site.is_volatile)) return;
  const int lane = std::countr_zero(lanes);
  std::uint64_t value = 0;
  std::memcpy(&value, targets_[lane], std::min<std::size_t>(site.size, sizeof value));
  warp.note_poll(site, scramble(scramble(value) + addresses_[lane]) + lanes);
}

std::byte* Memory::nowhere(int lane) { return (nowhere_[lane] = {}).data(); }

std::byte* Memory::in_window(Warp& warp, int lane, Address address, Int64 size) {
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

const std::byte* Memory::peek(Warp& warp, int lane, Address address, Int64 size) {
  const Area* area = grid_.area_at(address);
  if (area == nullptr) return in_window(warp, lane, address, size);
  if (area->reported_as >= 0) grid_.require_order();
  return within(area->buffer->bytes, address - area->first, size);
}

void Memory::to_window(const Part& part) {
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
  if (stray != 0) report_whole(out_of_bounds(part.site), {part.site, part.warp, stray}, nullptr);
  if (allowed && space == Space::global) count(part, nullptr, Pieces(addresses_, part.lanes, part.site.size));
  if (!allowed || space != Space::shared) return;
  counts_[&part.site - grid_.kernel.sites.data()].shared += wavefronts(addresses_, part.lanes, part.site.size);
  check_shared({part.site, part.warp, part.lanes & ~stray});
}

void Memory::to_area(const Part& part, Area& area) {
  const ByteSpan bytes = area.buffer->bytes;
  const Address first = area.first;
  const int size = part.site.size;
  const Address fitting = std::max<Int64>(std::ssize(bytes) - size + 1, 0);
  for_each_lane(part.lanes, [&](int lane) {
    const Address position = addresses_[lane] - first;
    targets_[lane] = position < fitting ? bytes.data() + position : nowhere(lane);
  });
  if (!grid_.settings.checked) return;
  // What these see depends on when other blocks run.
  if (part.site.strong || part.site.is_volatile) grid_.require_order();
  const bool tracked = is_tracked(area, part.site.kind != AccessKind::load);
  const Pieces pieces(addresses_, part.lanes, size);
  count(part, &area, pieces);
  Reach& reach = reaches_[area.index];
  for (const Piece& piece : pieces) {
    const auto offset = static_cast<Int64>(piece.span - area.buffer->address);
    if (reach.begin == reach.end) {
      reach = {offset, offset};
      reached_.push_back(area.index);
    }
    reach = {std::min(reach.begin, offset), std::max(reach.end, offset + span_bytes)};
    check_piece(part, area, piece, tracked);
  }
}

bool Memory::is_tracked(Area& area, bool writes) const {
  Area::Use use = area.use.load(std::memory_order_relaxed);
  const Area::Use wanted = writes ? Area::Use::tracked : Area::Use::read_only;
  if (use == Area::Use::untouched && area.use.compare_exchange_strong(use, wanted)) use = wanted;
  if (writes && use == Area::Use::read_only) throw StartOver{false, area.index};
  if (writes && !area.changed) {
    const std::scoped_lock lock(grid_.mutex);
    if (!area.changed && area.buffer->keep) area.buffer->keep();
    area.changed = true;
  }
  return use == Area::Use::tracked;
}

void Memory::count(const Part& part, const Area* area, const Pieces& pieces) {
  if (part.site.space == Space::constant) return;
  SiteCounts& site = counts_[&part.site - grid_.kernel.sites.data()];
  Counts counts = pieces.sectors();
  if (area != nullptr && area->reported_as >= 0) site.by_buffer[area->index] += counts;
  if (area != nullptr && area->buffer->counted_apart) return;
  if (std::exchange(request_counted_, true)) counts.requests = 0;
  site.global += counts;
}

Races::Touch Memory::touch_of(const Site& site) const {
  return site.kind == AccessKind::load ? Races::read : synchronises(site) ? Races::atomic : Races::write;
}

void Memory::check_piece(const Part& part, const Area& area, const Piece& piece, bool tracked) {
  const Buffer& buffer = *area.buffer;
  const bool loads = part.site.kind == AccessKind::load;
  const Int64 index = static_cast<Int64>(piece.span - area.first) / span_bytes;
  if (index < 0 || index >= area.spans) return report(out_of_bounds(part.site), part, &area, piece, piece.bytes);

  const std::uint64_t elements = piece.bytes & buffer.elements.word(index);
  if (elements != piece.bytes) {
    const Int64 start = buffer.footprint.front_bytes - index * span_bytes;
    const std::uint64_t inside = piece.bytes & bits_between(start, start + buffer.footprint.size_bytes);
    report(out_of_bounds(part.site), part, &area, piece, piece.bytes & ~inside);
    report(loads ? FindingKind::padding_read : FindingKind::padding_write, part, &area, piece, inside & ~elements);
  }
  if (!loads) report(FindingKind::outside_view_write, part, &area, piece, elements & ~buffer.given.word(index));

  std::uint64_t undefined = needs_old_value(part.site) ? elements & buffer.undefined.word(index) : 0;
  if (tracked) {
    Races::Span& span = races_.span_at(piece.span);
    undefined &= ~(span.written | span.atomic);
    if (undefined != 0 && !grid_.independent) {
      for (const Marks* marks : {&area.unordered, &area.released})
        undefined &= ~(marks->written.word(index) | marks->atomic.word(index));
    }
    if (!loads || !synchronises(part.site)) {
      const Races::Touch how = touch_of(part.site);
      Races::Clash clash = races_.touch(span, piece, addresses_, part.site.size, part.warp.index(), how);
      // Bytes that are no elements are a finding already.
      if ((clash.bytes & -clash.bytes & ~elements) != 0) clash.other_thread = clash.lane = -1;
      clash.bytes &= elements;
      report_race(part, &area, piece, clash);
      if (const std::uint64_t across =
              grid_.independent ? 0 : elements & races_.against_other_blocks(area, index, how)) {
        Witness witness = witness_of(part, piece, across);
        witness.across_blocks = true;
        grid_.report(FindingKind::race, &area, across, witness);
      }
    }
  }
  report(FindingKind::uninitialized_read, part, &area, piece, undefined);
}

void Memory::check_shared(const Part& part) {
  const Site& site = part.site;
  for (const Piece& piece : Pieces(addresses_, part.lanes, site.size)) {
    Races::Span& span = races_.span_at(piece.span);
    if (needs_old_value(site))
      report(FindingKind::uninitialized_read, part, nullptr, piece, piece.bytes & ~(span.written | span.atomic));
    if (site.kind == AccessKind::load && synchronises(site)) continue;
    report_race(part, nullptr, piece,
                races_.touch(span, piece, addresses_, site.size, part.warp.index(), touch_of(site)));
  }
}

Witness Memory::witness_of(const Part& part, const Piece& piece, std::uint64_t bytes) const {
  const Address lowest = piece.span + std::countr_zero(bytes);
  Lanes covering = 0;
  for_each_lane(piece.lanes, [&](int lane) {
    covering |= Lanes{lowest - addresses_[lane] < static_cast<Address>(part.site.size)} << lane;
  });
  Witness witness = part.warp.witness(covering, part.site.line);
  witness.address = lowest;
  return witness;
}

void Memory::report(FindingKind kind, const Part& part, const Area* area, const Piece& piece, std::uint64_t bytes) {
  if (bytes != 0) [[unlikely]]
    grid_.report(kind, area, bytes, witness_of(part, piece, bytes));
}

void Memory::report_whole(FindingKind kind, const Part& part, const Area* area) {
  for (const Piece& piece : Pieces(addresses_, part.lanes, part.site.size))
    report(kind, part, area, piece, piece.bytes);
}

void Memory::report_race(const Part& part, const Area* area, const Piece& piece, const Races::Clash& clash) {
  if (clash.bytes == 0) return;
  Witness witness = witness_of(part, piece, clash.bytes);
  if (clash.lane >= 0) witness.thread = part.warp.index() * warp_lanes + clash.lane;
  witness.other_thread = clash.other_thread;
  grid_.report(FindingKind::race, area, clash.bytes, witness);
}

void Memory::end_group(Int64 group) {
  const std::scoped_lock lock(grid_.mutex);
  for (const int index : reached_) {
    const Reach reach = std::exchange(reaches_[index], {});
    if (grid_.areas[index].reported_as < 0) continue;
    std::vector<Reach>& all = grid_.result.reaches[index];
    all.resize(ceil_div(volume(grid_.job.shape.grid), grid_.blocks_per_group));
    all[group] = reach;
  }
  reached_.clear();
}

void Memory::hand_in() {
  const std::scoped_lock lock(grid_.mutex);
  for (std::size_t i = 0; i < counts_.size(); ++i) {
    SiteCounts& total = grid_.result.sites[i];
    total.global += counts_[i].global;
    total.shared += counts_[i].shared;
    for (const auto& buffer : counts_[i].by_buffer) total.by_buffer[buffer.first] += buffer.second;
  }
}

}  // namespace bufscope::sim

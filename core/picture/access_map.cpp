#include "core/picture/access_map.hpp"

#include <algorithm>

#include "core/picture/buffer_scene.hpp"
#include "core/trace/replay.hpp"

namespace bufscope {
namespace {

// For efficiency a cell holds its requests in the upper bits, and in the lower the bytes that they used of its sector.
constexpr unsigned requests_shift = 19;
constexpr std::uint32_t most_count = 0xFFFF'0000;
// For guards it has a bit for each way in which some lane pointed at it.
constexpr std::uint32_t lane_on = 1;
constexpr std::uint32_t lane_off = 2;

}  // namespace

template <class Visit>
void AccessMap::for_each_cell(Int64 offset, Int64 size, Visit visit) {
  while (size > 0) {
    const Index<2> cell = layout_.cell_at(offset);
    const Int64 end =
        std::min(layout_.offset_of(Index<2>(cell[0], cell[1] + 1)), layout_.offset_of(Index<2>(cell[0] + 1, 0)));
    const Int64 bytes = std::min(size, end - offset);
    visit(cells_[index_of(cell)], static_cast<std::uint32_t>(bytes));
    offset += bytes;
    size -= bytes;
  }
}

AccessMap::AccessMap(const SharedRecording& recording, StepNumber step, ObjectId allocation, AccessView view, int guard,
                     const std::stop_token& stop)
    : view_(view),
      layout_(*recording->object(allocation).layout),
      footprint_(recording->object(allocation).footprint),
      bounds_(cell_bounds(layout_, footprint_)),
      written_(footprint_.total_bytes()),
      twice_(footprint_.total_bytes()) {
  const bool by_byte = view == AccessView::never_written || view == AccessView::written_twice;
  if (!by_byte) cells_.resize(bounds_.extent.size());
  const sim::Replay replay(recording, step);
  const TracedBuffer* buffer = replay.buffer_of(allocation);
  if (buffer == nullptr) return;
  if (view == AccessView::guarded) {
    note_guards(replay, *buffer, guard, stop);
    return;
  }
  const Int64 warps_a_block = ceil_div(volume(replay.trace().shape.block), warp_lanes);

  const auto note = [&](const sim::Request& request) {
    const AccessKind kind = request.site.kind;
    if (view != AccessView::efficiency && kind == (view == AccessView::reads ? AccessKind::store : AccessKind::load))
      return;
    const Int64 size = request.site.size;
    std::optional<sim::SpanAccesses> accesses;
    sim::for_each_lane(request.lanes, [&](int lane) {
      const sim::Address address = request.addresses[lane];
      const auto offset = static_cast<Int64>(address - buffer->address);
      if (offset < -footprint_.front_bytes || offset > footprint_.size_bytes + footprint_.rear_bytes - size) return;
      if (by_byte) {
        for (Int64 at = footprint_.front_bytes + offset; at < footprint_.front_bytes + offset + size; ++at) {
          const std::uint64_t bit = std::uint64_t{1} << (at % 64);
          twice_.add_word(at / 64, written_.word(at / 64) & bit);
          written_.add_word(at / 64, bit);
        }
      } else if (view == AccessView::efficiency) {
        if (!accesses) accesses.emplace(request.addresses, request.lanes, request.site.size);
        const sim::SpanAccess& access =
            *std::ranges::find(*accesses, address - address % sim::span_bytes, &sim::SpanAccess::span);
        const auto used = static_cast<std::uint32_t>(
            std::popcount(static_cast<std::uint32_t>(access.bytes >> (address & sector_bytes))));
        for_each_cell(offset, size, [&](std::uint32_t& cell, std::uint32_t) {
          cell += cell < most_count / 2 ? (1U << requests_shift) + used : 0;
        });
      } else if (view == AccessView::block || view == AccessView::warp) {
        const Int64 writer = view == AccessView::block ? request.block : request.block * warps_a_block + request.warp;
        for_each_cell(offset, size, [&](std::uint32_t& cell, std::uint32_t) {
          cell = static_cast<std::uint32_t>(writer % most_count) + 1;
        });
      } else {
        for_each_cell(offset, size,
                      [&](std::uint32_t& cell, std::uint32_t bytes) { cell = std::min(cell + bytes, most_count); });
      }
    });
  };
  replay.run(replay.blocks_touching(*buffer, {-footprint_.front_bytes, footprint_.total_bytes()}), {note}, stop);
}

void AccessMap::note_guards(const sim::Replay& replay, const TracedBuffer& buffer, int guard,
                            const std::stop_token& stop) {
  const auto note = [&](const sim::GuardedRequest& request) {
    if (guard != any_guard && request.id != guard) return;
    sim::for_each_lane(request.lanes, [&](int lane) {
      const auto offset = static_cast<Int64>(request.addresses[lane] - buffer.address);
      if (offset < -footprint_.front_bytes ||
          offset > footprint_.size_bytes + footprint_.rear_bytes - request.guard.size)
        return;
      for_each_cell(offset, request.guard.size, [&](std::uint32_t& cell, std::uint32_t) {
        cell |= (request.on >> lane & 1) != 0 ? lane_on : lane_off;
      });
    });
  };
  replay.run({{0, volume(replay.trace().shape.grid)}}, {.guard = note}, stop);
}

std::optional<float> AccessMap::value_at(Index<2> cell) const {
  const Int64 begin = layout_.offset_of(cell);
  const Int64 size = std::min(layout_.type.size_bytes(), layout_.offset_of(Index<2>(cell[0] + 1, 0)) - begin);
  if (cells_.empty()) {
    const Int64 from = std::clamp<Int64>(footprint_.front_bytes + begin, 0, written_.size());
    const Int64 to = std::clamp<Int64>(footprint_.front_bytes + begin + size, 0, written_.size());
    const bool marked = view_ == AccessView::written_twice
                            ? twice_.find(true, from, to) < to
                            : layout_.has_element(cell) && written_.find(false, from, to) < to;
    return marked ? std::optional(1.0F) : std::nullopt;
  }
  const std::uint32_t held = cells_[index_of(cell)];
  if (held == 0 || view_ == AccessView::guarded) return std::nullopt;
  // Steps of the golden ratio keep neighbours apart.
  if (view_ == AccessView::block || view_ == AccessView::warp)
    return static_cast<float>((held * 0x9E37'79B9U) >> 16) / 65536;
  if (view_ != AccessView::efficiency) return static_cast<float>(held) / static_cast<float>(size);
  const std::uint32_t requests = held >> requests_shift;
  return 100 * static_cast<float>(held % (1U << requests_shift)) / static_cast<float>(requests * sector_bytes);
}

void AccessMap::paint(Index<2> first, std::span<Cell> cells) const {
  for (Cell& cell : cells) {
    const std::optional<float> value = value_at(first);
    cell.flags &= ~(Cell::has_value | Cell::not_a_number | Cell::infinite | Cell::uninitialised);
    cell.flags |= !value           ? (layout_.has_element(first) ? Cell::plain : 0U)
                  : cells_.empty() ? Cell::marked
                                   : Cell::has_value;
    cell.values.fill(value.value_or(0));
    if (view_ == AccessView::guarded) {
      const std::uint32_t held = cells_[index_of(first)];
      cell.flags &= ~(Cell::predicate_on | Cell::predicate_off);
      if ((held & lane_on) != 0) cell.flags |= Cell::predicate_on;
      if (held == lane_off) cell.flags |= Cell::marked;
    }
    ++first[1];
  }
}

std::string AccessMap::describe(Index<2> cell) const {
  if (view_ == AccessView::guarded) {
    constexpr std::array words{"", "guarded lanes took it", "guarded lanes pointed here, and all were off",
                               "guarded lanes took it, and others were off"};
    return words[cells_[index_of(cell)]];
  }
  const float value = value_at(cell).value_or(0);
  if (view_ == AccessView::reads || view_ == AccessView::writes)
    return fmt::format("{} of each byte: {:.4g}", view_ == AccessView::reads ? "reads" : "writes", value);
  return view_ == AccessView::efficiency && value > 0 ? fmt::format("its requests used {:.0f}% of its sector", value)
                                                      : "";
}

}  // namespace bufscope

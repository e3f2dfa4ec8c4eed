#include "core/geometry/layout.hpp"

#include <algorithm>

#include "core/support/error.hpp"
#include "core/support/text.hpp"

namespace bufscope {

Region Region::between(Int64 top, Int64 left, Int64 bottom, Int64 right) {
  return {Index<2>(top, left), Extent<2>(std::max<Int64>(bottom - top, 0), std::max<Int64>(right - left, 0))};
}

Region Region::intersected(const Region& other) const {
  return between(std::max(top(), other.top()), std::max(left(), other.left()), std::min(bottom(), other.bottom()),
                 std::min(right(), other.right()));
}

Layout Layout::stacked(Int64 depth, Int64 rows_apart) const {
  if (depth == 1) return *this;
  return {offset_bytes, Extent<2>(depth * rows_apart, width()), type, pitch_bytes, rows_apart, rows_apart - height()};
}

Index<2> Layout::element_at(Index<2> cell) const {
  if (spare_rows == 0 || cell[0] < 0) return cell;
  return Index<2>(cell[0] / slice_rows * slice_height() + std::min(cell[0] % slice_rows, slice_height()), cell[1]);
}

RowByte Layout::locate(Int64 offset) const {
  const Int64 row = floor_div(offset - offset_bytes, pitch_bytes);
  return {row, offset - offset_bytes - row * pitch_bytes};
}

Index<2> Layout::cell_at(Int64 offset) const {
  const RowByte place = locate(offset);
  return Index<2>(place.row, place.byte / type.size_bytes());
}

bool Layout::scalars_aligned() const {
  return offset_bytes % type.scalar_bytes() == 0 && pitch_bytes % type.scalar_bytes() == 0;
}

Layout Layout::view(const Region& region) const {
  const auto check = [&](int axis, const char* start, const char* side) {
    const Int64 first = region.origin[axis];
    const Int64 count = region.extent[axis];
    in_field(start, [&] { return whole_number(static_cast<Number>(first), 0, extent[axis] - 1); });
    in_field(side, [&] {
      if (count < 1 || count > extent[axis] - first) {
        refuse("{} from {} = {} does not fit the parent's {} of {}; use 1 to {}", count, start, first, side,
               extent[axis], extent[axis] - first);
      }
    });
  };
  check(1, "x", "width");
  check(0, "y", "height");
  if (spare_rows > 0 && region.top() % slice_rows + region.extent[0] > slice_height())
    in_field("height", [&] { refuse("it leaves its slice, which has {} rows", slice_height()); });
  return {offset_of(region.origin), region.extent, type, pitch_bytes};
}

void check_layout(const Layout& layout) {
  in_field("width", [&] { return whole_number(static_cast<Number>(layout.width()), 1, max_side); });
  in_field("height", [&] { return whole_number(static_cast<Number>(layout.height()), 1, max_side); });
  in_field("offset", [&] { return whole_number(static_cast<Number>(layout.offset_bytes), 0, max_allocation_bytes); });
  in_field("pitch", [&] {
    if (layout.pitch_bytes < layout.row_bytes()) {
      refuse("{} B is less than a row ({} × {} B = {} B). Pitch is in bytes; try {}.", layout.pitch_bytes,
             layout.width(), layout.type.size_bytes(), layout.row_bytes(), round_up(layout.row_bytes(), 128));
    }
  });
  const bool has_whole_slices =
      layout.slice_rows >= 0 && layout.spare_rows >= 0 &&
      (layout.is_volume() ? layout.spare_rows < layout.slice_rows && layout.height() % layout.slice_rows == 0
                          : layout.spare_rows == 0);
  if (!has_whole_slices) refuse("{} rows are no whole slices of {}", layout.height(), layout.slice_rows);
  in_field("size", [&] {
    if (layout.pitch_bytes > max_allocation_bytes / layout.height()) {
      const Number size = static_cast<Number>(layout.pitch_bytes) * static_cast<Number>(layout.height());
      refuse("width {} and height {} of {} at pitch {} B need {} B; the limit is {} B", layout.width(), layout.height(),
             name_of(layout.type), layout.pitch_bytes, format_number(size), max_allocation_bytes);
    }
  });
}

std::optional<Region> parse_region(std::string_view text, const Layout& layout) {
  const std::vector<std::string> parts = split(text, ", ");
  if (parts.empty()) return std::nullopt;
  if (parts.size() != 4 ||
      !std::ranges::all_of(parts, [](const std::string& part) { return parse_number(part).has_value(); }))
    refuse("\"{}\" is not x, y, width, height", text);
  const auto part = [&](int i) { return whole_number(*parse_number(parts[i]), 0, max_side); };
  const Region region{Index<2>(part(1), part(0)), Extent<2>(part(3), part(2))};
  if (region.empty() || !Region{{}, layout.extent}.contains(region))
    refuse("the region {} is empty or reaches beyond {}", text, describe(layout.extent));
  return region;
}

std::string describe(Extent<2> extent) { return fmt::format("{} × {}", extent[1], extent[0]); }

std::string describe_size(const Layout& layout) {
  if (!layout.is_volume()) return describe(layout.extent);
  return fmt::format("{} × {} × {}", layout.width(), layout.slice_height(), layout.depth());
}

std::string describe(const Layout& layout) {
  return fmt::format("{} {} · pitch {} B{}", describe_size(layout), name_of(layout.type), layout.pitch_bytes,
                     layout.is_volume() ? fmt::format(" · slice pitch {} B", layout.slice_pitch_bytes()) : "");
}

std::string describe(RowByte place, const Layout& layout) {
  if (!layout.is_volume() || place.row < 0) return fmt::format("row {}, byte {}", place.row, place.byte);
  return fmt::format("slice {}, row {}, byte {}", place.row / layout.slice_rows, place.row % layout.slice_rows,
                     place.byte);
}

std::string describe_place(Index<2> cell, const Layout& layout) {
  if (layout.height() == 1 && layout.row_padding_bytes() == 0)
    return fmt::format("x {}", cell[0] * layout.width() + cell[1]);
  if (!layout.is_volume() || cell[0] < 0) return fmt::format("x {}, y {}", cell[1], cell[0]);
  return fmt::format("x {}, y {}, z {}", cell[1], cell[0] % layout.slice_rows, cell[0] / layout.slice_rows);
}

std::string describe_padding(const Layout& layout) {
  if (layout.padding_bytes() == 0) return "none";
  return fmt::format("{} B a row{}, {} in all ({})", layout.row_padding_bytes(),
                     layout.spare_rows > 0 ? fmt::format(" and {} a slice", counted(layout.spare_rows, "row")) : "",
                     format_size(layout.padding_bytes()), format_share(layout.padding_bytes(), layout.size_bytes()));
}

Footprint guarded_footprint(const Layout& layout, Int64 alignment_bytes) {
  const Int64 guard = round_up(std::max<Int64>(2 * layout.pitch_bytes, 4096), alignment_bytes);
  return {guard, layout.size_bytes(), guard};
}

}  // namespace bufscope

// All arithmetic on pitched layouts. Offsets count bytes from the allocation's start and are negative before it.
#pragma once

#include <bufscope/extent.hpp>
#include <optional>
#include <string>

#include "core/geometry/element_type.hpp"
#include "core/support/bytes.hpp"

namespace bufscope {

/// The most elements in a row or column: kernels take these as `int`.
inline constexpr Int64 max_side = 2'147'483'647;
inline constexpr Int64 max_allocation_bytes = Int64{1} << 38;
inline constexpr Int64 sector_bytes = 32;

/// A rectangle of elements or cells.
struct Region {
  Index<2> origin;
  Extent<2> extent;

  [[nodiscard]] Int64 top() const { return origin[0]; }
  [[nodiscard]] Int64 left() const { return origin[1]; }
  [[nodiscard]] Int64 bottom() const { return origin[0] + extent[0]; }  ///< One past the last row.
  [[nodiscard]] Int64 right() const { return origin[1] + extent[1]; }   ///< One past the last column.
  [[nodiscard]] bool empty() const { return extent[0] <= 0 || extent[1] <= 0; }
  [[nodiscard]] bool contains(Index<2> index) const { return extent.contains(index - origin); }
  [[nodiscard]] bool contains(const Region& other) const { return other.empty() || intersected(other) == other; }
  [[nodiscard]] Region intersected(const Region& other) const;
  [[nodiscard]] static Region between(Int64 top, Int64 left, Int64 bottom, Int64 right);
  bool operator==(const Region&) const = default;
};

/// A byte as a row and a place in that row. Rows continue past the end and are negative before the start.
struct RowByte {
  Int64 row = 0;
  Int64 byte = 0;
  bool operator==(const RowByte&) const = default;
};

/// One reading of an allocation's bytes as pitched rows of elements. A volume's slices lie below each other, so its
/// `extent` has the rows of all slices, with those that are padding between them.
struct Layout {
  Int64 offset_bytes = 0;
  Extent<2> extent;
  ElementType type;
  Int64 pitch_bytes = 0;
  Int64 slice_rows = 0;  ///< From the start of one slice to that of the next; 0 if it is no volume.
  Int64 spare_rows = 0;  ///< Those at the end of each slice that are padding.

  [[nodiscard]] Int64 height() const { return extent[0]; }
  [[nodiscard]] Int64 width() const { return extent[1]; }
  [[nodiscard]] Int64 row_bytes() const { return width() * type.size_bytes(); }
  [[nodiscard]] Int64 row_padding_bytes() const { return pitch_bytes - row_bytes(); }
  [[nodiscard]] Int64 size_bytes() const { return pitch_bytes * height(); }
  [[nodiscard]] Int64 padding_bytes() const { return size_bytes() - row_bytes() * element_extent()[0]; }
  /// One past the last byte of the last element.
  [[nodiscard]] Int64 end_bytes() const { return offset_of(Index<2>(height() - spare_rows - 1, width())); }

  [[nodiscard]] bool is_volume() const { return slice_rows > 0; }
  [[nodiscard]] Int64 depth() const { return is_volume() ? height() / slice_rows : 1; }
  /// The rows of one slice that have elements.
  [[nodiscard]] Int64 slice_height() const { return is_volume() ? slice_rows - spare_rows : height(); }
  [[nodiscard]] Int64 slice_pitch_bytes() const { return pitch_bytes * (is_volume() ? slice_rows : height()); }
  /// The cells of the elements of slice `z`.
  [[nodiscard]] Region slice(Int64 z) const {
    return {Index<2>(z * slice_rows, 0), Extent<2>(slice_height(), width())};
  }
  /// This layout as the first of `depth` slices that start `rows_apart`. One slice alone is no volume.
  [[nodiscard]] Layout stacked(Int64 depth, Int64 rows_apart) const;

  [[nodiscard]] bool has_element(Index<2> cell) const {
    return extent.contains(cell) && (spare_rows == 0 || cell[0] % slice_rows < slice_height());
  }
  /// The elements alone, with the slices back to back.
  [[nodiscard]] Extent<2> element_extent() const { return Extent<2>(depth() * slice_height(), width()); }
  /// From a place in element_extent().
  [[nodiscard]] Index<2> cell_of(Index<2> element) const {
    return spare_rows == 0 ? element : element + Index<2>(element[0] / slice_height() * spare_rows, 0);
  }
  /// The reverse. A spare row gives the row that follows it.
  [[nodiscard]] Index<2> element_at(Index<2> cell) const;

  [[nodiscard]] Int64 offset_of(Index<2> index) const {
    return offset_bytes + index[0] * pitch_bytes + index[1] * type.size_bytes();
  }
  [[nodiscard]] RowByte locate(Int64 offset) const;
  /// The element, or the element-sized piece of padding or guard, that holds a byte.
  [[nodiscard]] Index<2> cell_at(Int64 offset) const;

  /// Whether every scalar starts on a multiple of its size.
  [[nodiscard]] bool scalars_aligned() const;

  /// A part of this layout. Throws InputError, naming the field, unless it lies inside.
  [[nodiscard]] Layout view(const Region& region) const;
  /// Where `part`, made by view(), lies in this layout.
  [[nodiscard]] Region region_of(const Layout& part) const { return {cell_at(part.offset_bytes), part.extent}; }

  bool operator==(const Layout&) const = default;
};

/// Throws InputError unless the layout is within the limits. After that none of its arithmetic can overflow.
void check_layout(const Layout& layout);

/// "x, y, width, height" within the layout; nothing for an empty text. Throws InputError.
[[nodiscard]] std::optional<Region> parse_region(std::string_view text, const Layout& layout);

[[nodiscard]] std::string describe(Extent<2> extent);           ///< "1000 × 750", the width first
[[nodiscard]] std::string describe(const Layout& layout);       ///< "1000 × 750 f32 · pitch 4096 B"
[[nodiscard]] std::string describe_size(const Layout& layout);  ///< "1000 × 750", or for a volume "100 × 75 × 8"
/// "row 12, byte 400", or in a volume "slice 1, row 2, byte 400"
[[nodiscard]] std::string describe(RowByte place, const Layout& layout);
/// "x 3, y 12", or in a volume "x 3, y 2, z 1"
[[nodiscard]] std::string describe_place(Index<2> cell, const Layout& layout);
/// "96 B a row, 70.3 KiB in all (2.3%)"
[[nodiscard]] std::string describe_padding(const Layout& layout);

/// An allocation between its guards. Snapshots and masks cover all three, so their byte 0 is offset −front_bytes.
struct Footprint {
  Int64 front_bytes = 0;
  Int64 size_bytes = 0;
  Int64 rear_bytes = 0;

  [[nodiscard]] Int64 total_bytes() const { return front_bytes + size_bytes + rear_bytes; }
  bool operator==(const Footprint&) const = default;
};

/// Guards of at least two rows and 4 KiB, which keep the allocation's start on `alignment_bytes`.
[[nodiscard]] Footprint guarded_footprint(const Layout& layout, Int64 alignment_bytes);

}  // namespace bufscope

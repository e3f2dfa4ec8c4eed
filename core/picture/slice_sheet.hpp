// Where a volume's slices, or the pieces of one long row, lie in a view.
#pragma once

#include <optional>
#include <vector>

#include "core/geometry/layout.hpp"
#include "core/picture/wrapping.hpp"

namespace bufscope {

struct SliceChoice {
  enum class Kind { side_by_side, one, as_in_memory };

  Kind kind = Kind::side_by_side;
  Int64 z = 0;  ///< For `one`.

  bool operator==(const SliceChoice&) const = default;
};

/// A view shows places, and each of its parts moves some cells to places. As in memory there is one part, and each
/// cell is its own place; so it is for any buffer that is neither a volume nor wrapped.
class SliceSheet {
 public:
  struct Part {
    Region cells;
    Index<2> shift;  ///< From a cell to its place.
    Int64 z = 0;
  };

  SliceSheet() = default;
  /// `bounds` are the allocation's cells. Side by side, the whole is about `aspect` times as wide as high.
  SliceSheet(const Layout& layout, const Region& bounds, SliceChoice choice, double aspect);

  explicit SliceSheet(const Wrapping& wrapping) : wrapping_(wrapping) {}

  [[nodiscard]] bool is_as_in_memory() const { return count_ == 0 && !wrapping_; }
  [[nodiscard]] const std::optional<Wrapping>& wrapping() const { return wrapping_; }
  [[nodiscard]] Region places() const;
  /// Those that have any of these places, row by row.
  [[nodiscard]] std::vector<Part> parts_in(const Region& shown) const;
  /// Nothing for a cell that is not shown, or a place between slices.
  [[nodiscard]] std::optional<Index<2>> place_of(Index<2> cell) const;
  [[nodiscard]] std::optional<Index<2>> cell_at(Index<2> place) const;

 private:
  [[nodiscard]] Part part(Int64 number) const;

  std::optional<Wrapping> wrapping_;
  Region bounds_;
  Extent<2> slice_;   ///< With its padding.
  Extent<2> stride_;  ///< That and a gap.
  Int64 first_ = 0;
  Int64 count_ = 0;
  Int64 columns_ = 1;
};

}  // namespace bufscope

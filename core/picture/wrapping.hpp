// A buffer of one long row, broken into lines as text is.
#pragma once

#include <memory>

#include "core/geometry/layout.hpp"
#include "core/picture/cells.hpp"

namespace bufscope {

/// Element i has its place in line i ÷ width(). The guards lie just before and after, as in memory.
class Wrapping {
 public:
  /// Cells of one row that lie side by side in one line.
  struct Piece {
    Region cells;
    Index<2> place;
  };

  /// Nothing for a buffer that has several rows, or a short one.
  [[nodiscard]] static std::optional<Wrapping> of(const Layout& layout, const Footprint& footprint);

  [[nodiscard]] Int64 width() const { return width_; }
  [[nodiscard]] Region places() const;
  /// Those of the elements from `first` up to `end`: up to three rectangles.
  [[nodiscard]] std::vector<Region> places_between(Int64 first, Int64 end) const;
  /// Both give nothing outside the footprint.
  [[nodiscard]] std::optional<Index<2>> place_of(Index<2> cell) const;
  [[nodiscard]] std::optional<Index<2>> cell_at(Index<2> place) const;
  [[nodiscard]] std::vector<Piece> pieces_in(const Region& shown) const;

 private:
  Int64 width_ = 1;
  Int64 row_cells_ = 1;  ///< In the buffer's own row, with its padding.
  Int64 first_ = 0;      ///< This and `end_` count cells from the first element.
  Int64 end_ = 0;
};

/// The cells of `source` at their places.
[[nodiscard]] std::shared_ptr<const CellSource> wrapped(std::shared_ptr<const CellSource> source,
                                                        const Wrapping& wrapping);

}  // namespace bufscope

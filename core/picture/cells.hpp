// A grid of cells summarised at any power-of-two scale, so that showing it costs the view and not the grid.
#pragma once

#include <array>
#include <functional>
#include <stop_token>
#include <vector>

#include "core/geometry/layout.hpp"

namespace bufscope {

/// One cell, or a square of them. A square has each flag that any of its cells has.
struct Cell {
  enum Flag : std::uint32_t {
    has_value = 1U << 0U,
    not_a_number = 1U << 1U,
    infinite = 1U << 2U,
    uninitialised = 1U << 3U,
    changed = 1U << 4U,
    finding = 1U << 5U,
    predicate_on = 1U << 6U,
    predicate_off = 1U << 7U,
    differs = 1U << 8U,
    plain = 1U << 9U,    ///< An element of which an access view has nothing to say.
    marked = 1U << 10U,  ///< By an access view.
  };

  /// Over the finite values: mean, least and greatest; or from a colour source the means of red, green and blue.
  std::array<float, 3> values{};
  std::uint32_t flags = 0;

  [[nodiscard]] bool has(std::uint32_t any_of) const { return (flags & any_of) != 0; }
};

class CellSource {
 public:
  /// Fills `into` with the cells from `first` on along its row, all within bounds().
  using RowReader = std::function<void(Index<2> first, std::span<Cell> into)>;

  virtual ~CellSource() = default;
  [[nodiscard]] virtual Region bounds() const = 0;
  [[nodiscard]] virtual bool in_colour() const { return false; }
  /// For one thread, and for no longer than the source lives.
  [[nodiscard]] virtual RowReader row_reader() const = 0;
};

/// The squares of side 2^level that `cells` touches. Square (0, 0) starts at cell (0, 0).
[[nodiscard]] Region at_level(const Region& cells, int level);

struct CellBlock {
  int level = 0;
  Region region;  ///< In squares of that level.
  std::vector<Cell> cells;

  [[nodiscard]] const Cell& at(Index<2> square) const {
    return cells[(square[0] - region.top()) * region.extent[1] + square[1] - region.left()];
  }
};

/// Reads the squares `region` of a level from the source. Like the next two, it throws Cancelled when stopped.
[[nodiscard]] CellBlock summarise(const CellSource& source, int level, const Region& region,
                                  const std::stop_token& stop = {});

/// Each of `rows` as `count` cells, however long it is.
[[nodiscard]] std::vector<Cell> summarise_rows(const CellSource& source, const Region& rows, Int64 count,
                                               const std::stop_token& stop = {});

/// The whole source at each level, finest first. It starts at the first level that has at most `max_cells`.
using Pyramid = std::vector<CellBlock>;
[[nodiscard]] Pyramid build_pyramid(const CellSource& source, const std::stop_token& stop = {},
                                    Int64 max_cells = 1'500'000);
/// The same from one cell of each square, which costs as much for any source.
[[nodiscard]] Pyramid sketch_pyramid(const CellSource& source, const std::stop_token& stop = {},
                                     Int64 max_cells = 40'000);

/// The first row and one past the last that have any of `flags`, roughly but never too few. Both are 0 if none has.
[[nodiscard]] std::pair<Int64, Int64> rows_with(const Pyramid& pyramid, std::uint32_t flags);

}  // namespace bufscope

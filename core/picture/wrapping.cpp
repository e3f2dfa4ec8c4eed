#include "core/picture/wrapping.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace bufscope {
namespace {

constexpr Int64 longest_unwrapped = 32;

class WrappedCells : public CellSource {
 public:
  WrappedCells(std::shared_ptr<const CellSource> source, const Wrapping& wrapping)
      : source_(std::move(source)), wrapping_(wrapping) {}

  [[nodiscard]] Region bounds() const override { return wrapping_.places(); }
  [[nodiscard]] bool in_colour() const override { return source_->in_colour(); }
  [[nodiscard]] RowReader row_reader() const override {
    return [this, read = source_->row_reader()](Index<2> first, std::span<Cell> into) {
      std::ranges::fill(into, Cell{});
      for (const Wrapping::Piece& piece : wrapping_.pieces_in({first, Extent<2>(1, std::ssize(into))}))
        read(piece.cells.origin, into.subspan(piece.place[1] - first[1], piece.cells.extent[1]));
    };
  }

 private:
  std::shared_ptr<const CellSource> source_;
  Wrapping wrapping_;
};

}  // namespace

std::optional<Wrapping> Wrapping::of(const Layout& layout, const Footprint& footprint) {
  const Int64 element = layout.type.size_bytes();
  if (layout.height() != 1 || layout.pitch_bytes / element <= longest_unwrapped) return std::nullopt;
  Wrapping wrapping;
  const auto side = static_cast<std::uint64_t>(std::sqrt(1.2 * static_cast<double>(layout.width())));
  wrapping.width_ = static_cast<Int64>(std::max<std::uint64_t>(std::bit_ceil(side), 32));
  wrapping.row_cells_ = ceil_div(layout.pitch_bytes, element);
  const auto number_at = [&](Int64 offset) {
    const Index<2> cell = layout.cell_at(offset);
    return cell[0] * wrapping.row_cells_ + cell[1];
  };
  wrapping.first_ = number_at(-footprint.front_bytes);
  wrapping.end_ = number_at(footprint.size_bytes + footprint.rear_bytes - 1) + 1;
  return wrapping;
}

Region Wrapping::places() const {
  return Region::between(floor_div(first_, width_), 0, ceil_div(end_, width_), width_);
}

std::vector<Region> Wrapping::places_between(Int64 first, Int64 end) const {
  first = std::max(first, first_);
  end = std::min(end, end_);
  std::vector<Region> parts;
  while (first < end) {
    const Int64 line = floor_div(first, width_);
    const Int64 column = first - line * width_;
    const Int64 whole_lines = column == 0 ? (end - first) / width_ : 0;
    parts.push_back({Index<2>(line, column), whole_lines > 0 ? Extent<2>(whole_lines, width_)
                                                             : Extent<2>(1, std::min(width_ - column, end - first))});
    first += parts.back().extent.size();
  }
  return parts;
}

std::optional<Index<2>> Wrapping::place_of(Index<2> cell) const {
  const Int64 number = cell[0] * row_cells_ + cell[1];
  if (number < first_ || number >= end_) return std::nullopt;
  return Index<2>(floor_div(number, width_), number - floor_div(number, width_) * width_);
}

std::optional<Index<2>> Wrapping::cell_at(Index<2> place) const {
  const std::vector<Piece> pieces = pieces_in({place, Extent<2>(1, 1)});
  return pieces.empty() ? std::nullopt : std::optional(pieces.front().cells.origin);
}

std::vector<Wrapping::Piece> Wrapping::pieces_in(const Region& shown) const {
  const Region inside = shown.intersected(places());
  std::vector<Piece> pieces;
  for (Int64 line = inside.top(); line < inside.bottom(); ++line) {
    const Int64 end = std::min(line * width_ + inside.right(), end_);
    for (Int64 number = std::max(line * width_ + inside.left(), first_); number < end;) {
      const Int64 row = floor_div(number, row_cells_);
      const Int64 count = std::min(end, (row + 1) * row_cells_) - number;
      pieces.push_back(
          {{Index<2>(row, number - row * row_cells_), Extent<2>(1, count)}, Index<2>(line, number - line * width_)});
      number += count;
    }
  }
  return pieces;
}

std::shared_ptr<const CellSource> wrapped(std::shared_ptr<const CellSource> source, const Wrapping& wrapping) {
  return std::make_shared<WrappedCells>(std::move(source), wrapping);
}

}  // namespace bufscope

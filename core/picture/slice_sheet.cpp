#include "core/picture/slice_sheet.hpp"

#include <algorithm>
#include <cmath>

namespace bufscope {

SliceSheet::SliceSheet(const Layout& layout, const Region& bounds, SliceChoice choice, double aspect)
    : bounds_(bounds) {
  if (!layout.is_volume() || choice.kind == SliceChoice::Kind::as_in_memory) return;
  slice_ = Extent<2>(layout.slice_rows, bounds.right());
  stride_ = slice_ + (std::min(slice_[0], slice_[1]) / 6 + 1);
  const bool is_one = choice.kind == SliceChoice::Kind::one;
  first_ = is_one ? std::clamp<Int64>(choice.z, 0, layout.depth() - 1) : 0;
  count_ = is_one ? 1 : layout.depth();
  const double across = std::sqrt(aspect * static_cast<double>(count_ * stride_[0]) / static_cast<double>(stride_[1]));
  columns_ = ceil_div(count_, ceil_div(count_, std::clamp<Int64>(std::llround(across), 1, count_)));
}

Region SliceSheet::places() const {
  if (wrapping_) return wrapping_->places();
  if (is_as_in_memory()) return bounds_;
  return {
      {},
      Extent<2>((ceil_div(count_, columns_) - 1) * stride_[0] + slice_[0], (columns_ - 1) * stride_[1] + slice_[1])};
}

SliceSheet::Part SliceSheet::part(Int64 number) const {
  const Index<2> origin((first_ + number) * slice_[0], 0);
  return {{origin, slice_},
          Index<2>(number / columns_ * stride_[0], number % columns_ * stride_[1]) - origin,
          first_ + number};
}

std::vector<SliceSheet::Part> SliceSheet::parts_in(const Region& shown) const {
  if (is_as_in_memory()) return {{bounds_}};
  std::vector<Part> parts;
  if (wrapping_) {
    for (const Wrapping::Piece& piece : wrapping_->pieces_in(shown))
      parts.push_back({piece.cells, piece.place - piece.cells.origin});
    return parts;
  }
  const Region inside = shown.intersected(places());
  for (Int64 row = inside.top() / stride_[0]; !inside.empty() && row * stride_[0] < inside.bottom(); ++row) {
    for (Int64 column = inside.left() / stride_[1];
         column * stride_[1] < inside.right() && row * columns_ + column < count_; ++column)
      parts.push_back(part(row * columns_ + column));
  }
  return parts;
}

std::optional<Index<2>> SliceSheet::place_of(Index<2> cell) const {
  if (wrapping_) return wrapping_->place_of(cell);
  if (!bounds_.contains(cell)) return std::nullopt;
  if (is_as_in_memory()) return cell;
  const Int64 number = floor_div(cell[0], slice_[0]) - first_;
  return number < 0 || number >= count_ ? std::nullopt : std::optional(cell + part(number).shift);
}

std::optional<Index<2>> SliceSheet::cell_at(Index<2> place) const {
  for (const Part& near : parts_in({place, Extent<2>(1, 1)})) {
    if (near.cells.contains(place - near.shift)) return place - near.shift;
  }
  return std::nullopt;
}

}  // namespace bufscope

// A predicate bitmap as a picture.
#pragma once

#include <bufscope/predicate_bitmap.hpp>

#include "core/picture/cells.hpp"

namespace bufscope {

/// A predicate bitmap as cells of value 0 or 1, so that a square's mean is its share of true predicates.
class BitmapCells : public CellSource {
 public:
  explicit BitmapCells(PredicateBitmap bitmap) : bitmap_(std::move(bitmap)) {}

  [[nodiscard]] const PredicateBitmap& bitmap() const { return bitmap_; }
  [[nodiscard]] Region bounds() const override { return {{}, bitmap_.extent()}; }
  [[nodiscard]] RowReader row_reader() const override {
    return [this](Index<2> first, std::span<Cell> into) {
      const PredicateWord* row = bitmap_.row(first[0]).data();
      Int64 x = first[1];
      for (Cell& cell : into) {
        const float value = PredicatePacking().get(row, x++) ? 1 : 0;
        cell = {{value, value, value}, Cell::has_value};
      }
    };
  }

  /// A place worth a first look: where a row near the top first changes, or else its start.
  [[nodiscard]] Index<2> telling_position() const {
    const Index<2> start(bitmap_.extent()[0] / 4, 0);
    for (Index<2> at = start; at[1] < std::min<Int64>(bitmap_.extent()[1], 1 << 16); ++at[1]) {
      if (bitmap_.at(at) != bitmap_.at(start)) return at;
    }
    return start;
  }

  /// Word `word` of row `y`, as it would be with another packing.
  [[nodiscard]] PredicateWord repacked_word(Int64 y, Int64 word, PredicatePacking packing) const {
    const Int64 first = word * packing.per_word();
    PredicateWord bits = 0;
    PredicateBitmap::ConstIterator from(bitmap_, y * bitmap_.extent()[1] + first);
    for (Int64 i = 0; i < packing.per_word() && first + i < bitmap_.extent()[1]; ++i) packing.set(&bits, i, *from++);
    return bits;
  }

 private:
  PredicateBitmap bitmap_;
};

}  // namespace bufscope

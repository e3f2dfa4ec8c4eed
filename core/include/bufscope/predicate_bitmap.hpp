// The run-time-sized form of PredicateVector: one predicate for each index of a 2D extent. Host only.
#ifndef BUFSCOPE_PREDICATE_BITMAP_HPP
#define BUFSCOPE_PREDICATE_BITMAP_HPP

#include <algorithm>
#include <bit>
#include <bufscope/extent.hpp>
#include <bufscope/predicate_vector.hpp>
#include <functional>
#include <span>
#include <stdexcept>
#include <vector>

namespace bufscope {

/// Each row starts on a word and is packed like a PredicateVector. The default packing, 8 a byte, is the one that
/// kernels read. Iterators, and the forms of `at` and `set` that take one number, run row by row.
class PredicateBitmap {
 public:
  using Iterator = PredicateIterator<PredicateBitmap>;
  using ConstIterator = PredicateIterator<const PredicateBitmap>;

  PredicateBitmap() = default;

  /// Throws std::invalid_argument for a negative extent or a packing that does not fit a byte.
  explicit PredicateBitmap(Extent<2> extent, bool value = true, PredicatePacking packing = {})
      : extent_(extent), packing_(packing) {
    if (!packing.valid()) throw std::invalid_argument("start + per_byte must be at most 8, with per_byte at least 1");
    if (extent[0] < 0 || extent[1] < 0) throw std::invalid_argument("a bitmap's extent cannot be negative");
    words_.resize(static_cast<Size>(Extent<2>(extent[0], words_per_row()).size()));
    fill(value);
  }

  [[nodiscard]] Extent<2> extent() const { return extent_; }
  [[nodiscard]] PredicatePacking packing() const { return packing_; }
  [[nodiscard]] Int64 words_per_row() const { return packing_.words_for(extent_[1]); }

  [[nodiscard]] std::span<PredicateWord> words() { return words_; }
  [[nodiscard]] std::span<const PredicateWord> words() const { return words_; }
  [[nodiscard]] std::span<const PredicateWord> row(Int64 y) const {
    return {words_.data() + y * words_per_row(), static_cast<Size>(words_per_row())};
  }

  /// The index must lie in the extent, as for `set`.
  [[nodiscard]] bool at(Index<2> index) const { return packing_.get(row(index[0]).data(), index[1]); }
  [[nodiscard]] bool at(Int64 i) const { return at(index_of(i)); }
  void set(Index<2> index, bool value = true) {
    packing_.set(words_.data() + index[0] * words_per_row(), index[1], value);
  }
  void set(Int64 i, bool value = true) { set(index_of(i), value); }

  /// Unused bits become zero.
  void fill(bool value = true) {
    for_each_word([&](Size w, PredicateWord used) { words_[w] = value ? used : 0U; });
  }
  void clear() { fill(false); }

  /// How many predicates are true, whatever the unused bits hold.
  [[nodiscard]] Int64 count() const {
    Int64 total = 0;
    for_each_word([&](Size w, PredicateWord used) { total += std::popcount(words_[w] & used); });
    return total;
  }
  [[nodiscard]] bool is_zero() const { return count() == 0; }

  /// Both throw std::invalid_argument unless extent and packing are equal.
  PredicateBitmap& operator&=(const PredicateBitmap& other) { return combine(other, std::bit_and<>()); }
  PredicateBitmap& operator|=(const PredicateBitmap& other) { return combine(other, std::bit_or<>()); }

  [[nodiscard]] Iterator begin() { return Iterator(*this); }
  [[nodiscard]] Iterator end() { return Iterator(*this, extent_.size()); }
  [[nodiscard]] ConstIterator begin() const { return ConstIterator(*this); }
  [[nodiscard]] ConstIterator end() const { return ConstIterator(*this, extent_.size()); }

 private:
  [[nodiscard]] Index<2> index_of(Int64 i) const { return Index<2>(i / extent_[1], i % extent_[1]); }

  template <class Visit>
  void for_each_word(Visit visit) const {
    const Int64 per_row = words_per_row();
    for (Size w = 0; w < words_.size();) {
      for (Int64 in_row = 0; in_row < per_row; ++in_row) visit(w++, packing_.used_bits(in_row, extent_[1]));
    }
  }

  template <class Operation>
  PredicateBitmap& combine(const PredicateBitmap& other, Operation operation) {
    if (extent_ != other.extent_ || packing_.per_byte != other.packing_.per_byte ||
        packing_.start != other.packing_.start) {
      throw std::invalid_argument("the bitmaps differ in extent or packing");
    }
    std::transform(words_.begin(), words_.end(), other.words_.begin(), words_.begin(), operation);
    return *this;
  }

  Extent<2> extent_;
  PredicatePacking packing_;
  std::vector<PredicateWord> words_;
};

}  // namespace bufscope

#endif

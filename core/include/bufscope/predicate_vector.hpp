// A fixed number of booleans packed into 32-bit words. Host and device.
#ifndef BUFSCOPE_PREDICATE_VECTOR_HPP
#define BUFSCOPE_PREDICATE_VECTOR_HPP

#include <bufscope/portable.hpp>

namespace bufscope {

using PredicateWord = unsigned int;
static_assert(sizeof(PredicateWord) == 4);

/// Where predicates lie: number i is bit `i % per_byte + start` of byte `i / per_byte`.
/// Byte 0 is the least significant byte of word 0.
struct PredicatePacking {
  int per_byte = 8;
  int start = 0;

  [[nodiscard]] BUFSCOPE_HOST_DEVICE constexpr bool valid() const {
    return per_byte >= 1 && per_byte <= 8 && start >= 0 && start <= 8 - per_byte;
  }
  [[nodiscard]] BUFSCOPE_HOST_DEVICE constexpr int per_word() const { return 4 * per_byte; }
  [[nodiscard]] BUFSCOPE_HOST_DEVICE constexpr Int64 words_for(Int64 count) const {
    return (count + per_word() - 1) / per_word();
  }
  [[nodiscard]] BUFSCOPE_HOST_DEVICE constexpr Int64 word_of(Int64 i) const { return i / per_word(); }

  /// The bit of predicate `i` within its word, from 0 to 31.
  [[nodiscard]] BUFSCOPE_HOST_DEVICE constexpr int bit_of(Int64 i) const {
    const int in_word = static_cast<int>(i % per_word());
    return in_word / per_byte * 8 + in_word % per_byte + start;
  }

  /// The bits of word `word` that hold one of `count` predicates.
  [[nodiscard]] BUFSCOPE_HOST_DEVICE constexpr PredicateWord used_bits(Int64 word, Int64 count) const {
    const PredicateWord full = (((1U << per_byte) - 1U) << start) * 0x01010101U;
    return (word + 1) * per_word() <= count ? full : full & ((1U << bit_of(count)) - 1U);
  }

  [[nodiscard]] BUFSCOPE_HOST_DEVICE constexpr bool get(const PredicateWord* words, Int64 i) const {
    return ((words[word_of(i)] >> bit_of(i)) & 1U) != 0;
  }
  BUFSCOPE_HOST_DEVICE constexpr void set(PredicateWord* words, Int64 i, bool value) const {
    PredicateWord& word = words[word_of(i)];
    word = (word & ~(1U << bit_of(i))) | ((value ? 1U : 0U) << bit_of(i));
  }
};

/// A bidirectional iterator over anything that has `at(i)` and, unless it is const, `set(i, value)`.
/// It yields values, not references: write through `set`.
template <class Predicates>
class PredicateIterator {
 public:
  using value_type = bool;
  using reference = bool;
  using pointer = void;
  using difference_type = Int64;
  using iterator_category = detail::BidirectionalTag;

  constexpr PredicateIterator() = default;
  BUFSCOPE_HOST_DEVICE constexpr explicit PredicateIterator(Predicates& predicates, Int64 start = 0)
      : predicates_(&predicates), index_(start) {}

  /// An iterator converts to its const form.
  template <class Mutable, class = decltype(static_cast<Predicates*>(static_cast<Mutable*>(nullptr)))>
  BUFSCOPE_HOST_DEVICE constexpr PredicateIterator(const PredicateIterator<Mutable>& other)
      : predicates_(other.predicates_), index_(other.index_) {}

  [[nodiscard]] BUFSCOPE_HOST_DEVICE constexpr Int64 index() const { return index_; }
  BUFSCOPE_HOST_DEVICE constexpr bool operator*() const { return predicates_->at(index_); }
  BUFSCOPE_HOST_DEVICE constexpr void set(bool value = true) const { predicates_->set(index_, value); }

  BUFSCOPE_HOST_DEVICE constexpr PredicateIterator& operator++() {
    ++index_;
    return *this;
  }
  BUFSCOPE_HOST_DEVICE constexpr PredicateIterator& operator--() {
    --index_;
    return *this;
  }
  BUFSCOPE_HOST_DEVICE constexpr PredicateIterator operator++(int) { return PredicateIterator(*predicates_, index_++); }
  BUFSCOPE_HOST_DEVICE constexpr PredicateIterator operator--(int) { return PredicateIterator(*predicates_, index_--); }

  BUFSCOPE_HOST_DEVICE friend constexpr bool operator==(const PredicateIterator& a, const PredicateIterator& b) {
    return a.predicates_ == b.predicates_ && a.index_ == b.index_;
  }
  BUFSCOPE_HOST_DEVICE friend constexpr bool operator!=(const PredicateIterator& a, const PredicateIterator& b) {
    return !(a == b);
  }

 private:
  template <class>
  friend class PredicateIterator;

  Predicates* predicates_ = nullptr;
  Int64 index_ = 0;
};

/// Stands in for a predicate iterator where nothing is masked, so that the test compiles away. It has no end.
struct AlwaysTrueIterator {
  BUFSCOPE_HOST_DEVICE constexpr bool operator*() const { return true; }
  BUFSCOPE_HOST_DEVICE constexpr AlwaysTrueIterator& operator++() { return *this; }
  BUFSCOPE_HOST_DEVICE constexpr AlwaysTrueIterator& operator--() { return *this; }
  BUFSCOPE_HOST_DEVICE constexpr AlwaysTrueIterator operator++(int) { return *this; }
  BUFSCOPE_HOST_DEVICE constexpr AlwaysTrueIterator operator--(int) { return *this; }
};

/// `N` predicates, `PerByte` in each byte from bit `Start` up; see PredicatePacking. It is nothing but its words.
template <int N, int PerByte = 4, int Start = 0>
class PredicateVector {
  static_assert(N > 0, "a PredicateVector holds at least one predicate");
  static_assert(PredicatePacking{PerByte, Start}.valid(), "Start + PerByte must be at most 8");

 public:
  using Iterator = PredicateIterator<PredicateVector>;
  using ConstIterator = PredicateIterator<const PredicateVector>;
  using TrivialIterator = AlwaysTrueIterator;

  static constexpr int size = N;
  static constexpr int word_count = static_cast<int>(PredicatePacking{PerByte, Start}.words_for(N));
  [[nodiscard]] BUFSCOPE_HOST_DEVICE static constexpr PredicatePacking packing() { return {PerByte, Start}; }

  /// All true.
  BUFSCOPE_HOST_DEVICE constexpr PredicateVector() { fill(true); }
  BUFSCOPE_HOST_DEVICE constexpr explicit PredicateVector(bool value) { fill(value); }

  /// Needs 0 ≤ i < N, as `set` does.
  [[nodiscard]] BUFSCOPE_HOST_DEVICE constexpr bool at(Int64 i) const { return packing().get(words_, i); }
  BUFSCOPE_HOST_DEVICE constexpr bool operator[](Int64 i) const { return at(i); }
  BUFSCOPE_HOST_DEVICE constexpr void set(Int64 i, bool value = true) { packing().set(words_, i, value); }

  /// Unused bits become zero.
  BUFSCOPE_HOST_DEVICE constexpr void fill(bool value = true) {
    for (int w = 0; w < word_count; ++w) words_[w] = value ? packing().used_bits(w, N) : 0U;
  }
  BUFSCOPE_HOST_DEVICE constexpr void clear() { fill(false); }

  /// Whether every predicate is false, whatever the unused bits hold.
  [[nodiscard]] BUFSCOPE_HOST_DEVICE constexpr bool is_zero() const {
    for (int w = 0; w < word_count; ++w) {
      if ((words_[w] & packing().used_bits(w, N)) != 0) return false;
    }
    return true;
  }

  BUFSCOPE_HOST_DEVICE constexpr PredicateVector& operator&=(const PredicateVector& other) {
    for (int w = 0; w < word_count; ++w) words_[w] &= other.words_[w];
    return *this;
  }
  BUFSCOPE_HOST_DEVICE constexpr PredicateVector& operator|=(const PredicateVector& other) {
    for (int w = 0; w < word_count; ++w) words_[w] |= other.words_[w];
    return *this;
  }

  [[nodiscard]] BUFSCOPE_HOST_DEVICE constexpr PredicateWord word(int w) const { return words_[w]; }
  [[nodiscard]] BUFSCOPE_HOST_DEVICE constexpr PredicateWord& word(int w) { return words_[w]; }

  [[nodiscard]] BUFSCOPE_HOST_DEVICE constexpr Iterator begin() { return Iterator(*this); }
  [[nodiscard]] BUFSCOPE_HOST_DEVICE constexpr Iterator end() { return Iterator(*this, N); }
  [[nodiscard]] BUFSCOPE_HOST_DEVICE constexpr ConstIterator begin() const { return ConstIterator(*this); }
  [[nodiscard]] BUFSCOPE_HOST_DEVICE constexpr ConstIterator end() const { return ConstIterator(*this, N); }

 private:
  PredicateWord words_[static_cast<Size>(word_count)]{};
};

}  // namespace bufscope

#endif

#include "core/geometry/byte_mask.hpp"

#include <algorithm>
#include <bit>

namespace bufscope {
namespace {

constexpr std::uint64_t all_bits = ~std::uint64_t{0};

/// Bit i says whether byte i of `x` is not zero.
std::uint64_t nonzero_bytes(std::uint64_t x) {
  constexpr std::uint64_t low_seven = 0x7F7F7F7F7F7F7F7FU;
  const std::uint64_t top_bits = (((x & low_seven) + low_seven) | x) & ~low_seven;
  return (top_bits * 0x0002040810204081U) >> 56U;
}

}  // namespace

ByteMask ByteMask::elements_of(const Footprint& footprint, const Layout& layout) {
  ByteMask mask(footprint.total_bytes());
  const Int64 first = footprint.front_bytes + layout.offset_bytes;
  const Int64 row_bytes = layout.row_bytes();
  if (row_bytes == layout.pitch_bytes) {
    mask.add(first, first + layout.size_bytes());
    return mask;
  }
  for (Int64 y = 0; y < layout.height(); ++y) {
    const Int64 row = first + y * layout.pitch_bytes;
    mask.add(row, row + row_bytes);
  }
  return mask;
}

void ByteMask::add(Int64 begin, Int64 end) {
  if (begin >= end) return;
  allocate();
  const Int64 first = begin / 64;
  const Int64 last = (end - 1) / 64;
  const std::uint64_t head = all_bits << (begin % 64);
  const std::uint64_t tail = all_bits >> (63 - (end - 1) % 64);
  if (first == last) {
    words_[first] |= head & tail;
    return;
  }
  words_[first] |= head;
  std::fill(words_.begin() + first + 1, words_.begin() + last, all_bits);
  words_[last] |= tail;
}

void ByteMask::add_differences(Int64 begin, ByteView a, ByteView b) {
  allocate();
  std::uint64_t* word = words_.data() + begin / 64;
  std::size_t i = 0;
  for (; i + 64 <= a.size(); i += 64, ++word) {
    std::uint64_t bits = 0;
    for (std::size_t k = 0; k < 64; k += 8) {
      bits |= nonzero_bytes(load<std::uint64_t>(&a[i + k]) ^ load<std::uint64_t>(&b[i + k])) << k;
    }
    *word |= bits;
  }
  for (; i < a.size(); ++i) {
    if (a[i] != b[i]) *word |= std::uint64_t{1} << (i % 64);
  }
}

ByteMask& ByteMask::operator|=(const ByteMask& other) {
  if (!other.words_.empty()) allocate();
  for (std::size_t w = 0; w < other.words_.size(); ++w) words_[w] |= other.words_[w];
  return *this;
}

ByteMask& ByteMask::operator&=(const ByteMask& other) {
  if (other.words_.empty()) words_.clear();
  for (std::size_t w = 0; w < words_.size(); ++w) words_[w] &= other.words_[w];
  return *this;
}

ByteMask& ByteMask::operator-=(const ByteMask& other) {
  if (other.words_.empty()) return *this;
  for (std::size_t w = 0; w < words_.size(); ++w) words_[w] &= ~other.words_[w];
  return *this;
}

ByteMask ByteMask::complement() const {
  ByteMask all(size_);
  all.add(0, size_);
  all -= *this;
  return all;
}

Int64 ByteMask::count() const {
  Int64 total = 0;
  for (const std::uint64_t word : words_) {
    if (word != 0) total += std::popcount(word);
  }
  return total;
}

Int64 ByteMask::find(bool member, Int64 begin, Int64 end) const {
  if (words_.empty()) return member ? end : begin;
  while (begin < end) {
    const std::uint64_t word = (member ? words_[begin / 64] : ~words_[begin / 64]) >> (begin % 64);
    if (word != 0) return std::min(begin + std::countr_zero(word), end);
    begin += 64 - begin % 64;
  }
  return end;
}

void ByteMask::for_each_run(Int64 begin, Int64 end, const std::function<void(Int64, Int64)>& visit) const {
  while ((begin = find(true, begin, end)) < end) {
    const Int64 run_end = find(false, begin, end);
    visit(begin, run_end);
    begin = run_end;
  }
}

}  // namespace bufscope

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

StridedRuns runs_of(const Footprint& footprint, const Layout& layout) {
  const Int64 first = footprint.front_bytes + layout.offset_bytes;
  if (layout.spare_rows > 0 && layout.row_padding_bytes() == 0)
    return {first, layout.row_bytes() * layout.slice_height(), layout.slice_pitch_bytes(), layout.depth()};
  if (layout.spare_rows > 0)
    return {first, layout.row_bytes(), layout.pitch_bytes, layout.height(), layout.slice_rows, layout.spare_rows};
  if (layout.height() == 1 || layout.row_padding_bytes() == 0)
    return StridedRuns::between(first, first + layout.row_bytes() * layout.height());
  return {first, layout.row_bytes(), layout.pitch_bytes, layout.height()};
}

ByteMask elements_of_all(const Footprint& footprint, const std::vector<Layout>& layouts) {
  ByteMask all(footprint.total_bytes());
  for (const Layout& layout : layouts) all |= ByteMask::elements_of(footprint, layout);
  return all;
}

ByteMask::ByteMask(Int64 size, const StridedRuns& runs) : size_(size) {
  Int64 start = runs.first;
  for (Int64 run = 0; run < runs.count && start < size; ++run) {
    if (runs.has_run(run)) add(start, std::min(start + runs.run_bytes, size));
    start += runs.stride_bytes;
  }
}

void ByteMask::swap(ByteMask& other) noexcept {
  std::swap(size_, other.size_);
  std::swap(words_, other.words_);
  std::swap(first_word_, other.first_word_);
  std::swap(end_word_, other.end_word_);
}

std::uint64_t* ByteMask::use_words(Int64 first, Int64 end) {
  if (!words_) words_ = make_zeroed<std::uint64_t>(ceil_div(size_, 64));
  if (first < end) {
    first_word_ = first_word_ == end_word_ ? first : std::min(first_word_, first);
    end_word_ = std::max(end_word_, end);
  }
  return words_.get();
}

std::vector<Int64> stretches_in(const ByteMask& mask, Int64 stretch_bytes) {
  std::vector<Int64> numbers;
  for (Int64 at = mask.find(true, 0, mask.size()); at < mask.size();) {
    numbers.push_back(at / stretch_bytes);
    at = mask.find(true, (numbers.back() + 1) * stretch_bytes, mask.size());
  }
  return numbers;
}

void ByteMask::remove(Int64 begin, Int64 end) {
  for (Int64 index = std::max(begin / 64, first_word_); index < std::min(ceil_div(end, 64), end_word_); ++index)
    words_[index] &= ~bits_between(begin - 64 * index, end - 64 * index);
}

void ByteMask::add(Int64 begin, Int64 end) {
  if (begin >= end) return;
  use_words(begin / 64, ceil_div(end, 64));
  const Int64 first = begin / 64;
  const Int64 last = (end - 1) / 64;
  const std::uint64_t head = all_bits << (begin % 64);
  const std::uint64_t tail = all_bits >> (63 - (end - 1) % 64);
  if (first == last) {
    words_[first] |= head & tail;
    return;
  }
  words_[first] |= head;
  std::fill(&words_[first + 1], &words_[last], all_bits);
  words_[last] |= tail;
}

void ByteMask::add_differences(Int64 begin, ByteView a, ByteView b) {
  std::uint64_t* word = use_words(begin / 64, ceil_div(begin + std::ssize(a), 64)) + begin / 64;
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
  const auto [first, end] = other.used_words();
  if (first == end) return *this;
  std::uint64_t* words = use_words(first, end);
  for (Int64 w = first; w < end; ++w) words[w] |= other.words_[w];
  return *this;
}

ByteMask& ByteMask::operator&=(const ByteMask& other) {
  for (Int64 w = first_word_, end = end_word_; w < end; ++w) words_[w] &= other.word(w);
  return *this;
}

ByteMask& ByteMask::operator-=(const ByteMask& other) {
  const Int64 end = std::min(end_word_, other.end_word_);
  for (Int64 w = std::max(first_word_, other.first_word_); w < end; ++w) words_[w] &= ~other.words_[w];
  return *this;
}

ByteMask& ByteMask::operator&=(const StridedRuns& runs) {
  for (Int64 w = first_word_; w < end_word_; ++w) {
    if (words_[w] != 0) words_[w] &= runs.bits_at(64 * w);
  }
  return *this;
}

ByteMask& ByteMask::operator-=(const StridedRuns& runs) {
  for (Int64 w = first_word_; w < end_word_; ++w) {
    if (words_[w] != 0) words_[w] &= ~runs.bits_at(64 * w);
  }
  return *this;
}

ByteMask ByteMask::complement() const { return ByteMask(size_, StridedRuns::between(0, size_)) - *this; }

bool ByteMask::lies_within(const StridedRuns& runs) const {
  for (Int64 w = first_word_; w < end_word_; ++w) {
    if (words_[w] != 0 && (words_[w] & ~runs.bits_at(64 * w)) != 0) return false;
  }
  return true;
}

Int64 ByteMask::count() const {
  Int64 total = 0;
  for (Int64 w = first_word_; w < end_word_; ++w) {
    if (words_[w] != 0) total += words_[w] == all_bits ? 64 : std::popcount(words_[w]);
  }
  return total;
}

Int64 ByteMask::find(bool member, Int64 begin, Int64 end) const {
  if (!words_) return member ? end : begin;
  const Int64 last = member ? std::min(end, 64 * end_word_) : end;
  if (member) begin = std::max(begin, 64 * first_word_);
  while (begin < last) {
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

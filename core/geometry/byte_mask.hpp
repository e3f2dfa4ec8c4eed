// Sets of an allocation's bytes. Positions count from the start of its front guard.
#pragma once

#include <cstdint>
#include <functional>

#include "core/geometry/layout.hpp"
#include "core/support/zeroed_array.hpp"

namespace bufscope {

/// The bits from `begin` up to `end`, either of which may lie outside the word.
[[nodiscard]] constexpr std::uint64_t bits_between(Int64 begin, Int64 end) {
  const auto below = [](Int64 bit) {
    return bit <= 0 ? 0 : bit >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << bit) - 1;
  };
  return below(end) & ~below(begin);
}

/// `count` runs of `run_bytes` each, which start `stride_bytes` apart.
struct StridedRuns {
  Int64 first = 0;
  Int64 run_bytes = 0;
  Int64 stride_bytes = 1;
  Int64 count = 0;
  Int64 group = 0;  ///< Of each so many runs, the last `left_out` are none. That is for a volume's slices.
  Int64 left_out = 0;
  bool operator==(const StridedRuns&) const = default;

  [[nodiscard]] bool has_run(Int64 run) const { return left_out == 0 || run % group < group - left_out; }
  [[nodiscard]] Int64 total_bytes() const {
    return run_bytes * (left_out == 0 ? count : count / group * (group - left_out));
  }

  [[nodiscard]] static StridedRuns between(Int64 begin, Int64 end) { return {begin, end - begin, 1, 1}; }

  /// Whether one of the runs holds all positions from `begin` up to `end`.
  [[nodiscard]] bool has_in_one_run(Int64 begin, Int64 end) const {
    if (count == 0 || begin < first) return false;
    const Int64 run = count == 1 ? 0 : (begin - first) / stride_bytes;
    return run < count && end <= first + run * stride_bytes + run_bytes && has_run(run);
  }

  /// Which of the 64 positions from `position` on they hold.
  [[nodiscard]] std::uint64_t bits_at(Int64 position) const {
    if (count == 0) return 0;
    if (count == 1 || run_bytes >= stride_bytes)
      return bits_between(first - position, first - position + (count - 1) * stride_bytes + run_bytes);
    std::uint64_t bits = 0;
    Int64 run = std::max<Int64>(position - first, 0) / stride_bytes;
    for (Int64 start = first - position + run * stride_bytes; run < count && start < 64; start += stride_bytes) {
      if (has_run(run)) bits |= bits_between(start, start + run_bytes);
      ++run;
    }
    return bits;
  }
};

[[nodiscard]] inline std::uint64_t bits_in_any(const std::vector<StridedRuns>& all, Int64 position) {
  std::uint64_t bits = 0;
  for (const StridedRuns& runs : all) bits |= runs.bits_at(position);
  return bits;
}

/// The positions of a layout's elements. Rows without padding are one run.
[[nodiscard]] StridedRuns runs_of(const Footprint& footprint, const Layout& layout);
/// The positions between the guards.
[[nodiscard]] inline StridedRuns runs_of(const Footprint& footprint) {
  return StridedRuns::between(footprint.front_bytes, footprint.front_bytes + footprint.size_bytes);
}

/// A set of positions in [0, size), with one bit for each. Position i is bit i % 8 of byte i / 8. Its time and memory
/// follow the stretch that has been used, not its size. Masks that are combined have the same size.
class ByteMask {
 public:
  ByteMask() = default;
  explicit ByteMask(Int64 size) : size_(size) {}
  /// Runs that pass the size are cut off there.
  ByteMask(Int64 size, const StridedRuns& runs);
  ByteMask(const ByteMask& other) : size_(other.size_) { *this |= other; }
  ByteMask(ByteMask&& other) noexcept { swap(other); }
  ByteMask& operator=(ByteMask other) noexcept {
    swap(other);
    return *this;
  }
  ~ByteMask() = default;

  [[nodiscard]] static ByteMask elements_of(const Footprint& footprint, const Layout& layout) {
    return {footprint.total_bytes(), runs_of(footprint, layout)};
  }

  void add(Int64 begin, Int64 end);
  void remove(Int64 begin, Int64 end);
  /// Adds `begin` + i wherever a[i] differs from b[i]. `begin` is a multiple of 64.
  void add_differences(Int64 begin, ByteView a, ByteView b);

  /// Positions 64 × `index` and up, lowest bit first.
  [[nodiscard]] std::uint64_t word(Int64 index) const { return words_ ? words_[index] : 0; }
  void add_word(Int64 index, std::uint64_t bits) {
    if (bits != 0) use_words(index, index + 1)[index] |= bits;
  }
  /// All of the words, after noting that those from `first` up to `end` are written through the result.
  std::uint64_t* use_words(Int64 first, Int64 end);
  /// No word before the first or from the second on has a bit set.
  [[nodiscard]] std::pair<Int64, Int64> used_words() const { return {first_word_, end_word_}; }

  ByteMask& operator|=(const ByteMask& other);
  ByteMask& operator&=(const ByteMask& other);
  ByteMask& operator-=(const ByteMask& other);
  ByteMask& operator&=(const StridedRuns& runs);
  ByteMask& operator-=(const StridedRuns& runs);
  friend ByteMask operator&(ByteMask a, const auto& b) { return std::move(a &= b); }
  friend ByteMask operator-(ByteMask a, const auto& b) { return std::move(a -= b); }
  [[nodiscard]] ByteMask complement() const;

  [[nodiscard]] Int64 size() const { return size_; }
  [[nodiscard]] Int64 count() const;
  [[nodiscard]] bool empty() const { return find(true, 0, size_) == size_; }
  [[nodiscard]] bool lies_within(const StridedRuns& runs) const;
  /// The first position in [begin, end) that is in the set, or that is not; `end` if there is none.
  [[nodiscard]] Int64 find(bool member, Int64 begin, Int64 end) const;
  /// Visits each stretch of members within [begin, end), in order.
  void for_each_run(Int64 begin, Int64 end, const std::function<void(Int64 begin, Int64 end)>& visit) const;
  /// The packed bits of a mask that is not empty.
  [[nodiscard]] ByteView bits() const {
    return std::as_bytes(std::span(words_.get(), ceil_div(size_, 64))).first(ceil_div(size_, 8));
  }

 private:
  void swap(ByteMask& other) noexcept;

  Int64 size_ = 0;
  ZeroedArray<std::uint64_t> words_;
  Int64 first_word_ = 0;
  Int64 end_word_ = 0;
};

/// The numbers of the stretches of that many positions that have a member.
[[nodiscard]] std::vector<Int64> stretches_in(const ByteMask& mask, Int64 stretch_bytes);

[[nodiscard]] ByteMask elements_of_all(const Footprint& footprint, const std::vector<Layout>& layouts);

}  // namespace bufscope

#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "core/geometry/layout.hpp"

namespace bufscope {

/// A set of positions in [0, size), one bit for each byte of a footprint. Position i is bit i % 8 of byte i / 8.
/// It takes no memory until something is added. Masks that are combined have the same size.
class ByteMask {
 public:
  ByteMask() = default;
  explicit ByteMask(Int64 size) : size_(size) {}

  [[nodiscard]] static ByteMask elements_of(const Footprint& footprint, const Layout& layout);

  void add(Int64 begin, Int64 end);
  /// Adds `begin` + i wherever a[i] differs from b[i]. `begin` is a multiple of 64.
  void add_differences(Int64 begin, ByteView a, ByteView b);
  /// Positions 64 × `index` and up, lowest bit first.
  [[nodiscard]] std::uint64_t word(Int64 index) const { return words_.empty() ? 0 : words_[index]; }
  void add_word(Int64 index, std::uint64_t bits) {
    if (bits == 0) return;
    if (words_.empty()) allocate();
    words_[index] |= bits;
  }

  ByteMask& operator|=(const ByteMask& other);
  ByteMask& operator&=(const ByteMask& other);
  ByteMask& operator-=(const ByteMask& other);
  friend ByteMask operator&(ByteMask a, const ByteMask& b) { return std::move(a &= b); }
  friend ByteMask operator-(ByteMask a, const ByteMask& b) { return std::move(a -= b); }
  [[nodiscard]] ByteMask complement() const;

  [[nodiscard]] Int64 size() const { return size_; }
  [[nodiscard]] Int64 count() const;
  [[nodiscard]] bool empty() const { return find(true, 0, size_) == size_; }
  /// The first position in [begin, end) that is in the set, or that is not; `end` if there is none.
  [[nodiscard]] Int64 find(bool member, Int64 begin, Int64 end) const;
  /// Visits each stretch of members within [begin, end), in order.
  void for_each_run(Int64 begin, Int64 end, const std::function<void(Int64 begin, Int64 end)>& visit) const;

  /// The packed bits of a mask that is not empty.
  [[nodiscard]] ByteView bits() const { return std::as_bytes(std::span(words_)).first(ceil_div(size_, 8)); }

 private:
  void allocate() { words_.resize(ceil_div(size_, 64)); }

  Int64 size_ = 0;
  std::vector<std::uint64_t> words_;
};

}  // namespace bufscope

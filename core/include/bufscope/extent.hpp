// Positions in, and sizes of, N-dimensional index spaces. Host and device.
// Components run from most to least significant: in two dimensions [0] is the row and [1] the column.
#ifndef BUFSCOPE_EXTENT_HPP
#define BUFSCOPE_EXTENT_HPP

#include <bufscope/portable.hpp>

// NOLINTBEGIN(bugprone-macro-parentheses): the macros take types and operators
namespace bufscope {
namespace detail {

inline constexpr Int64 int64_max = 0x7FFF'FFFF'FFFF'FFFF;

/// The storage and the component-wise arithmetic that Index and Extent have in common.
template <class Self, int N>
class Components {
  static_assert(N > 0, "the rank must be at least 1");

 public:
  using value_type = Int64;
  static constexpr int rank = N;

  /// All components are zero.
  constexpr Components() = default;

  /// One number for each dimension, most significant first.
  template <class... Rest>
  BUFSCOPE_HOST_DEVICE constexpr explicit Components(Int64 first, Rest... rest)
      : values_{first, static_cast<Int64>(rest)...} {
    static_assert(1 + sizeof...(Rest) == N, "give one component for each dimension");
  }

  BUFSCOPE_HOST_DEVICE constexpr Int64& operator[](int dimension) { return values_[dimension]; }
  BUFSCOPE_HOST_DEVICE constexpr Int64 operator[](int dimension) const { return values_[dimension]; }

#define BUFSCOPE_WITH_NUMBER(op)                                                                                 \
  BUFSCOPE_HOST_DEVICE constexpr Self& operator op##=(Int64 number) {                                            \
    for (Int64 & value : values_) value op## = number;                                                           \
    return static_cast<Self&>(*this);                                                                            \
  }                                                                                                              \
  BUFSCOPE_HOST_DEVICE friend constexpr Self operator op(Self left, Int64 number) { return left op## = number; } \
  BUFSCOPE_HOST_DEVICE friend constexpr Self operator op(Int64 number, Self right) {                             \
    for (int i = 0; i < N; ++i) right[i] = number op right[i];                                                   \
    return right;                                                                                                \
  }
  BUFSCOPE_WITH_NUMBER(+)
  BUFSCOPE_WITH_NUMBER(-)
  BUFSCOPE_WITH_NUMBER(*)
  BUFSCOPE_WITH_NUMBER(/)
  BUFSCOPE_WITH_NUMBER(%)
#undef BUFSCOPE_WITH_NUMBER

  BUFSCOPE_HOST_DEVICE constexpr Self& operator++() { return *this += 1; }
  BUFSCOPE_HOST_DEVICE constexpr Self& operator--() { return *this -= 1; }
  BUFSCOPE_HOST_DEVICE constexpr Self operator++(int) { return ++*this - 1; }
  BUFSCOPE_HOST_DEVICE constexpr Self operator--(int) { return --*this + 1; }

  BUFSCOPE_HOST_DEVICE friend constexpr bool operator==(const Self& left, const Self& right) {
    for (int i = 0; i < N; ++i) {
      if (left[i] != right[i]) return false;
    }
    return true;
  }
  BUFSCOPE_HOST_DEVICE friend constexpr bool operator!=(const Self& left, const Self& right) {
    return !(left == right);
  }

 private:
  Int64 values_[static_cast<Size>(N)]{};
};

}  // namespace detail

/// A position: `Index<2>(y, x)`. Arithmetic with a number applies to every component.
template <int N>
class Index : public detail::Components<Index<N>, N> {
 public:
  using detail::Components<Index, N>::Components;
};

template <int N>
class TiledExtent;

/// A size: `Extent<2>(rows, columns)`. Arithmetic with a number applies to every component.
template <int N>
class Extent : public detail::Components<Extent<N>, N> {
 public:
  using detail::Components<Extent, N>::Components;

  /// How many indices it contains: 0 if any component is 0 or less. A product past 2⁶³ − 1 is an error.
  [[nodiscard]] BUFSCOPE_HOST_DEVICE constexpr Int64 size() const {
    for (int i = 0; i < N; ++i) {
      if ((*this)[i] <= 0) return 0;
    }
    Int64 product = 1;
    for (int i = 0; i < N; ++i) {
      if (product > detail::int64_max / (*this)[i]) detail::overflow("the extent's size does not fit in 64 bits");
      product *= (*this)[i];
    }
    return product;
  }

  /// Whether 0 ≤ index < extent in every dimension.
  [[nodiscard]] BUFSCOPE_HOST_DEVICE constexpr bool contains(const Index<N>& index) const {
    for (int i = 0; i < N; ++i) {
      if (index[i] < 0 || index[i] >= (*this)[i]) return false;
    }
    return true;
  }

  /// This extent cut into tiles of the given size, whose components must be positive.
  [[nodiscard]] BUFSCOPE_HOST_DEVICE constexpr TiledExtent<N> tile(const Extent& tile_extent) const {
    return TiledExtent<N>(*this, tile_extent);
  }
  template <class... Rest>
  [[nodiscard]] BUFSCOPE_HOST_DEVICE constexpr TiledExtent<N> tile(Int64 first, Rest... rest) const {
    return tile(Extent(first, rest...));
  }
};

/// An extent with a tile size, such as a picture with the thread blocks that cover it.
template <int N>
class TiledExtent : public Extent<N> {
 public:
  BUFSCOPE_HOST_DEVICE constexpr TiledExtent(const Extent<N>& extent, const Extent<N>& tile_extent)
      : Extent<N>(extent), tile_(tile_extent) {}

  [[nodiscard]] BUFSCOPE_HOST_DEVICE constexpr Extent<N> tile_extent() const { return tile_; }

  /// How many tiles cover the extent in each dimension, ragged ones included.
  [[nodiscard]] BUFSCOPE_HOST_DEVICE constexpr Extent<N> tiles() const {
    Extent<N> count;
    for (int i = 0; i < N; ++i) count[i] = (*this)[i] / tile_[i] + ((*this)[i] % tile_[i] > 0 ? 1 : 0);
    return count;
  }

  /// Rounded up to whole tiles. A component past 2⁶³ − 1 is an error.
  [[nodiscard]] BUFSCOPE_HOST_DEVICE constexpr TiledExtent pad() const {
    Extent<N> padded = tiles();
    for (int i = 0; i < N; ++i) {
      if (padded[i] > detail::int64_max / tile_[i]) detail::overflow("the padded extent does not fit in 64 bits");
      padded[i] *= tile_[i];
    }
    return TiledExtent(padded, tile_);
  }

  /// Rounded down to whole tiles.
  [[nodiscard]] BUFSCOPE_HOST_DEVICE constexpr TiledExtent truncate() const {
    TiledExtent whole = *this;
    for (int i = 0; i < N; ++i) whole[i] -= whole[i] % tile_[i];
    return whole;
  }

 private:
  Extent<N> tile_;
};

// An index moves another index, or grows an extent, component by component.
#define BUFSCOPE_WITH_INDEX(Type, op)                                                            \
  template <int N>                                                                               \
  BUFSCOPE_HOST_DEVICE constexpr Type<N>& operator op##=(Type<N>& left, const Index<N>& right) { \
    for (int i = 0; i < N; ++i) left[i] op## = right[i];                                         \
    return left;                                                                                 \
  }                                                                                              \
  template <int N>                                                                               \
  BUFSCOPE_HOST_DEVICE constexpr Type<N> operator op(Type<N> left, const Index<N>& right) {      \
    return left op## = right;                                                                    \
  }
BUFSCOPE_WITH_INDEX(Index, +)
BUFSCOPE_WITH_INDEX(Index, -)
BUFSCOPE_WITH_INDEX(Extent, +)
BUFSCOPE_WITH_INDEX(Extent, -)
#undef BUFSCOPE_WITH_INDEX

}  // namespace bufscope
// NOLINTEND(bugprone-macro-parentheses)

#endif

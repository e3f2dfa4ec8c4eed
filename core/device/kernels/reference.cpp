#include "core/device/kernels/reference.hpp"

#include <algorithm>
#include <cmath>

#include "core/geometry/scalar_value.hpp"

namespace bufscope {
namespace {

using Wide = __int128_t;

Number get(const HostBuffer& buffer, Int64 y, Int64 x, int channel) {
  return read_scalar(buffer.layout.type.scalar, buffer.at(y, x, channel));
}

/// Arithmetic in the type that a kernel computes in: Wide for integers, which wrap when stored, or float or double.
template <class T>
struct Reference {
  const HostBuffer& src;
  const HostBuffer& dst;

  [[nodiscard]] T in(Int64 y, Int64 x, int channel) const { return static_cast<T>(get(src, y, x, channel)); }

  void put(Int64 y, Int64 x, int channel, T value) const {
    const Scalar out = dst.layout.type.scalar;
    if (!is_integer(out)) return write_rounded(out, static_cast<double>(value), dst.at(y, x, channel));
    const auto wrapped = static_cast<std::uint64_t>(static_cast<Wide>(value));
    std::memcpy(dst.at(y, x, channel), &wrapped, size_bytes(out));
  }

  [[nodiscard]] T mean(Int64 y, Int64 x, int channel) const {
    T sum = 0;
    for (const Int64 row : {y - 1, y, y + 1}) {
      for (const Int64 column : {x - 1, x, x + 1}) {
        sum += in(std::clamp<Int64>(row, 0, src.layout.height() - 1),
                  std::clamp<Int64>(column, 0, src.layout.width() - 1), channel);
      }
    }
    if constexpr (std::is_same_v<T, Wide>) return (sum + (sum < 0 ? -4 : 4)) / 9;
    return sum / 9;
  }

  [[nodiscard]] T axpy(T a, T x, T y) const {
    if constexpr (std::is_same_v<T, Wide>) {
      return a * x + y;
    } else {
      return std::fma(a, x, y);
    }
  }

  [[nodiscard]] T top() const {
    const Scalar scalar = src.layout.type.scalar;
    const int bits = 8 * size_bytes(scalar) - (kind_of(scalar) == ScalarKind::signed_integer ? 1 : 0);
    return is_integer(scalar) ? static_cast<T>((Wide{1} << bits) - 1) : 1;
  }

  void element(const std::string& kernel, Int64 y, Int64 x, int c, T value) const {
    if (kernel == "fill") put(y, x, c, value);
    if (kernel == "copy") put(y, x, c, in(y, x, c));
    if (kernel == "axpy") put(y, x, c, axpy(value, in(y, x, c), static_cast<T>(get(dst, y, x, c))));
    if (kernel == "threshold") put(y, x, c, in(y, x, c) > value ? top() : 0);
    if (kernel == "transpose") put(x, y, c, in(y, x, c));
    if (kernel == "blur") put(y, x, c, mean(y, x, c));
  }

  void run(const std::string& kernel, Number value, const HostPredicate& is_on) const {
    for (int c = 0; c < src.layout.type.channels; ++c) {
      std::vector<T> sums(std::max(src.layout.width(), src.layout.height()));
      for (Int64 y = 0; y < src.layout.height(); ++y) {
        for (Int64 x = 0; x < src.layout.width(); ++x) {
          if (!is_on(y, x)) continue;
          element(kernel, y, x, c, static_cast<T>(value));
          if (!kernel.ends_with("_sum")) continue;
          const Int64 i = kernel == "row_sum" ? y : x;
          put(i / dst.layout.width(), i % dst.layout.width(), c, sums[i] += in(y, x, c));
        }
      }
    }
  }
};

}  // namespace

void run_reference(const std::string& kernel, const HostBuffer& src, const HostBuffer& dst, Number value,
                   const HostPredicate& is_on) {
  if (is_integer(src.layout.type.scalar)) return Reference<Wide>{src, dst}.run(kernel, value, is_on);
  if (dst.layout.type.scalar == Scalar::f64) return Reference<double>{src, dst}.run(kernel, value, is_on);
  Reference<float>{src, dst}.run(kernel, value, is_on);
}

}  // namespace bufscope

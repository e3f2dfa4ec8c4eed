#include "core/geometry/scalar_value.hpp"

#define IMATH_HALF_NO_LOOKUP_TABLE
#include <Imath/half.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>

#include "core/support/error.hpp"

namespace bufscope {
namespace {

static_assert(std::endian::native == std::endian::little);

struct Half {
  std::uint16_t bits;
};
struct BFloat16 {
  std::uint16_t bits;
};

float value_of(Half half) { return imath_half_to_float(half.bits); }
float value_of(BFloat16 number) { return std::bit_cast<float>(std::uint32_t{number.bits} << 16U); }
template <class T>
T value_of(T plain) {
  return plain;
}

BFloat16 to_bfloat16(float value) {
  if (std::isnan(value)) return {0x7FC0};
  const auto bits = std::bit_cast<std::uint32_t>(value);
  return {static_cast<std::uint16_t>((bits + 0x7FFFU + ((bits >> 16U) & 1U)) >> 16U)};
}

/// Calls `visit` with a value of the type that stores `scalar`.
template <class Visit>
auto with_storage(Scalar scalar, Visit visit) {
  switch (scalar) {  // NOLINTBEGIN(bugprone-branch-clone): each branch has its own type
    case Scalar::u8: return visit(std::uint8_t{});
    case Scalar::i8: return visit(std::int8_t{});
    case Scalar::u16: return visit(std::uint16_t{});
    case Scalar::i16: return visit(std::int16_t{});
    case Scalar::u32: return visit(std::uint32_t{});
    case Scalar::i32: return visit(std::int32_t{});
    case Scalar::u64: return visit(std::uint64_t{});
    case Scalar::i64: return visit(std::int64_t{});
    case Scalar::f16: return visit(Half{});
    case Scalar::bf16: return visit(BFloat16{});
    case Scalar::f32: return visit(float{});
    case Scalar::f64: break;
  }  // NOLINTEND(bugprone-branch-clone)
  return visit(double{});
}

}  // namespace

Number read_scalar(Scalar scalar, const std::byte* from) {
  return with_storage(scalar, [&]<class T>(T) { return static_cast<Number>(value_of(load<T>(from))); });
}

void read_as_floats(Scalar scalar, const std::byte* from, Int64 step_bytes, std::span<float> into) {
  with_storage(scalar, [&]<class T>(T) {
    for (float& result : into) {
      auto value = value_of(load<T>(from));
      if constexpr (std::is_same_v<T, double>) {
        constexpr double most = std::numeric_limits<float>::max();
        if (std::isfinite(value)) value = std::clamp(value, -most, most);
      }
      result = static_cast<float>(value);
      from += step_bytes;
    }
  });
}

void write_rounded(Scalar scalar, double value, std::byte* to) {
  const auto single = static_cast<float>(value);
  if (scalar == Scalar::f32) return store(to, single);
  if (scalar == Scalar::f16) return store(to, imath_float_to_half(single));
  if (scalar == Scalar::bf16) return store(to, to_bfloat16(single));
  store(to, value);
}

void write_scalar(Scalar scalar, Number value, std::byte* to) {
  with_storage(scalar, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      using Limits = std::numeric_limits<T>;
      if (!(value >= Number{Limits::min()} && value <= Number{Limits::max()}) || value != std::floor(value)) {
        refuse("{} does not fit {}, which holds whole numbers from {} to {}", format_number(value), name_of(scalar),
               +Limits::min(), +Limits::max());
      }
      store(to, static_cast<T>(value));
    } else {
      write_rounded(scalar, static_cast<double>(value), to);
      if (std::isfinite(value) && std::isinf(value_of(load<T>(to)))) {
        const char* most = scalar == Scalar::f16 ? "65504" : "about 3.4e38";
        refuse("{} does not fit {}, whose limit is {}", format_number(value), name_of(scalar), most);
      }
    }
  });
}

void write_nearest(Scalar scalar, Number value, std::byte* to) {
  if (!is_integer(scalar)) return write_rounded(scalar, static_cast<double>(value), to);
  const bool has_sign = kind_of(scalar) == ScalarKind::signed_integer;
  const Number end = std::ldexp(Number{1}, 8 * size_bytes(scalar) - (has_sign ? 1 : 0));
  write_scalar(scalar, std::isnan(value) ? 0 : std::clamp(std::round(value), has_sign ? -end : 0, end - 1), to);
}

Bytes encode_scalar(Scalar scalar, Number value) {
  Bytes bytes(size_bytes(scalar));
  write_scalar(scalar, value, bytes.data());
  return bytes;
}

std::string format_scalar(Scalar scalar, const std::byte* from, Radix radix, int digits) {
  if (radix != Radix::decimal) {
    const int size = size_bytes(scalar);
    std::uint64_t bits = 0;
    std::memcpy(&bits, from, size);
    return radix == Radix::hex ? fmt::format("{:0{}X}", bits, 2 * size) : fmt::format("{:0{}b}", bits, 8 * size);
  }
  return with_storage(scalar, [&]<class T>(T) -> std::string {
    const auto value = value_of(load<T>(from));
    if constexpr (!std::is_integral_v<T>) {
      if (std::isnan(value)) return "NaN";
      if (digits > 0) return fmt::format("{:.{}g}", value, digits);
    }
    return fmt::format("{}", +value);
  });
}

}  // namespace bufscope

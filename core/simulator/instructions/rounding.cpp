#include "core/simulator/instructions/rounding.hpp"

#include <algorithm>
#include <cfenv>
#include <cmath>

#include "core/simulator/instructions/lanewise.hpp"

namespace bufscope::sim {
namespace {

void run_rounded(const Op& op, Warp& warp, Lanes lanes) {
  std::fesetround(op.extra);
  op.inner(op, warp, lanes);
  std::fesetround(FE_TONEAREST);
}

struct Format {
  explicit Format(bool is_bf16) : fraction_bits(is_bf16 ? 7 : 10), bias(is_bf16 ? 127 : 15) {}
  [[nodiscard]] int infinity() const { return (2 * bias + 1) << fraction_bits; }
  int fraction_bits;
  int bias;
};

}  // namespace

double short_float_value(u16 bits, bool is_bf16) {
  const Format format(is_bf16);
  const int magnitude = bits & 0x7FFF;
  const int exponent = std::max(magnitude >> format.fraction_bits, 1);
  const double value = magnitude > format.infinity() ? NAN
                       : magnitude == format.infinity()
                           ? INFINITY
                           : std::ldexp(magnitude - ((exponent - 1) << format.fraction_bits),
                                        exponent - format.bias - format.fraction_bits);
  return bits >= 0x8000 ? -value : value;
}

u16 short_float_bits(double value, bool is_bf16, Rounding rounding) {
  if (std::isnan(value)) return 0x7FFF;
  const Format format(is_bf16);
  const int sign = std::signbit(value) ? 0x8000 : 0;
  if (std::isinf(value)) return static_cast<u16>(sign | format.infinity());
  const bool outward = rounding == (sign != 0 ? Rounding::down : Rounding::up);
  const int exponent = std::max(std::ilogb(value), 1 - format.bias);
  const double steps = std::ldexp(std::abs(value), format.fraction_bits - exponent);
  const double rounded = rounding == Rounding::nearest ? std::nearbyint(steps)
                         : outward                     ? std::ceil(steps)
                                                       : std::floor(steps);
  const int magnitude = ((exponent + format.bias - 1) << format.fraction_bits) + static_cast<int>(rounded);
  return static_cast<u16>(sign |
                          std::min(magnitude, format.infinity() - (rounding == Rounding::nearest || outward ? 0 : 1)));
}

Rounding take_rounding(Decoder& decoder) {
  return static_cast<Rounding>(std::max(decoder.take_any({"rn", "rz", "rm", "rp"}), 0));
}

Register apply_rounded(Decoder& decoder, Rounding rounding, const Lanewise& function,
                       std::span<const Register> sources) {
  const Register result = decoder.apply(function, sources);
  if (rounding == Rounding::nearest) return result;
  Op& op = decoder.last_op();
  op.inner = std::exchange(op.run, run_rounded);
  op.run_fast = run_rounded;
  op.extra = rounding == Rounding::toward_zero ? FE_TOWARDZERO : rounding == Rounding::down ? FE_DOWNWARD : FE_UPWARD;
  return result;
}

Register to_double(Decoder& decoder, Register value, Type type) {
  if (type == f64) return value;
  if (type == f32) return decoder.apply(lanewise<double, float>(Identity()), {value});
  return decoder.apply(
      lanewise<double, u16, bool>([](u16 bits, bool is_bf16) { return short_float_value(bits, is_bf16); }),
      {value, decoder.constant(type.kind == Type::Kind::bfloat16 ? 1 : 0)});
}

Register from_double(Decoder& decoder, Register value, Type type, Rounding rounding) {
  if (type == f64) return value;
  if (type == f32) return apply_rounded(decoder, rounding, lanewise<float, double>(Identity()), std::array{value});
  const auto narrow = [](double wide, bool is_bf16, u32 mode) {
    return short_float_bits(wide, is_bf16, static_cast<Rounding>(mode));
  };
  return decoder.apply(lanewise<u16, double, bool, u32>(narrow),
                       {value, decoder.constant(type.kind == Type::Kind::bfloat16 ? 1 : 0),
                        decoder.constant(static_cast<u64>(rounding))});
}

Register flushed(Decoder& decoder, Register value, Type type) {
  const u64 exponent = type == f64   ? 0x7FF0'0000'0000'0000
                       : type == f32 ? 0x7F80'0000
                                     : Format(type.kind == Type::Kind::bfloat16).infinity();
  const auto flush = []<class T>(T bits, T mask) {
    return (bits & mask) == 0 ? bits >> (bits_in<T> - 1) << (bits_in<T> - 1) : bits;
  };
  return decoder.apply(Bits::of<Same, Same, Same>(type, flush), {value, decoder.constant(exponent, type)});
}

Register saturated(Decoder& decoder, Register value, Type type) {
  return decoder.apply(Floats::of<Same, Same>(type, []<class T>(T a) { return a > 0 ? std::min<T>(a, 1) : 0; }),
                       {value});
}

Register half_of(Decoder& decoder, Register pair, int which) {
  return which == 0 ? pair
                    : decoder.apply(lanewise<u16, u32>([](u32 a) { return a >> 16; }).with(Flow::bitwise), {pair});
}

Register paired(Decoder& decoder, Register lower, Register upper) {
  return decoder.apply(lanewise<u32, u16, u16>([](u32 a, u32 b) { return a | b << 16; }).with(Flow::bitwise),
                       {lower, upper});
}

}  // namespace bufscope::sim

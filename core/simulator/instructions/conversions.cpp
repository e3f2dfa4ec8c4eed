#include <algorithm>
#include <cmath>
#include <limits>

#include "core/simulator/instructions/instructions.hpp"
#include "core/simulator/instructions/lanewise.hpp"
#include "core/simulator/instructions/rounding.hpp"

namespace bufscope::sim {
namespace {

template <class To, class From>
To clamped(From value) {
  using Limits = std::numeric_limits<To>;
  return std::cmp_less(value, Limits::min())      ? Limits::min()
         : std::cmp_greater(value, Limits::max()) ? Limits::max()
                                                  : static_cast<To>(value);
}

Register between_integers(Decoder& decoder, Register value, Type to, Type from, bool saturate) {
  return decoder.apply(AllIntegers::with(to,
                                         [&]<class To>(To) {
                                           return saturate ? AllIntegers::of<To, Same>(
                                                                 from, [](auto a) { return clamped<To>(a); })
                                                           : AllIntegers::of<To, Same>(from, Identity());
                                         }),
                       {value});
}

/// Digits that f64 has no room for are kept as one odd bit, so that rounding the result again is right.
template <class T>
double double_for_narrowing(T value) {
  const bool negative = std::cmp_less(value, 0);
  u64 magnitude =
      negative ? 0 - static_cast<u64>(value) : static_cast<u64>(value);  // NOLINT(bugprone-signed-char-misuse)
  if (magnitude >> 53 != 0 && magnitude % 2048 != 0) magnitude = (magnitude | 2048) / 2048 * 2048;
  return negative ? -static_cast<double>(magnitude) : static_cast<double>(magnitude);
}

Register integer_to_float(Decoder& decoder, Register value, Type to, Type from) {
  const Rounding rounding = take_rounding(decoder);
  if (to == f64) {
    // Through long double, which holds every integer, so that the one rounding is the processor's.
    const auto convert = [](auto a) { return static_cast<long double>(a); };
    value = apply_rounded(decoder, rounding, AllIntegers::of<double, Same>(from, convert), std::array{value});
  } else if (to == f32 && rounding == Rounding::nearest) {
    value = decoder.apply(AllIntegers::of<float, Same>(from, Identity()), {value});
  } else {
    value = from_double(
        decoder,
        decoder.apply(AllIntegers::of<double, Same>(from, [](auto a) { return double_for_narrowing(a); }), {value}), to,
        rounding);
  }
  decoder.take("ftz");
  return decoder.take("sat") ? saturated(decoder, value, to) : value;
}

/// Unchanged without .rni, .rzi, .rmi or .rpi.
Register made_whole(Decoder& decoder, Register value) {
  const auto by = [](auto function) { return lanewise<double, double>(function); };
  const std::array functions{by([](double a) { return std::nearbyint(a); }), by([](double a) { return std::trunc(a); }),
                             by([](double a) { return std::floor(a); }), by([](double a) { return std::ceil(a); })};
  const int which = decoder.take_any({"rni", "rzi", "rmi", "rpi"});
  return which < 0 ? value : decoder.apply(functions[which], {value});
}

Register double_to_integer(Decoder& decoder, Register value, Type to, Type from) {
  decoder.take("sat");  // It always does.
  const u64 for_nan = from == f64 || to.bits == 64 ? u64{1} << (to.bits - 1) : 0;
  return decoder.apply(AllIntegers::of<Same, double, Same>(to,
                                                           []<class T>(double a, T nan) {
                                                             using Limits = std::numeric_limits<T>;
                                                             if (std::isnan(a)) return nan;
                                                             return a <= static_cast<double>(Limits::min())
                                                                        ? Limits::min()
                                                                    : a >= static_cast<double>(Limits::max())
                                                                        ? Limits::max()
                                                                        : static_cast<T>(a);
                                                           }),
                       {made_whole(decoder, value), decoder.constant(for_nan, to)});
}

void convert_floats(Decoder& decoder, Type to, Type from) {
  const bool flush = decoder.take("ftz");
  const auto source = [&](int index) {
    const Register value = decoder.read(index, from);
    return to_double(decoder, flush && from == f32 ? flushed(decoder, value, from) : value, from);
  };
  if (to.is_integer()) return decoder.assign(0, to, double_to_integer(decoder, source(1), to, from));

  const Type element = element_of(to);
  const Rounding rounding = take_rounding(decoder);
  const bool saturate = decoder.take("sat");
  const bool relu = decoder.take("relu");
  const bool finite = to.is_short_float() && decoder.take("satfinite");
  const auto converted = [&](int index) {
    Register value = made_whole(decoder, source(index));
    if (saturate) value = saturated(decoder, value, f64);
    if (relu) value = decoder.apply(lanewise<double, double>([](double a) { return a <= 0 ? 0 : a; }), {value});
    if (finite) {
      const double most =
          to.kind == Type::Kind::bfloat16 ? short_float_value(0x7F7F, true) : short_float_value(0x7BFF, false);
      value = decoder.apply(
          lanewise<double, double, double>([](double a, double limit) { return std::clamp(a, -limit, limit); }),
          {value, decoder.constant(to_cell(most), f64)});
    }
    value = from_double(decoder, value, element, rounding);
    return flush && to == f32 ? flushed(decoder, value, to) : value;
  };
  const Register first = converted(1);
  decoder.assign(0, to, to.pair ? paired(decoder, converted(2), first) : first);
}

/// Rounds to 10 bits of fraction, with ties away from zero.
void convert_to_tf32(Decoder& decoder) {
  decoder.take_one({"rna"});
  if (decoder.take_type() != f32) throw Unsupported();
  decoder.compute(lanewise<u32, u32>(
      [](u32 a) { return (a & 0x7FFF'FFFF) > 0x7F80'0000 ? 0x7FFF'E000 : (a + 0x1000) & 0xFFFF'E000; }));
}

void convert(Decoder& decoder) {
  if (decoder.take("tf32")) return convert_to_tf32(decoder);
  const Type to = decoder.take_type();
  const Type from = decoder.take_type();
  if (from.pair || from == pred || to == pred || (to.pair && from != f32)) throw Unsupported();
  if (from.is_float()) return convert_floats(decoder, to, from);
  const Register value = decoder.read(1, from);
  decoder.assign(0, to,
                 to.is_float() ? integer_to_float(decoder, value, to, from)
                               : between_integers(decoder, value, to, from, decoder.take("sat")));
}

/// Also packs a vector into a wider register, or unpacks it.
void move(Decoder& decoder) {
  const Type type = decoder.take_type();
  const std::span<const Operand> destinations = decoder.elements(0);
  const std::span<const Operand> sources = decoder.elements(1);
  const std::size_t count = std::max(destinations.size(), sources.size());
  if (count == 1 && destinations.size() == sources.size())
    return decoder.assign(destinations[0], type, decoder.read(sources[0], type));
  if (std::min(destinations.size(), sources.size()) != 1 || (count != 2 && count != 4) ||
      type.bits < 8 * static_cast<int>(count))
    throw Unsupported();
  const Type part{Type::Kind::untyped, type.bits / static_cast<int>(count)};
  if (sources.size() == 1) {
    const Register whole = decoder.apply(Bits::of<u64, Same>(type, Identity()), {decoder.read(sources[0], type)});
    const Lanewise shifted =
        AllIntegers::of<Same, u64, u32>(part, [](u64 a, u32 shift) { return a >> shift; }).with(Flow::shifted);
    for (std::size_t i = 0; i < count; ++i)
      decoder.assign(destinations[i], part, decoder.apply(shifted, {whole, decoder.constant(i * part.bits)}));
    return;
  }
  Register whole = decoder.constant(0, b64);
  const Lanewise inserted = Family<u8, u16, u32>::of<u64, u64, Same, u32>(part, [](u64 a, u64 b, u32 shift) {
                              return a | b << shift;
                            }).with(Flow::merged);
  for (std::size_t i = 0; i < count; ++i)
    whole = decoder.apply(inserted, {whole, decoder.read(sources[i], part), decoder.constant(i * part.bits)});
  decoder.assign(destinations[0], type, whole);
}

}  // namespace

InstructionSet conversion_instructions() { return {{"cvt", convert}, {"mov", move}}; }

}  // namespace bufscope::sim

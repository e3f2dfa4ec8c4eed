#include <cmath>

#include "core/simulator/instructions/instructions.hpp"
#include "core/simulator/instructions/lanewise.hpp"
#include "core/simulator/instructions/rounding.hpp"

namespace bufscope::sim {
namespace {

template <class Function>
Lanewise unary(Type type, Function function) {
  return Floats::of<Same, Same>(type, function);
}
template <class Function>
Lanewise binary(Type type, Function function) {
  return Floats::of<Same, Same, Same>(type, function);
}

/// The product of two short floats is exact in f64. An inexact sum is made odd, so that rounding it again is right.
double fma_for_narrowing(double a, double b, double c) {
  const double product = a * b;
  const double sum = product + c;
  const double part = sum - product;
  const double error = (product - (sum - part)) + (c - part);
  if (!std::isfinite(sum) || error == 0 || (std::bit_cast<u64>(sum) & 1) != 0) return sum;
  return std::nextafter(sum, error * INFINITY);
}

/// A NaN gives way to a number, and −0 is less than +0.
template <bool largest, class T>
T extreme(T a, T b) {
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) ? b : a;
  return (a == b ? std::signbit(a) : a < b) == largest ? b : a;
}

template <bool largest>
Lanewise extreme_for(Decoder& decoder, Type type) {
  if (decoder.take("NaN"))
    return binary(type, [](auto a, auto b) { return std::isunordered(a, b) ? a + b : extreme<largest>(a, b); });
  return binary(type, [](auto a, auto b) { return extreme<largest>(a, b); });
}

/// The approximate instructions give the exact result, which is within their stated error.
Lanewise function_for(Decoder& decoder, Type type, bool narrowed) {
  const std::string& name = decoder.opcode();
  if (name == "add") return binary(type, std::plus());
  if (name == "sub") return binary(type, std::minus());
  if (name == "mul") return binary(type, std::multiplies());
  if (name == "div") return binary(type, std::divides());
  if (name == "fma" || name == "mad") {
    if (narrowed)
      return lanewise<double, double, double, double>(
          [](double a, double b, double c) { return fma_for_narrowing(a, b, c); });
    return Floats::of<Same, Same, Same, Same>(type, [](auto a, auto b, auto c) { return std::fma(a, b, c); });
  }
  if (name == "min") return extreme_for<false>(decoder, type);
  if (name == "max") return extreme_for<true>(decoder, type);
  if (name == "abs") return unary(type, [](auto a) { return std::abs(a); });
  if (name == "neg") return unary(type, std::negate());
  if (name == "copysign")
    return Bits::of<Same, Same, Same>(type, []<class T>(T sign, T a) {
      const T top = T{1} << (bits_in<T> - 1);
      return (sign & top) | (a & ~top);
    });
  if (name == "rcp") return unary(type, [](auto a) { return 1 / a; });
  if (name == "sqrt") return unary(type, [](auto a) { return std::sqrt(a); });
  if (name == "rsqrt") return unary(type, [](double a) { return 1 / std::sqrt(a); });
  if (name == "sin") return unary(type, [](double a) { return std::sin(a); });
  if (name == "cos") return unary(type, [](double a) { return std::cos(a); });
  if (name == "lg2") return unary(type, [](double a) { return std::log2(a); });
  if (name == "ex2") return unary(type, [](double a) { return std::exp2(a); });
  if (name == "tanh") return unary(type, [](double a) { return std::tanh(a); });
  throw Unsupported();
}

}  // namespace

void describe_float_arithmetic(Decoder& decoder, Type type) {
  const Rounding rounding = take_rounding(decoder);
  decoder.take_any({"approx", "full"});
  const bool flush = decoder.take("ftz");
  const bool saturate = decoder.take("sat");
  const bool narrowed = type.is_short_float();
  const bool relu = narrowed && decoder.take("relu");
  const Type element = element_of(type);
  const Type computed = narrowed ? f64 : type;
  const Lanewise function = function_for(decoder, computed, narrowed);

  std::vector<Register> results;
  for (int half = 0; half < (type.pair ? 2 : 1); ++half) {
    std::vector<Register> sources;
    for (int i = 1; i <= function.source_count; ++i) {
      Register source = half_of(decoder, decoder.read(i, type), half);
      if (flush) source = flushed(decoder, source, element);
      sources.push_back(narrowed ? to_double(decoder, source, element) : source);
    }
    Register result = apply_rounded(decoder, narrowed ? Rounding::nearest : rounding, function, sources);
    if (saturate) result = saturated(decoder, result, computed);
    if (relu) result = decoder.apply(lanewise<double, double>([](double a) { return a <= 0 ? 0 : a; }), {result});
    if (narrowed) result = from_double(decoder, result, element, rounding);
    results.push_back(flush ? flushed(decoder, result, element) : result);
  }
  decoder.assign(0, type, type.pair ? paired(decoder, results[0], results[1]) : results[0]);
}

}  // namespace bufscope::sim

#include <cmath>

#include "core/simulator/instructions/instructions.hpp"
#include "core/simulator/instructions/lanewise.hpp"
#include "core/simulator/instructions/rounding.hpp"

namespace bufscope::sim {
namespace {

using Numbers = Family<u16, u32, u64, s16, s32, s64, float, double>;

template <class Relation>
Lanewise relation(Type type) {
  return Numbers::of<bool, Same, Same>(type, Relation());
}
/// True unless the opposite relation holds, and so for NaNs.
template <class Opposite>
Lanewise unordered(Type type) {
  return Floats::of<bool, Same, Same>(type, [](auto a, auto b) { return !Opposite()(a, b); });
}

Lanewise take_relation(Decoder& decoder, Type type) {
  using Differ = decltype([](auto a, auto b) { return a < b || b < a; });
  using Ordered = decltype([](auto a, auto b) { return !std::isunordered(a, b); });
  using Unordered = decltype([](auto a, auto b) { return std::isunordered(a, b); });
  constexpr std::array makers{relation<std::equal_to<>>,
                              relation<Differ>,
                              relation<std::less<>>,
                              relation<std::less_equal<>>,
                              relation<std::greater<>>,
                              relation<std::greater_equal<>>,
                              unordered<Differ>,
                              unordered<std::equal_to<>>,
                              unordered<std::greater_equal<>>,
                              unordered<std::greater<>>,
                              unordered<std::less_equal<>>,
                              unordered<std::less<>>,
                              unordered<Unordered>,
                              unordered<Ordered>};
  if (const int index = type.is_integer() ? decoder.take_any({"lo", "ls", "hi", "hs"}) : -1; index >= 0)
    return makers[2 + index]({Type::Kind::untyped, type.bits});
  return makers[decoder.take_one(
      {"eq", "ne", "lt", "le", "gt", "ge", "equ", "neu", "ltu", "leu", "gtu", "geu", "num", "nan"})](type);
}

/// One predicate for each element, and then for `with_opposite` the opposite of a single one.
std::vector<Register> compare(Decoder& decoder, Type type, bool with_opposite) {
  const Type element = element_of(type);
  const Lanewise function = take_relation(decoder, type.is_short_float() ? f64 : type);
  const bool flush = type.is_float() && decoder.take("ftz");
  std::vector<Register> results;
  for (int half = 0; half < (type.pair ? 2 : 1); ++half) {
    const auto source = [&](int index) {
      Register value = half_of(decoder, decoder.read(index, type), half);
      if (flush) value = flushed(decoder, value, element);
      return type.is_short_float() ? to_double(decoder, value, element) : value;
    };
    results.push_back(decoder.apply(function, {source(1), source(2)}));
  }
  if (with_opposite && !type.pair)
    results.push_back(decoder.apply(lanewise<bool, bool>(std::logical_not()), {results[0]}));
  if (const int join = decoder.take_any({"and", "or", "xor"}); join >= 0) {
    const std::array joins{lanewise<bool, bool, bool>(std::bit_and()), lanewise<bool, bool, bool>(std::bit_or()),
                           lanewise<bool, bool, bool>(std::bit_xor())};
    for (Register& result : results) result = decoder.apply(joins[join], {result, decoder.read(3, pred)});
  }
  return results;
}

void set_predicate(Decoder& decoder) {
  const std::span<const Operand> destinations = decoder.elements(0);
  const std::vector<Register> results = compare(decoder, decoder.take_type(), destinations.size() > 1);
  if (results.size() != destinations.size()) throw Unsupported();
  for (std::size_t i = 0; i < results.size(); ++i) decoder.assign(destinations[i], pred, results[i]);
}

Lanewise choice(Type type) {
  return Bits::of<Same, Same, Same, bool>(type, [](auto a, auto b, bool first) { return first ? a : b; })
      .with(Flow::bitwise);
}

void set(Decoder& decoder) {
  const Type to = decoder.take_type();
  const Type element = element_of(to);
  const u64 truth = to == f32             ? 0x3F80'0000
                    : to.is_short_float() ? short_float_bits(1, element.kind == Type::Kind::bfloat16)
                                          : ~u64{0};
  std::vector<Register> results = compare(decoder, decoder.take_type(), false);
  if (to.bits > 32) throw Unsupported();
  for (Register& result : results)
    result = decoder.apply(choice(b32), {decoder.constant(truth), decoder.constant(0), result});
  decoder.assign(0, to, results.size() == 2 ? paired(decoder, results[0], results[1]) : results[0]);
}

void select(Decoder& decoder) {
  const Type type = decoder.take_type();
  Register first;
  if (decoder.opcode() == "selp") {
    first = decoder.read(3, pred);
  } else {
    const Type tested = decoder.take_type();
    Register value = decoder.read(3, tested);
    if (tested == f32 && decoder.take("ftz")) value = flushed(decoder, value, tested);
    first = decoder.apply(Family<s32, float>::of<bool, Same>(tested, [](auto a) { return a >= 0; }), {value});
  }
  decoder.assign(0, type, decoder.apply(choice(type), {decoder.read(1, type), decoder.read(2, type), first}));
}

void classify(Decoder& decoder) {
  const Type type = decoder.take_type();
  const auto test = [&](auto function) { return Floats::of<bool, Same>(type, function); };
  const std::array tests{test([](auto a) { return std::isfinite(a); }),
                         test([](auto a) { return std::isinf(a); }),
                         test([](auto a) { return !std::isnan(a); }),
                         test([](auto a) { return std::isnan(a); }),
                         test([](auto a) { return a == 0 || std::isnormal(a); }),
                         test([](auto a) { return std::fpclassify(a) == FP_SUBNORMAL; })};
  decoder.compute(tests[decoder.take_one({"finite", "infinite", "number", "notanumber", "normal", "subnormal"})]);
}

}  // namespace

InstructionSet comparison_instructions() {
  return {{"setp", set_predicate}, {"set", set}, {"selp", select}, {"slct", select}, {"testp", classify}};
}

}  // namespace bufscope::sim

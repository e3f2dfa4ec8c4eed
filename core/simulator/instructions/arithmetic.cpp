// Integer arithmetic, and the choice between that and floating-point arithmetic.
#include <algorithm>
#include <limits>

#include "core/simulator/instructions/instructions.hpp"
#include "core/simulator/instructions/lanewise.hpp"

namespace bufscope::sim {
namespace {

/// An integer that holds any product of two Ts.
template <class T>
using Twice = std::conditional_t<sizeof(T) == 8, std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>,
                                 std::conditional_t<sizeof(T) == 4, std::conditional_t<std::is_signed_v<T>, s64, u64>,
                                                    std::conditional_t<std::is_signed_v<T>, s32, u32>>>;

s32 clamped(s64 value) {
  return static_cast<s32>(std::clamp<s64>(value, std::numeric_limits<s32>::min(), std::numeric_limits<s32>::max()));
}

template <bool subtracts>
void sum(Decoder& decoder, Type type, Register a, Register b) {
  const auto exact = [](auto x, auto y) { return subtracts ? x - y : x + y; };
  using Exact = decltype(exact);
  const bool carries_in = decoder.opcode().ends_with('c');
  const bool carries_out = decoder.take("cc");
  Register result;
  if (type == type_of<s32> && decoder.take("sat")) {
    result = decoder.apply(lanewise<s32, s32, s32>([](s64 x, s64 y) { return clamped(Exact()(x, y)); }), {a, b});
  } else if (!carries_in && !carries_out) {
    result = decoder.apply(Bits::of<Same, Same, Same>(type, exact).with(Flow::upward), {a, b});
  } else {
    const auto with_carry = []<class T>(T x, T y, bool carry) { return Exact()(Twice<T>{x}, Twice<T>{y} + carry); };
    using WithCarry = decltype(with_carry);
    const auto overflows = []<class T>(T x, T y, bool carry) { return WithCarry()(x, y, carry) >> bits_in<T> != 0; };
    const Register carry = carries_in ? fixed::carry : decoder.constant(0);
    result = decoder.apply(Bits::of<Same, Same, Same, bool>(type, with_carry), {a, b, carry});
    if (carries_out)
      decoder.copy(fixed::carry, decoder.apply(Bits::of<bool, Same, Same, bool>(type, overflows), {a, b, carry}));
  }
  decoder.assign(0, type, result);
}

template <bool subtracts>
void add(Decoder& decoder, Type type) {
  const Register a = decoder.read(1, type);
  sum<subtracts>(decoder, type, a, decoder.read(2, type));
}

Lanewise product(Decoder& decoder, Type type) {
  const int part = decoder.take_one({"lo", "hi", "wide"});
  if (decoder.opcode().ends_with("24")) {
    const auto full = []<class T>(T a, T b) {
      return Twice<T>{static_cast<T>(to_cell(a) << 8) >> 8} * (static_cast<T>(to_cell(b) << 8) >> 8);
    };
    using Full = decltype(full);
    if (part == 2) throw Unsupported();
    if (part == 0) return Family<u32, s32>::of<Same, Same, Same>(type, full);
    return Family<u32, s32>::of<Same, Same, Same>(type, [](auto a, auto b) { return Full()(a, b) >> 16; });
  }
  if (part == 0)
    return Bits::of<Same, Same, Same>(type, [](auto a, auto b) { return to_cell(a) * to_cell(b); }).with(Flow::product);
  if (part == 1)
    return Integers::of<Same, Same, Same>(type, []<class T>(T a, T b) { return Twice<T>{a} * b >> bits_in<T>; });
  return Family<u16, u32, s16, s32>::with(
             type, []<class T>(T) { return lanewise<Twice<T>, T, T>([](Twice<T> a, Twice<T> b) { return a * b; }); })
      .with(Flow::product);
}

void multiply(Decoder& decoder, Type type) { decoder.compute(product(decoder, type)); }

void multiply_add(Decoder& decoder, Type type) {
  const Lanewise function = product(decoder, type);
  const Type sum_type{type.kind, function.result.bits};
  const Register partial = decoder.apply(function, decoder.sources_for(function));
  sum<false>(decoder, sum_type, partial, decoder.read(3, sum_type));
}

// PTX leaves division by zero to the machine. Here it gives all ones, and the remainder is the dividend.
void divide(Decoder& decoder, Type type) {
  decoder.compute(Integers::of<Same, Same, Same>(type, []<class T>(T a, T b) {
    if (b == 0) return ~Cell<T>{0};
    return std::is_signed_v<T> && b == static_cast<T>(-1) ? 0 - to_cell(a) : to_cell(static_cast<T>(a / b));
  }));
}

void remainder(Decoder& decoder, Type type) {
  decoder.compute(Integers::of<Same, Same, Same>(type, []<class T>(T a, T b) {
    if (b == 0) return a;
    return std::is_signed_v<T> && b == static_cast<T>(-1) ? T{0} : static_cast<T>(a % b);
  }));
}

void absolute(Decoder& decoder, Type type) {
  decoder.compute(
      Family<s16, s32, s64>::of<Same, Same>(type, [](auto a) { return a < 0 ? 0 - to_cell(a) : to_cell(a); }));
}
void negate(Decoder& decoder, Type type) {
  decoder.compute(Bits::of<Same, Same>(type, [](auto a) { return 0 - to_cell(a); }));
}
void least(Decoder& decoder, Type type) {
  decoder.compute(Integers::of<Same, Same, Same>(type, [](auto a, auto b) { return a < b ? a : b; }));
}
void largest(Decoder& decoder, Type type) {
  decoder.compute(Integers::of<Same, Same, Same>(type, [](auto a, auto b) { return a < b ? b : a; }));
}

void add_difference(Decoder& decoder, Type type) {
  decoder.compute(Integers::of<Same, Same, Same, Same>(type, [](auto a, auto b, auto c) {
    return to_cell(c) + (a < b ? to_cell(b) - to_cell(a) : to_cell(a) - to_cell(b));
  }));
}

template <class A, class B>
u32 dot(u32 a, u32 b, u32 sum) {
  for (u32 i = 0; i < 4 / sizeof(A); ++i)
    sum += to_cell(static_cast<A>(a >> (i * bits_in<A>))) * to_cell(static_cast<B>(b >> (i * 8)));
  return sum;
}

void dot_product(Decoder& decoder) {
  const bool of_halves = decoder.opcode() == "dp2a";
  const Type a_type{decoder.take_type().kind, of_halves ? 16 : 8};
  const Type b_type{decoder.take_type().kind, 8};
  const Lanewise function = Family<u8, s8, u16, s16>::with(a_type, [&]<class A>(A) {
    return Family<u8, s8>::with(b_type, []<class B>(B) {
      return lanewise<u32, u32, u32, u32>([](u32 a, u32 b, u32 c) { return dot<A, B>(a, b, c); });
    });
  });
  std::vector<Register> sources = decoder.sources_for(function);
  if (of_halves && decoder.take_one({"lo", "hi"}) == 1)
    sources[1] = decoder.apply(lanewise<u32, u32>([](u32 b) { return b >> 16; }), {sources[1]});
  decoder.assign(0, b32, decoder.apply(function, sources));
}

void no_integers(Decoder& /*decoder*/, Type /*type*/) { throw Unsupported(); }

template <void (*for_integers)(Decoder&, Type)>
void by_type(Decoder& decoder) {
  const Type type = decoder.take_type();
  if (type.is_float()) {
    describe_float_arithmetic(decoder, type);
  } else {
    for_integers(decoder, type);
  }
}

}  // namespace

InstructionSet arithmetic_instructions() {
  InstructionSet set{
      {"add", by_type<add<false>>},     {"addc", by_type<add<false>>},   {"sub", by_type<add<true>>},
      {"subc", by_type<add<true>>},     {"mul", by_type<multiply>},      {"mul24", by_type<multiply>},
      {"mad", by_type<multiply_add>},   {"madc", by_type<multiply_add>}, {"mad24", by_type<multiply_add>},
      {"div", by_type<divide>},         {"rem", by_type<remainder>},     {"abs", by_type<absolute>},
      {"neg", by_type<negate>},         {"min", by_type<least>},         {"max", by_type<largest>},
      {"sad", by_type<add_difference>}, {"dp4a", dot_product},           {"dp2a", dot_product}};
  for (const char* name : {"fma", "copysign", "rcp", "sqrt", "rsqrt", "sin", "cos", "lg2", "ex2", "tanh"})
    set[name] = by_type<no_integers>;
  return set;
}

}  // namespace bufscope::sim

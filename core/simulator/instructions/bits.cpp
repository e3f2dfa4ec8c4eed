#include <algorithm>

#include "core/simulator/instructions/instructions.hpp"
#include "core/simulator/instructions/lanewise.hpp"

namespace bufscope::sim {
namespace {

template <class T>
T low_bits(u32 count) {
  return count >= bits_in<T> ? ~T{0} : (T{1} << count) - 1;
}

template <class Function>
void logic(Decoder& decoder) {
  const Type type = decoder.take_type();
  decoder.compute(type == pred ? lanewise<bool, bool, bool>(Function()) : Bits::of<Same, Same, Same>(type, Function()));
}

void invert(Decoder& decoder) {
  const Type type = decoder.take_type();
  decoder.compute(type == pred ? lanewise<bool, bool>(std::logical_not()) : Bits::of<Same, Same>(type, std::bit_not()));
}

void is_zero(Decoder& decoder) { decoder.compute(Bits::of<Same, Same>(decoder.take_type(), std::logical_not())); }

void look_up(Decoder& decoder) {
  decoder.compute(Family<u32>::of<u32, u32, u32, u32, u32>(decoder.take_type(), [](u32 a, u32 b, u32 c, u32 table) {
                    u32 result = 0;
                    for (u32 row = 0; row < 8; ++row) {
                      if ((table >> row & 1) != 0)
                        result |= ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c);
                    }
                    return result;
                  }).with(Flow::bitwise));
}

void shift_left(Decoder& decoder) {
  decoder.compute(Bits::of<Same, Same, u32>(decoder.take_type(), []<class T>(T a, u32 count) {
                    return count < bits_in<T> ? to_cell(a) << count : 0;
                  }).with(Flow::shifted));
}

void shift_right(Decoder& decoder) {
  decoder.compute(Integers::of<Same, Same, u32>(decoder.take_type(), []<class T>(T a, u32 count) {
                    return count < bits_in<T> || std::is_signed_v<T> ? a >> std::min(count, bits_in<T> - 1) : 0;
                  }).with(Flow::shifted));
}

/// A count of bits under .clamp or .wrap.
Register bit_count(Decoder& decoder, int index, bool wraps) {
  const Register count = decoder.read(index, b32);
  return decoder.apply(wraps ? lanewise<u32, u32>([](u32 n) { return n & 31; })
                             : lanewise<u32, u32>([](u32 n) { return std::min(n, 32U); }),
                       {count});
}

void funnel_shift(Decoder& decoder) {
  const bool left = decoder.take_one({"l", "r"}) == 0;
  const Register count = bit_count(decoder, 3, decoder.take_one({"clamp", "wrap"}) == 1);
  decoder.take_one({"b32"});
  const Lanewise function =
      left ? lanewise<u32, u32, u32, u32>([](u64 low, u64 high, u32 n) { return (high << 32 | low) << n >> 32; })
           : lanewise<u32, u32, u32, u32>([](u64 low, u64 high, u32 n) { return (high << 32 | low) >> n; });
  decoder.assign(0, b32,
                 decoder.apply(function.with(Flow::merged), {decoder.read(1, b32), decoder.read(2, b32), count}));
}

void bit_mask(Decoder& decoder) {
  const bool wraps = decoder.take_one({"clamp", "wrap"}) == 1;
  decoder.take_one({"b32"});
  decoder.assign(
      0, b32,
      decoder.apply(lanewise<u32, u32, u32>([](u32 start, u32 count) { return low_bits<u64>(count) << start; }),
                    {bit_count(decoder, 1, wraps), bit_count(decoder, 2, wraps)}));
}

template <class T>
Cell<T> field_of(T a, u32 start, u32 count) {
  start &= 0xFF;
  count &= 0xFF;
  const Cell<T> kept = low_bits<Cell<T>>(start < bits_in<T> ? std::min(count, bits_in<T> - start) : 0);
  const bool negative =
      std::is_signed_v<T> && count > 0 && (to_cell(a) >> std::min(start + count - 1, bits_in<T> - 1) & 1) != 0;
  return (to_cell(a) >> (start % bits_in<T>)&kept) | (negative ? ~kept : 0);
}

void extract(Decoder& decoder) {
  decoder.compute(Words::of<Same, Same, u32, u32>(decoder.take_type(), [](auto a, u32 start, u32 count) {
                    return field_of(a, start, count);
                  }).with(Flow::shifted));
}

void extend(Decoder& decoder) {
  const Register count = bit_count(decoder, 2, decoder.take_one({"clamp", "wrap"}) == 1);
  const Type type = decoder.take_type();
  decoder.assign(
      0, type,
      decoder.apply(Family<u32, s32>::of<Same, Same, u32>(type, [](auto a, u32 n) { return field_of(a, 0, n); })
                        .with(Flow::shifted),
                    {decoder.read(1, type), count}));
}

void insert(Decoder& decoder) {
  const auto inserted = []<class T>(T field, T base, u32 start, u32 count) {
    start &= 0xFF;
    if (start >= bits_in<T>) return base;
    const T mask = low_bits<T>(count & 0xFF) << start;
    return (base & ~mask) | (field << start & mask);
  };
  decoder.compute(Family<u32, u64>::of<Same, Same, Same, u32, u32>(decoder.take_type(), inserted).with(Flow::merged));
}

void count_ones(Decoder& decoder) {
  decoder.compute(Bits::of<u32, Same>(decoder.take_type(), [](auto a) { return std::popcount(a); }));
}
void count_leading_zeros(Decoder& decoder) {
  decoder.compute(Bits::of<u32, Same>(decoder.take_type(), [](auto a) { return std::countl_zero(a); }));
}

void reverse(Decoder& decoder) {
  decoder.compute(Family<u32, u64>::of<Same, Same>(decoder.take_type(), []<class T>(T a) {
    T result = 0;
    for (u32 bit = 0; bit < bits_in<T>; ++bit) result = result << 1 | (a >> bit & 1);
    return result;
  }));
}

void find_top_bit(Decoder& decoder) {
  const Register as_shift = decoder.constant(decoder.take("shiftamt") ? 1 : 0);
  const Type type = decoder.take_type();
  const auto find = []<class T>(T a, bool shift) {
    const auto zeros = static_cast<u32>(std::countl_zero(std::cmp_less(a, 0) ? ~to_cell(a) : to_cell(a)));
    return zeros == bits_in<T> ? ~0U : shift ? zeros : bits_in<T> - 1 - zeros;
  };
  decoder.assign(0, b32, decoder.apply(Words::of<u32, Same, bool>(type, find), {decoder.read(1, type), as_shift}));
}

void find_nth_one(Decoder& decoder) {
  decoder.compute(Family<u32>::of<u32, u32, u32, s32>(decoder.take_type(), [](u32 mask, u32 base, s64 offset) {
    if (offset == 0) return base < 32 && (mask >> base & 1) != 0 ? base : ~0U;
    const u32 step = offset > 0 ? 1 : ~0U;
    for (s64 left = std::abs(offset); base < 32; base += step) {
      if ((mask >> base & 1) != 0 && --left == 0) return base;
    }
    return ~0U;
  }));
}

void permute(Decoder& decoder) {
  decoder.take_one({"b32"});
  Register selector = decoder.read(3, b32);
  // Each mode is four selectors, of which the operand's low bits choose one.
  constexpr std::array<u64, 6> modes{0x6543'5432'4321'3210, 0x0123'7012'6701'5670, 0x3333'2222'1111'0000,
                                     0x3333'3222'3211'3210, 0x3210'2210'1110'0000, 0x3232'1010'3232'1010};
  if (const int mode = decoder.take_any({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"}); mode >= 0)
    selector = decoder.apply(lanewise<u32, u64, u32>([](u64 four, u32 which) { return four >> (which % 4 * 16); }),
                             {decoder.constant(modes[mode], b64), selector});
  const auto pick = [](u64 a, u64 b, u32 nibbles) {
    u32 result = 0;
    for (u32 i = 0; i < 4; ++i, nibbles >>= 4) {
      const auto byte = static_cast<u32>((b << 32 | a) >> (nibbles % 8 * 8) & 0xFF);
      result |= ((nibbles & 8) == 0 ? byte : byte >= 0x80 ? 0xFF : 0) << (8 * i);
    }
    return result;
  };
  decoder.assign(0, b32,
                 decoder.apply(lanewise<u32, u32, u32, u32>(pick).with(Flow::merged),
                               {decoder.read(1, b32), decoder.read(2, b32), selector}));
}

}  // namespace

InstructionSet bit_instructions() {
  return {{"and", logic<std::bit_and<>>},
          {"or", logic<std::bit_or<>>},
          {"xor", logic<std::bit_xor<>>},
          {"not", invert},
          {"cnot", is_zero},
          {"lop3", look_up},
          {"shl", shift_left},
          {"shr", shift_right},
          {"shf", funnel_shift},
          {"bmsk", bit_mask},
          {"bfe", extract},
          {"szext", extend},
          {"bfi", insert},
          {"popc", count_ones},
          {"clz", count_leading_zeros},
          {"brev", reverse},
          {"bfind", find_top_bit},
          {"fns", find_nth_one},
          {"prmt", permute}};
}

}  // namespace bufscope::sim

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cmath>

#include "core/geometry/byte_mask.hpp"
#include "core/geometry/pitch.hpp"
#include "core/geometry/scalar_value.hpp"
#include "core/lab/runner/poison.hpp"
#include "tests/support/expect.hpp"

namespace bufscope::test {
namespace {

const Layout example{0, Extent<2>(750, 1000), {Scalar::f32, 1}, 4096};

TEST(ElementType, ReadsNames) {
  EXPECT_EQ(parse_element_type("u8x3").size_bytes(), 3);
  EXPECT_EQ(parse_element_type(" F32X12 "), (ElementType{Scalar::f32, 12}));
  for (const Scalar scalar : all_scalars) EXPECT_EQ(parse_element_type(name_of(scalar)).scalar, scalar);
  for (const char* bad : {"", "float", "u8x", "u8x0", "u8x2.5", "u8x513", "x3", "u8xnan"})
    EXPECT_THROW(static_cast<void>(parse_element_type(bad)), InputError) << bad;
}

TEST(Pitch, FollowsItsPolicy) {
  const auto pitch = [](const char* text) { return parse_pitch_policy(text).pitch_for(2160, 256); };
  EXPECT_EQ(pitch("tight"), 2160);
  EXPECT_EQ(pitch("ALIGN: 128"), 2176);
  EXPECT_EQ(pitch("align:7"), 2163);
  EXPECT_EQ(pitch("pad:1"), 2161);
  EXPECT_EQ(pitch("pad:0"), 2160);
  EXPECT_EQ(pitch("native"), 2304);
  EXPECT_EQ(pitch("0x1000"), 4096);
  for (const char* bad : {"", "0", "-8", "align:0", "pad:-1", "align", "4096.5", "1e30", "tight:4"})
    EXPECT_THROW(pitch(bad), InputError) << bad;
}

TEST(Layout, LocatesBytesOnBothSides) {
  EXPECT_EQ(example.offset_of(Index<2>(3, 1000)), 16288);
  EXPECT_EQ(example.padding_bytes(), 72000);
  EXPECT_EQ(example.locate(-1), (RowByte{-1, 4095}));
  EXPECT_EQ(example.locate(example.size_bytes()), (RowByte{750, 0}));
}

TEST(Layout, ViewsNestAndStayInside) {
  const Layout inner = example.view({Index<2>(4, 8), Extent<2>(50, 100)}).view({Index<2>(1, 2), Extent<2>(49, 98)});
  EXPECT_EQ(inner.offset_bytes, 5 * 4096 + 40);
  EXPECT_EQ(example.region_of(inner), (Region{Index<2>(5, 10), Extent<2>(49, 98)}));
  EXPECT_THAT(error_of([] {
                return example.view({Index<2>(0, 950), Extent<2>(1, 51)});
              }),
              says("width", "51", "950", "1000"));
  EXPECT_THAT(error_of([] { return example.view({Index<2>(750, 0), Extent<2>(1, 1)}); }), says("y", "750", "749"));
}

TEST(Layout, RefusesWhatWouldOverflow) {
  EXPECT_THAT(error_of([] {
                check_layout({0, Extent<2>(max_side, max_side), {Scalar::f64, 512}, max_side * 4096});
              }),
              says("size", "2147483647", "274877906944"));
}

TEST(Layout, GuardsCoverTwoRowsAndKeepTheAlignment) {
  EXPECT_EQ(guarded_footprint({0, Extent<2>(1, 3), {Scalar::u8, 1}, 3}, 128), (Footprint{4096, 3, 4096}));
  EXPECT_EQ(guarded_footprint({0, Extent<2>(2, 3), {Scalar::u8, 1}, 2161}, 256), (Footprint{4352, 4322, 4352}));
}

TEST(ScalarValue, KeepsEveryIntegerAndRefusesTheRest) {
  const auto again = [](Scalar scalar, const char* text) {
    return format_scalar(scalar, encode_scalar(scalar, parse_number(text).value()).data(), Radix::decimal);
  };
  EXPECT_EQ(again(Scalar::u64, "18446744073709551615"), "18446744073709551615");
  EXPECT_EQ(again(Scalar::i64, "-9223372036854775807"), "-9223372036854775807");
  EXPECT_EQ(again(Scalar::f32, "0.1"), "0.1");
  EXPECT_EQ(again(Scalar::bf16, "nan"), "NaN");
  EXPECT_THAT(error_of([&] { again(Scalar::u8, "256"); }), says("256", "u8", "255"));
  EXPECT_THAT(error_of([&] { again(Scalar::i32, "1.5"); }), says("1.5", "whole"));
  EXPECT_THAT(error_of([&] { again(Scalar::f16, "70000"); }), says("70000", "65504"));
}

TEST(ScalarValue, RoundsShortFloatsToNearestEven) {
  const auto bits = [](Scalar scalar, Number value) {
    return format_scalar(scalar, encode_scalar(scalar, value).data(), Radix::hex);
  };
  EXPECT_EQ(bits(Scalar::f16, 2049), "6800");
  EXPECT_EQ(bits(Scalar::f16, 2051), "6802");
  EXPECT_EQ(bits(Scalar::bf16, 257), "4380");
  EXPECT_EQ(bits(Scalar::bf16, 259), "4382");
  EXPECT_EQ(format_scalar(Scalar::i8, encode_scalar(Scalar::i8, -2).data(), Radix::binary), "11111110");
}

RC_GTEST_PROP(ByteMask, AgreesWithAPlainSet, ()) {
  const Int64 size = *rc::gen::inRange<Int64>(1, 400);
  Bytes a(size);
  Bytes b(size);
  for (const Int64 at : *rc::gen::container<std::vector<Int64>>(rc::gen::inRange<Int64>(0, size)))
    b[at] = std::byte{1} << (at % 8);
  const Int64 begin = *rc::gen::inRange<Int64>(0, size);
  const Int64 end = *rc::gen::inRange<Int64>(begin, size + 1);
  ByteMask differences(size);
  differences.add_differences(0, a, b);
  ByteMask range(size);
  range.add(begin, end);

  std::vector<Int64> expected;
  for (Int64 i = 0; i < size; ++i) {
    if (a[i] == b[i] && i >= begin && i < end) expected.push_back(i);
  }
  std::vector<Int64> got;
  (differences.complement() & range).for_each_run(0, size, [&](Int64 first, Int64 last) {
    while (first < last) got.push_back(first++);
  });
  RC_ASSERT(got == expected);
  RC_ASSERT((range - differences).count() == std::ssize(expected));
}

Bytes poison_of(const Layout& layout, Int64 buffer, Poison::Side side, Int64 offset, Int64 size) {
  Bytes bytes(size);
  Poison{layout, buffer, side}.fill(offset, bytes);
  return bytes;
}

RC_GTEST_PROP(Poison, DiffersInEveryByteAndDependsOnlyOnThePlace, ()) {
  const Layout layout{0, Extent<2>(4, 3), {*rc::gen::elementOf(all_scalars), 1}, *rc::gen::inRange<Int64>(24, 40)};
  const Bytes high = poison_of(layout, 1, Poison::Side::high, -100, 300);
  const Bytes low = poison_of(layout, 1, Poison::Side::low, -100, 300);
  const Bytes neighbour = poison_of(layout, 2, Poison::Side::high, -100, 300);
  for (std::size_t i = 0; i < high.size(); ++i) RC_ASSERT(high[i] != low[i] && high[i] != neighbour[i]);
  const Int64 first = *rc::gen::inRange<Int64>(0, 280);
  RC_ASSERT(std::ranges::equal(poison_of(layout, 1, Poison::Side::high, first - 100, 13),
                               std::span(high).subspan(first, 13)));
}

TEST(Poison, IsExtremeAsANumber) {
  for (const Scalar scalar : all_scalars) {
    const Layout layout{0, Extent<2>(9, 1), {scalar, 1}, 11};
    for (Int64 row = 0; row < 9; ++row) {
      const Number high = read_scalar(scalar, poison_of(layout, row, Poison::Side::high, row * 11, 8).data());
      const Number low = read_scalar(scalar, poison_of(layout, row, Poison::Side::low, row * 11, 8).data());
      EXPECT_TRUE(std::isfinite(high) && std::isfinite(low) && high >= 96) << name_of(scalar);
      EXPECT_LT(low, kind_of(scalar) == ScalarKind::unsigned_integer ? 32 : -96) << name_of(scalar);
    }
  }
}

}  // namespace
}  // namespace bufscope::test

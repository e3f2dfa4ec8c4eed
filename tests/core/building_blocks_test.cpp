#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <bufscope/dev_ptr.hpp>
#include <bufscope/extent.hpp>
#include <bufscope/glob_ptr.hpp>
#include <bufscope/predicate_bitmap.hpp>
#include <cstring>

#include "tests/support/expect.hpp"

namespace bufscope {
namespace {

TEST(Extent, RunsFromRowsToColumns) {
  constexpr Extent<2> extent(3, 5);
  static_assert(Extent<2>::rank == 2 && extent[0] == 3 && extent[1] == 5 && extent.size() == 15);
  EXPECT_TRUE(extent.contains(Index<2>(2, 4)));
  for (const Index<2> outside : {Index<2>(3, 0), Index<2>(0, 5), Index<2>(-1, 0), Index<2>(0, -1)})
    EXPECT_FALSE(extent.contains(outside));
}

TEST(Extent, SizeHas64BitsAndOverflowIsAnError) {
  EXPECT_EQ(Extent<2>(100'000, 100'000).size(), 10'000'000'000);
  EXPECT_EQ(Extent<2>(-2, -3).size(), 0);
  EXPECT_EQ(Extent<3>(Int64{1} << 62, Int64{1} << 62, 0).size(), 0);
  EXPECT_THROW(static_cast<void>(Extent<2>(Int64{1} << 32, Int64{1} << 31).size()), std::overflow_error);
  EXPECT_THROW(static_cast<void>(Extent<1>(INT64_MAX).tile(2).pad()), std::overflow_error);
}

TEST(Extent, ComputesComponentByComponent) {
  Extent<2> extent(10, 21);
  EXPECT_EQ(extent + Index<2>(1, 2), Extent<2>(11, 23));
  EXPECT_EQ(extent - Index<2>(1, 2), Extent<2>(9, 19));
  EXPECT_EQ((extent + 2) * 3 / 4 % 7 - 1, Extent<2>(1, 2));
  EXPECT_EQ(30 - extent, Extent<2>(20, 9));
  EXPECT_EQ(extent++, Extent<2>(10, 21));
  EXPECT_EQ(++extent, Extent<2>(12, 23));
  EXPECT_EQ(extent--, Extent<2>(12, 23));
  EXPECT_EQ(--extent, Extent<2>(10, 21));
  EXPECT_EQ(((((extent += 2) *= 3) /= 4) %= 7) -= 1, Extent<2>(1, 2));
  EXPECT_NE(extent, Extent<2>(1, 3));
  EXPECT_EQ(Index<3>(1, 2, 3) + Index<3>(1, 1, 1), Index<3>(2, 3, 4));
}

TEST(Extent, TilesPadAndTruncate) {
  const TiledExtent<2> tiled = Extent<2>(750, 1024).tile(8, 32);
  EXPECT_EQ(tiled.pad(), Extent<2>(752, 1024));
  EXPECT_EQ(tiled.truncate(), Extent<2>(744, 1024));
  EXPECT_EQ(tiled.tiles(), Extent<2>(94, 32));
  EXPECT_EQ(tiled.pad().tile_extent(), Extent<2>(8, 32));
}

template <class Pointer>
std::array<int, 2> last_two_ints(const Pointer& pointer) {
  static_assert(sizeof pointer == 24 && std::is_trivially_copyable_v<Pointer>);
  std::array<int, 2> ints{};
  std::memcpy(ints.data(), reinterpret_cast<const char*>(&pointer) + 16, sizeof ints);
  return ints;
}

TEST(Pointers, LieInMemoryAsTheirModelsDo) {
  EXPECT_THAT(last_two_ints(PtrStepSz<float>(3, 7, nullptr, 64)), testing::ElementsAre(7, 3));
  EXPECT_THAT(last_two_ints(GlobPtrSz<float>{{nullptr, 64}, 3, 7}), testing::ElementsAre(3, 7));
  static_assert(sizeof(DevPtr<char>) == 8 && sizeof(PtrSz<char>) == 16 && sizeof(PtrStep<char>) == 16 &&
                sizeof(GlobPtr<char>) == 16);
  static_assert(DevPtr<double>::elem_size == 8 && DevPtr<short>().elemSize() == 2);
}

TEST(Pointers, StepInBytes) {
  std::array<int, 12> memory{};
  PtrStep<int> rows(memory.data(), 16);
  GlobPtr<int> glob{memory.data(), 16};
  glob(2, 1) = 5;
  EXPECT_EQ(memory[9], 5);
  EXPECT_EQ(rows.ptr(2)[1], 5);
  EXPECT_EQ(static_cast<int*>(rows), memory.data());
  EXPECT_EQ((GlobPtr<const int>{&memory[8], 16}.row(-1)), &memory[4]);
  static_assert(std::is_same_v<decltype(std::as_const(glob)(0, 0)), const int&>);
  static_assert(std::is_same_v<decltype(std::as_const(rows).ptr()), const int*>);
}

TEST(Pointers, OffsetsPassFourGigabytes) {
  static char first = 0;
  const GlobPtr<char> glob{&first, 1 << 20};
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(glob.row(5000)) - reinterpret_cast<std::uintptr_t>(&first),
            std::uintptr_t{5000} << 20U);
}

TEST(PredicateVector, StartsAllTrueInItsPacking) {
  const PredicateVector<18> usual;
  EXPECT_EQ(usual.word(0), 0x0F0F0F0FU);
  EXPECT_EQ(usual.word(1), 0x00000003U);
  EXPECT_EQ((PredicateVector<7, 3, 5>().word(0)), 0x0020E0E0U);
  static_assert(sizeof(PredicateVector<32, 8>) == 4 && sizeof(PredicateVector<33, 8>) == 8);
}

TEST(PredicateVector, IsZeroIgnoresUnusedBits) {
  PredicateVector<5, 2, 3> vector(false);
  vector.word(0) = ~0x00081818U;
  EXPECT_TRUE(vector.is_zero());
  vector.set(4);
  EXPECT_FALSE(vector.is_zero());
  vector.clear();
  EXPECT_EQ(vector.word(0), 0U);
}

TEST(PredicateVector, Combines) {
  PredicateVector<40> a(false);
  PredicateVector<40> b(false);
  a.set(1);
  a.set(39);
  b.set(39);
  b.set(20);
  auto both = a;
  both &= b;
  a |= b;
  EXPECT_EQ(std::count(both.begin(), both.end(), true), 1);
  EXPECT_TRUE(both.at(39));
  EXPECT_EQ(std::count(a.begin(), a.end(), true), 3);
}

TEST(PredicateVector, IteratorsFollowTheStandardRules) {
  using Vector = PredicateVector<9, 2, 1>;
  static_assert(std::bidirectional_iterator<Vector::Iterator> && std::bidirectional_iterator<Vector::ConstIterator>);
  Vector vector(false);
  Vector::Iterator it(vector, 3);
  (it++).set();
  EXPECT_TRUE(vector[3]);
  EXPECT_FALSE(*it--);
  EXPECT_TRUE(*it);
  EXPECT_EQ(Vector::ConstIterator(it), Vector::ConstIterator(vector, 3));
  EXPECT_NE(++Vector::Iterator(it), it);
  AlwaysTrueIterator always;
  EXPECT_TRUE(*always++ && *--always);
}

RC_GTEST_PROP(PredicateBitmap, PutsEachPredicateWhereTheFormulaSays, ()) {
  const int per_byte = *rc::gen::inRange(1, 9);
  const int start = *rc::gen::inRange(0, 9 - per_byte);
  const Extent<2> extent(*rc::gen::inRange(1, 4), *rc::gen::inRange(1, 100));
  const Index<2> at(*rc::gen::inRange<Int64>(0, extent[0]), *rc::gen::inRange<Int64>(0, extent[1]));
  PredicateBitmap bitmap(extent, true, {per_byte, start});
  RC_ASSERT(bitmap.count() == extent.size());
  bitmap.clear();
  bitmap.set(at);
  RC_ASSERT(std::as_bytes(bitmap.row(at[0]))[at[1] / per_byte] == std::byte{1} << (at[1] % per_byte + start));
  RC_ASSERT(std::find(bitmap.begin(), bitmap.end(), true).index() == at[0] * extent[1] + at[1]);
  RC_ASSERT(bitmap.count() == 1);
}

TEST(PredicateBitmap, CombinesOnlyWithItsLike) {
  PredicateBitmap bitmap(Extent<2>(2, 33), false);
  EXPECT_TRUE(bitmap.is_zero());
  EXPECT_EQ((bitmap |= PredicateBitmap(Extent<2>(2, 33))).count(), 66);
  EXPECT_EQ((bitmap &= PredicateBitmap(Extent<2>(2, 33), false)).count(), 0);
  EXPECT_THROW(bitmap &= PredicateBitmap(Extent<2>(33, 2)), std::invalid_argument);
  EXPECT_THROW(PredicateBitmap(Extent<2>(1, 1), true, {5, 4}), std::invalid_argument);
}

}  // namespace
}  // namespace bufscope

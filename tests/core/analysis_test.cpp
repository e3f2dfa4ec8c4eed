#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <numeric>
#include <random>
#include <set>

#include "core/arrays/median.hpp"
#include "core/support/text.hpp"
#include "core/trace/warps.hpp"
#include "tests/support/expect.hpp"

namespace bufscope::test {
namespace {

TEST(Timing, IntervalTakesTheRanksOfTheBinomialTable) {
  for (const auto& [count, low, high] :
       {std::tuple(1, 1, 1), {6, 1, 6}, {9, 2, 8}, {30, 10, 21}, {100, 40, 61}, {2000, 956, 1045}}) {
    std::vector<double> ranks(count);
    std::iota(ranks.rbegin(), ranks.rend(), 1);
    const MedianInterval interval = median_interval(ranks);
    EXPECT_EQ(interval.median, (count + 1) / 2.0);
    EXPECT_EQ(interval.low, low) << count;
    EXPECT_EQ(interval.high, high) << count;
  }
}

TEST(Timing, IntervalHoldsTheMedianOfSkewedNoise) {
  std::mt19937 random(7);
  std::lognormal_distribution<double> noise(0, 1);
  int held = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<double> samples(30);
    for (double& sample : samples) sample = noise(random);
    const MedianInterval interval = median_interval(samples);
    held += interval.low <= 1 && 1 <= interval.high ? 1 : 0;
  }
  EXPECT_THAT(held, testing::AllOf(testing::Ge(1880), testing::Le(1960)));
  EXPECT_EQ(gb_per_s(6'000'000, 2), 3);
}

TEST(Warps, TheRaggedEdgeDivergesAndIdles) {
  EXPECT_EQ(count_warps(PredicateBitmap(Extent<2>(750, 1000)), Extent<2>(752, 1024), Extent<2>(8, 32)),
            (WarpShares{Int64{750} * 31, 750, 64}));
}

RC_GTEST_PROP(Warps, AgreeWithCountingLaneByLane, ()) {
  const Extent<2> lanes(*rc::gen::inRange(1, 9), *rc::gen::inRange(1, 70));
  PredicateBitmap bitmap(Extent<2>(*rc::gen::inRange(1, 20), *rc::gen::inRange(1, 150)), *rc::gen::arbitrary<bool>());
  for (const Int64 flipped :
       *rc::gen::container<std::vector<Int64>>(5, rc::gen::inRange<Int64>(0, bitmap.extent().size())))
    bitmap.set(flipped, !bitmap.at(flipped));

  std::map<std::array<Int64, 3>, std::set<bool>> warps;
  const Extent<2> covered = bitmap.extent().tile(lanes).pad();
  for (Int64 y = 0; y < covered[0]; ++y) {
    for (Int64 x = 0; x < covered[1]; ++x) {
      const bool on = bitmap.extent().contains(Index<2>(y, x)) && bitmap.at(Index<2>(y, x));
      warps[{y / lanes[0], x / lanes[1], (y % lanes[0] * lanes[1] + x % lanes[1]) / 32}].insert(on);
    }
  }
  WarpShares expected;
  for (const auto& warp : warps)
    ++(warp.second.size() == 2 ? expected.divergent : warp.second.contains(true) ? expected.full : expected.idle);
  RC_ASSERT(count_warps(bitmap, covered, lanes) == expected);
}

TEST(Text, NeverRoundsAShareToAllOrNothing) {
  EXPECT_EQ(format_share(1, 1'000'000), "<0.1%");
  EXPECT_EQ(format_share(999'999, 1'000'000), ">99.9%");
  EXPECT_EQ(format_share(96, 4096), "2.3%");
  EXPECT_EQ(format_size(3'072'000), "2.93 MiB");
  EXPECT_EQ(format_duration(0.41), "410 µs");
}

}  // namespace
}  // namespace bufscope::test

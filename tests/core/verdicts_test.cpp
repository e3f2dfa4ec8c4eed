#include "core/sweep/verdicts.hpp"

#include <gmock/gmock.h>

#include <random>

namespace bufscope::test {
namespace {

/// Times as a busy machine gives them: skewed, with outliers, and drifting by a factor of three.
class Noise {
 public:
  Noise(int seed, double spread) : random_(seed), jitter_(0, spread) {}

  /// One more round for each of `times`, whose true costs are `costs`.
  void add_round(std::vector<std::vector<double>>& times, const std::vector<double>& costs) {
    const double drift = 2 + std::sin(static_cast<double>(times.front().size()) / 9);
    for (std::size_t i = 0; i < costs.size(); ++i)
      times[i].push_back(costs[i] * drift * jitter_(random_) * (random_() % 12 == 0 ? 6 : 1));
  }

 private:
  std::mt19937 random_;
  std::lognormal_distribution<double> jitter_;
};

/// How many of 200 sweeps give `wanted` to any setting. Each looks after every round, and stops as soon as it does.
int sweeps_with(const std::vector<Verdict>& wanted, const std::vector<double>& costs, double spread,
                const Standard& standard) {
  int count = 0;
  for (int seed = 0; seed < 200; ++seed) {
    Noise noise(seed, spread);
    std::vector<std::vector<double>> times(costs.size());
    bool found = false;
    while (!found && times.front().size() < 100) {
      noise.add_round(times, costs);
      for (std::size_t i = 1; i < costs.size(); ++i)
        found = found || std::ranges::count(wanted, judge(times[i], times[0], standard).verdict) > 0;
    }
    count += found ? 1 : 0;
  }
  return count;
}

TEST(Verdicts, EqualSettingsSeldomDifferHoweverOftenTheyAreLookedAt) {
  EXPECT_LE(sweeps_with({Verdict::faster, Verdict::slower}, {1, 1}, 0.3, standard_for(2, 0)), 10);
}

TEST(Verdicts, AreCorrectedForTheNumberOfSettings) {
  const std::vector<double> equal(12, 1);
  EXPECT_LE(sweeps_with({Verdict::faster, Verdict::slower}, equal, 0.3, standard_for(12, 0)), 10);
  EXPECT_GT(sweeps_with({Verdict::faster, Verdict::slower}, equal, 0.3, standard_for(2, 0)), 10);
}

TEST(Verdicts, FindARealDifferenceThroughDrift) {
  EXPECT_GE(sweeps_with({Verdict::slower}, {1, 1.2}, 0.1, standard_for(2, 0.05)), 195);
  EXPECT_GE(sweeps_with({Verdict::faster}, {1.2, 1}, 0.1, standard_for(2, 0.05)), 195);
  EXPECT_EQ(sweeps_with({Verdict::faster, Verdict::same}, {1, 1.2}, 0.1, standard_for(2, 0.05)), 0);
}

TEST(Verdicts, ADifferenceBelowTheLeastIsNone) {
  EXPECT_EQ(sweeps_with({Verdict::faster, Verdict::slower}, {1, 1.02}, 0.005, standard_for(2, 0.05)), 0);
  EXPECT_EQ(sweeps_with({Verdict::same}, {1, 1.02}, 0.005, standard_for(2, 0.05)), 200);
}

TEST(Verdicts, TooFewRoundsAreUnclear) {
  const Standard standard = standard_for(4, 0.05);
  const std::size_t enough = rounds_for_a_verdict(standard);
  const auto verdict = [&](std::size_t rounds) {
    return judge(std::vector(rounds, 9.0), std::vector(rounds, 1.0), standard).verdict;
  };
  EXPECT_EQ(verdict(0), Verdict::unclear);
  EXPECT_EQ(verdict(enough - 1), Verdict::unclear);
  EXPECT_EQ(verdict(enough), Verdict::slower);
}

}  // namespace

}  // namespace bufscope::test

#include "core/sweep/verdicts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace bufscope {
namespace {

/// The logarithm of how much better a coin of unknown bias (Jeffreys' prior) explains `few` heads in `count` tosses
/// than a fair one. For a fair coin that ratio is a martingale, so it ever reaches 1 / risk with a chance of at most
/// the risk.
double evidence(std::size_t few, std::size_t count) {
  const auto log_gamma = [](double x) {
    int sign = 0;
    return ::lgamma_r(x, &sign);
  };
  const auto n = static_cast<double>(count);
  const auto k = static_cast<double>(few);
  return n * std::numbers::ln2 + log_gamma(k + 0.5) + log_gamma(n - k + 0.5) - log_gamma(n + 1) -
         std::log(std::numbers::pi);
}

Verdict verdict_of(double low, double median, double high, double least_difference) {
  const double most = 1 + least_difference;
  if (low > 1 && median > most) return Verdict::slower;
  if (high < 1 && median < 1 / most) return Verdict::faster;
  return low >= 1 / most && high <= most ? Verdict::same : Verdict::unclear;
}

}  // namespace

std::string_view name_of(Verdict verdict) {
  switch (verdict) {
    case Verdict::faster: return "faster";
    case Verdict::slower: return "slower";
    case Verdict::same: return "same";
    case Verdict::unclear: break;
  }
  return "unclear";
}

Standard standard_for(std::size_t settings, double least_difference) {
  const auto count = static_cast<double>(settings);
  return {0.05 / std::max(count * (count - 1) / 2, 1.0), least_difference};
}

std::size_t rounds_for_a_verdict(const Standard& standard) {
  std::size_t rounds = 1;
  while (evidence(0, rounds) < -std::log(standard.risk)) ++rounds;
  return rounds;
}

Judgement judge(const std::vector<double>& times, const std::vector<double>& others, const Standard& standard,
                double scale) {
  const std::size_t count = std::min(times.size(), others.size());
  if (count == 0) return {};
  std::vector<double> ratios(count);
  for (std::size_t i = 0; i < count; ++i) ratios[i] = times[i] / (scale * others[i]);
  std::ranges::sort(ratios);
  const double median = std::sqrt(ratios[(count - 1) / 2] * ratios[count / 2]);
  std::size_t rejected = 0;
  while (2 * rejected < count && evidence(rejected, count) >= -std::log(standard.risk)) ++rejected;
  if (rejected == 0) return {Verdict::unclear, median};
  return {verdict_of(ratios[rejected - 1], median, ratios[count - rejected], standard.least_difference), median};
}

Judgement judge_exact(double cost, double other, double least_difference) {
  const double ratio = cost == other ? 1 : std::max(cost, 1e-300) / std::max(other, 1e-300);
  return {verdict_of(ratio, ratio, ratio, least_difference), ratio};
}

}  // namespace bufscope

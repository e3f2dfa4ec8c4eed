#include "core/arrays/median.hpp"

#include <algorithm>
#include <cmath>

namespace bufscope {

MedianInterval median_interval(std::vector<double> samples) {
  std::ranges::sort(samples);
  const std::size_t n = samples.size();
  // The number of samples below the true median is binomial with p = ½. Drop from each end while the chance that
  // the median lies among the dropped stays within 2.5%.
  std::size_t dropped = 0;
  double log_chance = -static_cast<double>(n) * std::log(2.0);
  for (double tail = std::exp(log_chance); dropped < n / 2; ++dropped) {
    log_chance += std::log(static_cast<double>(n - dropped) / static_cast<double>(dropped + 1));
    tail += std::exp(log_chance);
    if (tail > 0.025) break;
  }
  return {(samples[(n - 1) / 2] + samples[n / 2]) / 2, samples[dropped], samples[n - 1 - dropped]};
}

double gb_per_s(Int64 bytes, double milliseconds) {
  return milliseconds > 0 ? static_cast<double>(bytes) / milliseconds / 1e6 : 0;
}

}  // namespace bufscope

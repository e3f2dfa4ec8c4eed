// Medians of timing samples, with their confidence intervals.
#pragma once

#include <bufscope/portable.hpp>
#include <vector>

namespace bufscope {

/// The fewest samples whose range holds the true median with 95% confidence.
inline constexpr int min_samples_for_interval = 6;

struct MedianInterval {
  double median = 0;
  double low = 0;
  double high = 0;
};

/// The median, between two of the samples that hold the true one with at least 95% confidence, whatever their
/// distribution. With too few samples for that the interval is their range. `samples` is not empty.
[[nodiscard]] MedianInterval median_interval(std::vector<double> samples);

/// In 10⁹ bytes a second; 0 for a time of 0.
[[nodiscard]] double gb_per_s(Int64 bytes, double milliseconds);

}  // namespace bufscope

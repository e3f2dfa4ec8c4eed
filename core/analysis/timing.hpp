#pragma once

#include <string>
#include <vector>

#include "core/recording/event.hpp"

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

/// "412 µs · 14.6 GB/s · 95% interval 400 µs to 430 µs · 30 samples", for a launch that has samples.
[[nodiscard]] std::string describe_time(const Launch& launch);
/// "compile 210 ms · upload 1.20 ms · download 600 µs · bitmap 90.0 µs"
[[nodiscard]] std::string describe_overheads(const Launch& launch);

}  // namespace bufscope

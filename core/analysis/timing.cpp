#include "core/analysis/timing.hpp"

#include <algorithm>
#include <cmath>

#include "core/support/text.hpp"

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

std::string describe_time(const Launch& launch) {
  const MedianInterval time = median_interval(launch.samples_ms);
  const double speed = gb_per_s(launch.moved_bytes, time.median);
  return fmt::format("{} · {:.{}f} GB/s · 95% interval {} to {} · {}", format_duration(time.median), speed,
                     speed < 10 ? 2 : 1, format_duration(time.low), format_duration(time.high),
                     counted(std::ssize(launch.samples_ms), "sample"));
}

std::string describe_overheads(const Launch& launch) {
  std::string text = fmt::format("compile {} · upload {} · download {}", format_duration(launch.compile_ms),
                                 format_duration(launch.upload_ms), format_duration(launch.download_ms));
  if (launch.bitmap_ms > 0) text += " · bitmap " + format_duration(launch.bitmap_ms);
  return text;
}

}  // namespace bufscope

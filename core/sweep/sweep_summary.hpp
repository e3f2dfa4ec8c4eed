// A sweep's verdicts and its recommendation.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/arrays/median.hpp"
#include "core/recording/sweep.hpp"
#include "core/sweep/verdicts.hpp"

namespace bufscope {

// What a sweep's measurements say: each setting's verdict, what to use, and the sentence that sums it up.

struct PointSummary {
  std::optional<MedianInterval> time_ms;
  Judgement against_first;  ///< The first of its group that has a figure.
  bool recommended = false;
};

/// Settings that are compared with each other. With two axes, each width, density or device makes a group of its own.
struct SweepGroup {
  std::vector<std::size_t> points;
  std::optional<std::size_t> recommended;
  std::string sentence;
};

struct SweepSummary {
  std::vector<PointSummary> points;
  std::vector<SweepGroup> groups;
  bool decided = true;  ///< No verdict that matters is unclear, and each time's interval is tight.
  std::string sentence;

  /// Nothing where several groups each have their own.
  [[nodiscard]] std::optional<std::size_t> recommended() const {
    return groups.size() == 1 ? groups.front().recommended : std::nullopt;
  }
};

[[nodiscard]] SweepSummary summarise(const Sweep& sweep);
[[nodiscard]] Standard standard_of(const Sweep& sweep);

/// As it can be given again: "4160", or with two axes "pitch=4160 block=32x8".
[[nodiscard]] std::string setting_of(const Sweep& sweep, std::size_t point);
/// As a person would read it: "4160 B", "align:128 (4224 B), block 32x8".
[[nodiscard]] std::string describe_setting(const Sweep& sweep, std::size_t point);
/// One value with its unit or its key: "4160 B", "block 32x8".
[[nodiscard]] std::string describe_value(const SweepAxis& axis, std::size_t index);
/// "14×", "1.25×"
[[nodiscard]] std::string format_factor(double factor);

}  // namespace bufscope

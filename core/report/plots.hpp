// The plots of the HTML report.
#pragma once

#include <string>
#include <vector>

#include "core/recording/recording.hpp"

namespace bufscope {

struct Bar {
  std::string name;
  double value = 0;
  std::string figure;  ///< The value in words.
  double low = 0;      ///< This and `high` are its interval, if they differ.
  double high = 0;
};

/// An inline SVG drawing, with a row for each bar.
[[nodiscard]] std::string bar_plot(const std::vector<Bar>& bars);
/// A lane for each of the first buffers and views, from its making to its end, with its count of references. Empty if
/// there is none.
[[nodiscard]] std::string lifetimes_plot(const Recording& recording);
/// Each time in order, with their median and its interval.
[[nodiscard]] std::string samples_plot(const std::vector<double>& samples_ms);

}  // namespace bufscope

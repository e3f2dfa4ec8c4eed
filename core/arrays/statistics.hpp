// Counts, extremes and histograms of a buffer's elements.
#pragma once

#include <optional>
#include <stop_token>

#include "core/arrays/array_file.hpp"
#include "core/geometry/layout.hpp"
#include "core/support/text.hpp"

namespace bufscope {

inline constexpr int statistics_bins = 64;

/// Counts are of scalars. The extremes, the mean and the histogram are of the finite ones.
struct Statistics {
  Int64 count = 0;
  Int64 not_a_number = 0;
  Int64 infinite = 0;
  Number least = 0;
  Number greatest = 0;
  Number mean = 0;
  std::array<Int64, statistics_bins> histogram{};  ///< Equal bins from the least to the greatest.

  [[nodiscard]] Int64 finite() const { return count - not_a_number - infinite; }
};

/// Of one channel, or without one of all. `region` lies within the array. Throws Cancelled.
[[nodiscard]] Statistics statistics_of(ArrayFile& array, const Region& region, std::optional<int> channel = {},
                                       const std::stop_token& stop = {});

/// Pairs of label and figure.
[[nodiscard]] std::vector<std::pair<std::string, std::string>> statistics_lines(const Statistics& statistics,
                                                                                Scalar scalar);

/// The next element of `region` after `after` that has the value, going round to the start. NaN finds NaN, and infinity
/// finds both. Throws Cancelled, or InputError for a value that the type cannot hold.
[[nodiscard]] std::optional<Index<2>> find_value(ArrayFile& array, const Region& region, std::optional<int> channel,
                                                 Number value, std::optional<Index<2>> after,
                                                 const std::stop_token& stop = {});

}  // namespace bufscope

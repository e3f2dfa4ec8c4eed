// The distribution of the values on show.
#pragma once

#include <algorithm>

#include "core/picture/cells.hpp"

namespace bufscope {

struct ValueRange {
  double low = 0;
  double high = 1;

  /// Of the 256 that span it.
  [[nodiscard]] double shades_per_unit() const { return 256 / std::max(high - low, 1e-300); }
  bool operator==(const ValueRange&) const = default;
};

/// The finite, initialised values of a source that are in no finding, in equal bins over their range. Those of 10²⁹ and
/// more count only if half of all are so large.
struct Histogram {
  ValueRange range;  ///< Never empty: a constant gets a range that starts at it.
  std::vector<Int64> bins;
  bool sampled = false;  ///< Whether the bins count only evenly spaced stretches of a large source.
};

/// `elements` is the part of the source that has values, and `pyramid` is the source's own.
[[nodiscard]] Histogram make_histogram(const CellSource& source, const Region& elements, const Pyramid& pyramid,
                                       const std::stop_token& stop = {});

}  // namespace bufscope

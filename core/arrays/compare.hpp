// Comparing two arrays element by element, whatever their pitches.
#pragma once

#include <functional>
#include <optional>
#include <stop_token>

#include "core/arrays/array_file.hpp"

namespace bufscope {

/// A value passes if it is within `absolute` + `relative` × |reference| of its reference. NaN equals NaN.
struct Tolerance {
  double absolute = 0;
  double relative = 0;

  bool operator==(const Tolerance&) const = default;
};

struct Differences {
  Int64 compared = 0;  ///< This and `count` are in elements.
  Int64 count = 0;
  double largest_error = 0;  ///< Also of values that pass. Infinite where only one side is NaN.
  std::optional<Index<2>> first;
  std::string first_values;  ///< "3, not 4"
  Int64 slice_height = 0;    ///< If a volume was compared.
};

/// Throws InputError unless they have one extent and one number of channels. Their scalars may differ.
void check_comparable(std::string_view name, const ArrayShape& shape, std::string_view reference_name,
                      const ArrayShape& reference);

/// For comparable arrays. Calls `differs` for each element that fails, in order. Throws Cancelled.
[[nodiscard]] Differences compare_arrays(ArrayFile& actual, ArrayFile& reference, Tolerance tolerance,
                                         const std::function<void(Index<2>)>& differs,
                                         const std::stop_token& stop = {});

/// "12 of 7500 elements differ; largest error 0.5; first at x 3, y 0: 3, not 4"
[[nodiscard]] std::string describe(const Differences& differences);

}  // namespace bufscope

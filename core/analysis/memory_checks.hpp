// From the bytes that a launch wrote to findings.
#pragma once

#include <string>
#include <vector>

#include "core/geometry/byte_mask.hpp"
#include "core/recording/finding.hpp"

namespace bufscope {

/// What one launch did to one allocation. The masks cover its footprint.
struct LaunchEffects {
  std::string name;
  Footprint footprint;
  Layout layout;
  std::vector<Layout> passed;  ///< The allocation itself, or its views, as the kernel got them.
  std::vector<Layout> must_write;
  ByteMask written;
  ByteMask changed_with_poison;  ///< Bytes that ended up different under the two poisons.
  bool keeps_padding = false;    ///< The bytes between the rows are a captured program's, so they may be data.
};

struct MarkedFinding {
  Finding finding;  ///< Without the step and the ids.
  ByteMask bytes;
};

/// Names the likely cause of stray and missing writes, or nothing.
using CauseFinder = std::function<std::string(const LaunchEffects&)>;

/// "dst: 8 B written into row padding, in 2 rows, first at row 0, byte 40". Without `rows`, those are left out.
[[nodiscard]] std::string describe_bytes(const std::string& name, Int64 count, std::string_view what,
                                         std::optional<Int64> rows, RowByte first);
[[nodiscard]] Int64 rows_touched(const ByteMask& bytes, const LaunchEffects& effects);

/// A write into kept padding is only a warning, since the layout that makes it padding is a guess.
void soften_for_kept_padding(const LaunchEffects& effects, Finding& finding);

/// At most one finding of each kind.
[[nodiscard]] std::vector<MarkedFinding> check_memory(const LaunchEffects& effects, const CauseFinder& find_cause = {});

/// Only that one of them.
[[nodiscard]] std::optional<MarkedFinding> check_unwritten(const LaunchEffects& effects, const CauseFinder& find_cause);
/// An index-overflow, without the step and the ids, if `passed` reaches past 2³¹ bytes into `allocation`.
[[nodiscard]] std::optional<Finding> check_offsets(const std::string& name, const Layout& allocation,
                                                   const Layout& passed);

[[nodiscard]] ByteMask elements_of_all(const Footprint& footprint, const std::vector<Layout>& layouts);

}  // namespace bufscope

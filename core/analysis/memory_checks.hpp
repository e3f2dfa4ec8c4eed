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
  Extent<2> threads;             ///< The whole launch along y and x, for hints. Empty for a kernel that needs none.
  Extent<2> block;
};

struct MarkedFinding {
  Finding finding;  ///< Without the step and the ids.
  ByteMask bytes;
};

/// At most one finding of each kind.
[[nodiscard]] std::vector<MarkedFinding> check_memory(const LaunchEffects& effects);

[[nodiscard]] ByteMask elements_of_all(const Footprint& footprint, const std::vector<Layout>& layouts);

}  // namespace bufscope

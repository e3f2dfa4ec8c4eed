// Which warps a launch has, and how a predicate divides them.
#pragma once

#include <bufscope/predicate_bitmap.hpp>
#include <stop_token>

#include "core/recording/rows.hpp"

namespace bufscope {

/// A warp is 32 consecutive threads of a block, x fastest. One that loops over a tile counts once for each turn.
/// Lanes past the edge of the extent are off.
struct WarpShares {
  Int64 full = 0;
  Int64 divergent = 0;
  Int64 idle = 0;

  bool operator==(const WarpShares&) const = default;
};

/// `bitmap` has the default packing; `covered`, `lanes` and `per_lane` are a Tiling's. Throws Cancelled.
[[nodiscard]] WarpShares count_warps(const PredicateBitmap& bitmap, Extent<2> covered, Extent<2> lanes,
                                     Int64 per_lane = 1, const std::stop_token& stop = {});

[[nodiscard]] Int64 count_on_within(const PredicateBitmap& bitmap, Extent<2> covered);

/// "The grid covers only 64 × 16 of 410 × 234.", or nothing when it covers all.
[[nodiscard]] std::string describe_short_grid(const Tiling& tiling);

/// "54% full · 12% divergent · 34% idle"
[[nodiscard]] std::string describe(const WarpShares& shares);

}  // namespace bufscope

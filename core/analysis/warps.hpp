#pragma once

#include <bufscope/predicate_bitmap.hpp>
#include <stop_token>

#include "core/recording/event.hpp"

namespace bufscope {

/// A warp is 32 consecutive threads of a block, x fastest. One that loops over a tile counts once for each turn.
/// Lanes past the edge of the extent are off.
struct WarpShares {
  Int64 full = 0;
  Int64 divergent = 0;
  Int64 idle = 0;

  bool operator==(const WarpShares&) const = default;
};

/// `bitmap` has the default packing; `tile` and `lanes` are a Launch's. Throws Cancelled.
[[nodiscard]] WarpShares count_warps(const PredicateBitmap& bitmap, Extent<2> tile, Extent<2> lanes,
                                     const std::stop_token& stop = {});

/// "54% full · 12% divergent · 34% idle"
[[nodiscard]] std::string describe(const WarpShares& shares);

}  // namespace bufscope

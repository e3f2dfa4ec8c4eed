#include "core/trace/warps.hpp"

#include "core/support/text.hpp"

namespace bufscope {
namespace {

/// How many of the up to 32 predicates from (y, x) on are true.
Int64 count_on(const PredicateBitmap& bitmap, Int64 y, Int64 x, Int64 count) {
  count = std::min(count, bitmap.extent()[1] - x);
  if (y >= bitmap.extent()[0] || count <= 0) return 0;
  const std::span<const PredicateWord> row = bitmap.row(y);
  std::uint64_t bits = row[x / 32];
  if (x % 32 + count > 32) bits |= std::uint64_t{row[x / 32 + 1]} << 32U;
  return std::popcount((bits >> (x % 32)) & ((std::uint64_t{1} << count) - 1));
}

void count_block(const PredicateBitmap& bitmap, Index<2> origin, Extent<2> lanes, Int64 per_warp, WarpShares& shares) {
  for (Int64 first = 0; first < lanes.size(); first += per_warp) {
    const Int64 end = std::min(first + per_warp, lanes.size());
    Int64 on = 0;
    for (Int64 at = first; at < end;) {
      const Int64 x = at % lanes[1];
      const Int64 count = std::min({end - at, lanes[1] - x, Int64{32}});
      on += count_on(bitmap, origin[0] + at / lanes[1], origin[1] + x, count);
      at += count;
    }
    ++(on == 0 ? shares.idle : on == end - first ? shares.full : shares.divergent);
  }
}

}  // namespace

WarpShares count_warps(const PredicateBitmap& bitmap, Extent<2> covered, Extent<2> lanes, Int64 per_lane,
                       const std::stop_token& stop) {
  WarpShares shares;
  for (Int64 y = 0; y < covered[0]; y += lanes[0]) {
    if (stop.stop_requested()) throw Cancelled();
    for (Int64 x = 0; x < covered[1]; x += lanes[1])
      count_block(bitmap, Index<2>(y, x), lanes, warp_lanes * per_lane, shares);
  }
  return shares;
}

Int64 count_on_within(const PredicateBitmap& bitmap, Extent<2> covered) {
  Int64 on = 0;
  for (Int64 y = 0; y < covered[0]; ++y) {
    for (Int64 x = 0; x < covered[1]; x += warp_lanes)
      on += count_on(bitmap, y, x, std::min<Int64>(warp_lanes, covered[1] - x));
  }
  return on;
}

std::string describe_short_grid(const Tiling& tiling) {
  const Extent<2> reached = Region{{}, tiling.extent}.intersected({{}, tiling.covered}).extent;
  if (reached == tiling.extent) return {};
  return fmt::format("The grid covers only {} of {}.", describe(reached), describe(tiling.extent));
}

std::string describe(const WarpShares& shares) {
  const Int64 all = shares.full + shares.divergent + shares.idle;
  return fmt::format("{} full · {} divergent · {} idle", format_share(shares.full, all),
                     format_share(shares.divergent, all), format_share(shares.idle, all));
}

}  // namespace bufscope

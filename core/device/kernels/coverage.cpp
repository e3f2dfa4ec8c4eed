#include "core/device/kernels/coverage.hpp"

#include <algorithm>
#include <bit>

#include "core/support/error.hpp"

namespace bufscope {
namespace {

constexpr Dim3 tile_block{32, 8, 1};
constexpr Int64 max_launch_threads = Int64{1} << 40;

void check_axes(const Builtin& builtin, const Dim3& sizes, const Dim3& limits, const DeviceInfo& device) {
  const int axes = builtin.sums() ? 1 : 2;
  for (int axis = 0; axis < 3; ++axis) {
    if (axis >= axes && sizes[axis] != 1) {
      refuse("{} runs along {}, so {} must be 1, not {}", builtin.name, axes == 1 ? "x only" : "x and y", "xyz"[axis],
             sizes[axis]);
    }
    check_axis_limit(axis, sizes, limits, device);
  }
}

Dim3 usual_block(const Builtin& builtin, const Variant& variant, Extent<2> threads, const DeviceInfo& device) {
  if (variant.tiled) return tile_block;
  // A CPU runs a block's threads one after another, so one row of them reads memory in order.
  if (variant.reach == Variant::Reach::word || variant.reach == Variant::Reach::square) {
    const Int64 most = std::min<Int64>(variant.reach == Variant::Reach::word ? 128 : 16, device.max_block_threads);
    return {std::min(most, static_cast<Int64>(std::bit_ceil(static_cast<std::uint64_t>(threads[1])))), 1, 1};
  }
  const Int64 x = std::min<Int64>(builtin.sums() ? 64 : 32, device.max_block_threads);
  return {x, builtin.sums() ? 1 : std::min<Int64>(8, device.max_block_threads / x), 1};
}

Extent<2> tile_of(const Builtin& builtin, const Variant& variant, Extent<2> extent, const Dim3& block,
                  Extent<2> per_thread) {
  if (variant.tiled) return Extent<2>(32, 32);
  if (builtin.output == OutputShape::one_per_row) return Extent<2>(block[0], extent[1]);
  if (builtin.output == OutputShape::one_per_column) return Extent<2>(extent[0], block[0]);
  return Extent<2>(block[1] * per_thread[0], block[0] * per_thread[1]);
}

}  // namespace

void check_axis_limit(int axis, const Dim3& sizes, const Dim3& limits, const DeviceInfo& device) {
  if (sizes[axis] > limits[axis])
    refuse("{} is {}; the limit on {} is {}", "xyz"[axis], sizes[axis], device.id, limits[axis]);
}

Coverage cover(const Builtin& builtin, const Variant& variant, const Layout& input, const std::optional<Dim3>& block,
               const std::optional<Dim3>& grid, const DeviceInfo& device) {
  const Extent<2> extent = input.extent;
  const Extent<2> per_thread = variant.per_thread(input.type);
  Coverage coverage;
  LaunchShape& shape = coverage.shape;
  shape.block = block.value_or(usual_block(builtin, variant, extent.tile(per_thread).tiles(), device));
  const Int64 threads = shape.block[0] * shape.block[1];
  in_field("block", [&] {
    if (variant.tiled && shape.block != tile_block) {
      refuse("the {} variant needs 32 × 8, not {} × {}. The simple variant takes any block", variant.name,
             shape.block[0], shape.block[1]);
    }
    check_axes(builtin, shape.block, device.max_block, device);
    if (threads > device.max_block_threads) {
      refuse("{} × {} is {} threads; the limit on {} is {}", shape.block[0], shape.block[1], threads, device.id,
             device.max_block_threads);
    }
  });

  coverage.tile = tile_of(builtin, variant, extent, shape.block, per_thread);
  coverage.per_lane = per_thread[1];
  coverage.lanes = builtin.output == OutputShape::one_per_row
                       ? Extent<2>(threads, 1)
                       : Extent<2>(shape.block[1], shape.block[0] * coverage.per_lane);
  const Extent<2> tiles = extent.tile(coverage.tile).tiles();
  if (grid) {
    shape.grid = *grid;
    in_field("grid", [&] {
      check_axes(builtin, shape.grid, device.max_grid, device);
      if (shape.grid[0] * shape.grid[1] > max_launch_threads / threads) {
        refuse("{} × {} blocks of {} threads pass the limit of {} threads", shape.grid[0], shape.grid[1], threads,
               max_launch_threads);
      }
    });
  } else if (builtin.sums()) {
    shape.grid = {tiles.size(), 1, 1};
  } else {
    const Int64 layers = ceil_div(tiles[0], device.max_grid[1]);
    shape.grid = {tiles[1], ceil_div(tiles[0], layers), layers};
  }
  const Extent<2> blocks = builtin.output == OutputShape::one_per_row
                               ? Extent<2>(shape.grid[0], 1)
                               : Extent<2>(shape.grid[1] * shape.grid[2], shape.grid[0]);
  for (const int axis : {0, 1}) coverage.covered[axis] = std::min(blocks[axis], tiles[axis]) * coverage.tile[axis];
  return coverage;
}

LaunchShape cover_words(Int64 words, Int64 max_block_threads) {
  const Int64 threads = std::min<Int64>(64, max_block_threads);
  return {{ceil_div(words, threads), 1, 1}, {threads, 1, 1}};
}

}  // namespace bufscope

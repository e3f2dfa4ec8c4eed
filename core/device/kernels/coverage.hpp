// The grid and block that a built-in kernel needs.
#pragma once

#include <optional>

#include "core/device/kernels/catalogue.hpp"

namespace bufscope {

/// How a launch's blocks lie over its extent.
struct Coverage {
  LaunchShape shape;
  Extent<2> tile;      ///< The elements that one block covers.
  Extent<2> lanes;     ///< Those of them that its threads take at one time.
  Extent<2> covered;   ///< What the grid reaches of the extent, in whole tiles.
  Int64 per_lane = 1;  ///< Elements that a thread takes at one time, side by side.
};

/// Throws InputError when a block or grid passes the device's `limits` along one axis.
void check_axis_limit(int axis, const Dim3& sizes, const Dim3& limits, const DeviceInfo& device);

/// Without `block` it takes the kernel's usual one, and without `grid` the least that covers `input`.
/// Throws InputError, naming the field, for a shape that the kernel or the device cannot take.
[[nodiscard]] Coverage cover(const Builtin& builtin, const Variant& variant, const Layout& input,
                             const std::optional<Dim3>& block, const std::optional<Dim3>& grid,
                             const DeviceInfo& device);

/// One thread for each of a bitmap's words.
[[nodiscard]] LaunchShape cover_words(Int64 words, Int64 max_block_threads);

}  // namespace bufscope

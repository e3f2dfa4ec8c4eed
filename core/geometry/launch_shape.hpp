// The grid and the blocks of a launch, and how their threads are numbered.
#pragma once

#include <array>
#include <bufscope/portable.hpp>

namespace bufscope {

/// Sizes along x, y and z, in that order: the reverse of an Extent.
using Dim3 = std::array<Int64, 3>;

inline constexpr int warp_lanes = 32;

struct LaunchShape {
  Dim3 grid{1, 1, 1};  ///< In blocks.
  Dim3 block{1, 1, 1};
  Int64 shared_bytes = 0;             ///< CUDA's dynamic shared memory.
  Dim3 offset{};                      ///< OpenCL's first work-item.
  int dimensions = 3;                 ///< What OpenCL's get_work_dim() gives.
  bool driver_chooses_block = false;  ///< OpenCL only. Then `block` is all ones.
  bool is_cooperative = false;        ///< CUDA only. All blocks run at once, and may wait for each other.
  bool operator==(const LaunchShape&) const = default;
};

[[nodiscard]] constexpr Int64 volume(const Dim3& size) { return size[0] * size[1] * size[2]; }

/// Whether every side is at least 1, and their product at most `most`.
[[nodiscard]] constexpr bool volume_within(const Dim3& size, Int64 most) {
  return size[0] >= 1 && size[1] >= 1 && size[2] >= 1 && size[0] <= most / size[2] / size[1];
}

/// Blocks and threads are numbered with x fastest.
[[nodiscard]] constexpr Dim3 unflatten(Int64 number, const Dim3& size) {
  return {number % size[0], number / size[0] % size[1], number / size[0] / size[1]};
}

[[nodiscard]] constexpr Int64 flatten(const Dim3& at, const Dim3& size) {
  return (at[2] * size[1] + at[1]) * size[0] + at[0];
}

struct ThreadId {
  Int64 block = 0;
  int thread = 0;  ///< Within the block.
  bool operator==(const ThreadId&) const = default;
};

}  // namespace bufscope

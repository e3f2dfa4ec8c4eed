// The one search for NVIDIA's tools.
#pragma once

#include <limits>
#include <vector>

#include "core/support/file.hpp"

namespace bufscope::cuda {

/// A major version for code that no driver has to load.
inline constexpr int any_major = std::numeric_limits<int>::max();

/// The files of one major version of CUDA. Any of them may be empty.
struct Toolkit {
  int major = 0;
  Path nvrtc;
  Path nvrtc_builtins;  ///< NVRTC loads it by name, and does not always look beside itself.
  Path nvcc;
  Path headers;
};

/// The folders that may hold a toolkit, the most deliberate choice first.
[[nodiscard]] std::vector<Path> toolkit_folders();

/// The first NVRTC in `folders` whose code a driver for CUDA `newest_major` runs. Its nvcc and headers are those beside
/// it, or else the first that are no newer. A `chosen_nvrtc` is taken in place of the first.
/// Throws DeviceError, naming those that were too new, if there is no NVRTC.
[[nodiscard]] Toolkit find_toolkit(const std::vector<Path>& folders, int newest_major, const Path& chosen_nvrtc = {});

/// The first toolkit that has nvcc. Throws DeviceError if there is none.
[[nodiscard]] Toolkit find_nvcc();

}  // namespace bufscope::cuda

// Descriptions of devices.
#pragma once

#include <array>
#include <bufscope/portable.hpp>
#include <string>
#include <vector>

#include "core/geometry/launch_shape.hpp"

namespace bufscope {

/// What a device says of itself. A figure of 0 means that it does not say.
struct DeviceInfo {
  std::string id;       ///< "opencl:0"
  std::string backend;  ///< "opencl", "cuda" or "sim"
  std::string name;
  std::string driver;
  std::string kind;  ///< "cpu", "gpu" or "other"
  Int64 compute_units = 0;
  Int64 memory_bytes = 0;
  Int64 max_allocation_bytes = 0;
  Int64 base_alignment_bytes = 0;
  Int64 pitch_alignment_bytes = 0;  ///< What a `native` pitch is expected to be a multiple of.
  Int64 max_pitch_bytes = 0;
  Int64 warp_size = 0;
  Int64 cache_line_bytes = 0;
  Int64 cache_bytes = 0;
  Int64 local_memory_bytes = 0;
  Int64 max_block_threads = 0;
  Dim3 max_block{};
  Dim3 max_grid{};
  bool has_f64 = false;
  Int64 l1_bytes = 0;  ///< One core's data cache, on a CPU.
  Int64 l1_ways = 0;

  [[nodiscard]] bool is_simulator() const { return backend == "sim"; }
};

struct UnavailableBackend {
  std::string backend;
  std::string reason;
};

struct DeviceList {
  std::vector<DeviceInfo> devices;
  std::vector<UnavailableBackend> unavailable;
};

}  // namespace bufscope

// What the simulated device says of itself. It resembles an A100.
#pragma once

#include <optional>

#include "core/geometry/launch_shape.hpp"
#include "core/support/bytes.hpp"

namespace bufscope::gpu {

inline constexpr const char* device_name = "bufscope simulator";
inline constexpr int capability = 80;
inline constexpr int driver_version = 13000;
/// Programs size their grids by it, and the simulator is slow.
inline constexpr int multiprocessors = 8;
inline constexpr Dim3 max_block{1024, 1024, 64};
inline constexpr Dim3 max_grid{2147483647, 65535, 65535};
inline constexpr Int64 usual_shared_bytes = Int64{48} << 10;
inline constexpr Int64 pitch_alignment_bytes = 512;

[[nodiscard]] Int64 total_memory_bytes();
/// By its number in cudaDeviceAttr and CUdevice_attribute. Features that we lack are 0. Throws Refusal.
[[nodiscard]] int attribute(int number);
/// Fills a cudaDeviceProp, as that major version of CUDA lays it out.
void fill_properties(std::byte* into, int cuda_major);
/// Throws Refusal unless it is 0.
void check_device(int device);

/// How many such blocks one multiprocessor holds. PTX does not tell how many registers they take.
[[nodiscard]] int resident_blocks(Int64 threads, Int64 shared_bytes);

}  // namespace bufscope::gpu

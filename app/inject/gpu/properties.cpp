#include "app/inject/gpu/properties.hpp"

#include "app/inject/gpu/call.hpp"
#include "core/geometry/texture.hpp"
#include "core/recording/rows.hpp"
#include "core/simulator/addresses.hpp"
#include "core/support/process.hpp"

namespace bufscope::gpu {
namespace {

constexpr int threads_of_multiprocessor = 2048;
constexpr int blocks_of_multiprocessor = 32;
constexpr int shared_of_multiprocessor = 164 << 10;
constexpr int reserved_shared_bytes = 1024;

/// A field of cudaDeviceProp that is as wide as a size_t starts with these four bytes.
struct Property {
  int attribute;
  Int64 value;
  int offset_in_12;  ///< This and the next are 0 where cudaDeviceProp lacks it.
  int offset_in_13;
};

constexpr auto properties = std::to_array<Property>({
    {1, sim::max_threads, 320, 320},  // maxThreadsPerBlock
    {2, max_block[0], 324, 324},      // maxThreadsDim
    {3, max_block[1], 328, 328},
    {4, max_block[2], 332, 332},
    {5, max_grid[0], 336, 336},  // maxGridSize
    {6, max_grid[1], 340, 340},
    {7, max_grid[2], 344, 344},
    {8, usual_shared_bytes, 296, 296},      // sharedMemPerBlock
    {9, 65536, 352, 352},                   // totalConstMem
    {10, warp_lanes, 308, 308},             // warpSize
    {11, 2147483647, 312, 312},             // memPitch
    {12, 65536, 304, 304},                  // regsPerBlock
    {13, 1410000, 348, 0},                  // clockRate
    {14, pitch_alignment_bytes, 368, 368},  // textureAlignment
    {15, 1, 384, 0},                        // deviceOverlap
    {16, multiprocessors, 388, 384},        // multiProcessorCount
    {19, 1, 400, 392},                      // canMapHostMemory
    {21, 131072, 408, 396},                 // maxTexture1D
    {22, 131072, 420, 404},                 // maxTexture2D
    {23, 65536, 424, 408},
    {24, 16384, 456, 440},  // maxTexture3D
    {25, 16384, 460, 444},
    {26, 16384, 464, 448},
    {27, 32768, 492, 476},  // maxTexture2DLayered
    {28, 32768, 496, 480},
    {29, 2048, 500, 484},
    {30, pitch_alignment_bytes, 568, 552},      // surfaceAlignment
    {31, 1, 576, 560},                          // concurrentKernels
    {36, 1215000, 608, 0},                      // memoryClockRate
    {37, 5120, 612, 592},                       // memoryBusWidth
    {38, 40 << 20, 616, 596},                   // l2CacheSize
    {39, threads_of_multiprocessor, 624, 604},  // maxThreadsPerMultiProcessor
    {40, 2, 600, 584},                          // asyncEngineCount
    {41, 1, 604, 588},                          // unifiedAddressing
    {42, 32768, 484, 468},                      // maxTexture1DLayered
    {43, 2048, 488, 472},
    {45, 32768, 448, 432},  // maxTexture2DGather
    {46, 32768, 452, 436},
    {51, texture_pitch_alignment_bytes, 376, 376},  // texturePitchAlignment
    {52, 32768, 480, 464},                          // maxTextureCubemap
    {53, 32768, 504, 488},                          // maxTextureCubemapLayered
    {54, 2046, 508, 492},
    {55, 32768, 512, 496},   // maxSurface1D
    {56, 131072, 516, 500},  // maxSurface2D
    {57, 65536, 520, 504},
    {58, 16384, 524, 508},  // maxSurface3D
    {59, 16384, 528, 512},
    {60, 16384, 532, 516},
    {61, 32768, 536, 520},  // maxSurface1DLayered
    {62, 2048, 540, 524},
    {63, 32768, 544, 528},  // maxSurface2DLayered
    {64, 32768, 548, 532},
    {65, 2048, 552, 536},
    {66, 32768, 556, 540},  // maxSurfaceCubemap
    {67, 32768, 560, 544},  // maxSurfaceCubemapLayered
    {68, 2046, 564, 548},
    {69, 1 << 28, 416, 0},   // maxTexture1DLinear
    {70, 131072, 436, 420},  // maxTexture2DLinear
    {71, 65000, 440, 424},
    {72, 2097120, 444, 428},
    {75, capability / 10, 360, 360},            // major
    {76, capability % 10, 364, 364},            // minor
    {78, 1, 628, 608},                          // streamPrioritiesSupported
    {79, 1, 632, 612},                          // globalL1CacheSupported
    {80, 1, 636, 616},                          // localL1CacheSupported
    {81, shared_of_multiprocessor, 640, 624},   // sharedMemPerMultiprocessor
    {82, 65536, 648, 632},                      // regsPerMultiprocessor
    {83, 1, 652, 636},                          // managedMemory
    {87, 2, 668, 0},                            // singleToDoublePrecisionPerfRatio
    {89, 1, 676, 656},                          // concurrentManagedAccess
    {90, 1, 680, 660},                          // computePreemptionSupported
    {91, 1, 684, 664},                          // canUseHostPointerForRegisteredMem
    {95, 1, 688, 668},                          // cooperativeLaunch
    {97, sim::max_shared_bytes, 696, 672},      // sharedMemPerBlockOptin
    {99, 1, 728, 704},                          // hostRegisterSupported
    {106, blocks_of_multiprocessor, 712, 688},  // maxBlocksPerMultiProcessor
    {111, reserved_shared_bytes, 720, 696},     // reservedSharedMemPerBlock
    {115, 1, 744, 720},                         // memoryPoolsSupported
});

}  // namespace

Int64 total_memory_bytes() {
  static const Int64 total = std::min(host_memory_bytes() / 2, max_checked_bytes);
  return total;
}

int attribute(int number) {
  constexpr int last_attribute = 147;
  if (number < 1 || number > last_attribute) refuse_call(CudaStatus::invalid_value, "there is no attribute {}", number);
  const auto* found = std::ranges::find(properties, number, &Property::attribute);
  return found == properties.end() ? 0 : static_cast<int>(found->value);
}

void fill_properties(std::byte* into, int cuda_major) {
  constexpr int offset_of_memory = 288;
  std::memset(into, 0, cuda_major == 12 ? 1032 : 1008);
  std::memcpy(into, device_name, std::strlen(device_name) + 1);
  store(into + offset_of_memory, total_memory_bytes());
  for (const Property& property : properties) {
    const int offset = cuda_major == 12 ? property.offset_in_12 : property.offset_in_13;
    if (offset != 0) store(into + offset, static_cast<int>(property.value));
  }
}

void check_device(int device) {
  if (device != 0) refuse_call(CudaStatus::invalid_device, "there is only device 0, not device {}", device);
}

int resident_blocks(Int64 threads, Int64 shared_bytes) {
  if (threads < 1) refuse_call(CudaStatus::invalid_value, "a block cannot have {} threads", threads);
  if (threads > sim::max_threads) return 0;
  return static_cast<int>(
      std::min<Int64>({blocks_of_multiprocessor, threads_of_multiprocessor / round_up(threads, warp_lanes),
                       shared_of_multiprocessor / (shared_bytes + reserved_shared_bytes)}));
}

}  // namespace bufscope::gpu

// The runtime's structs for volumes.
#pragma once

#include "app/inject/cuda/gpu/memories.hpp"

namespace bufscope::gpu {

/// cudaPitchedPtr
struct PitchedPointer {
  Address address;
  std::size_t pitch_bytes;
  std::size_t width_bytes;
  std::size_t rows;
};

/// cudaExtent, for memory that is no array.
struct Volume {
  std::size_t width_bytes;
  std::size_t rows;
  std::size_t slices;
};

}  // namespace bufscope::gpu

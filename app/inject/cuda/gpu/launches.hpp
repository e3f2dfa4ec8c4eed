// Checks a launch, runs it on the simulator, and writes down what it did.
#pragma once

#include "app/inject/cuda/gpu/modules.hpp"

namespace bufscope::gpu {

/// CUDA's dim3.
struct Sides {
  unsigned x = 1;
  unsigned y = 1;
  unsigned z = 1;
};

struct LaunchRequest {
  Sides grid;
  Sides block;
  std::size_t shared_bytes = 0;
  Handle stream = 0;
  void* const* arguments = nullptr;  ///< A pointer to each; or without them:
  ByteView packed;                   ///< All of them, each at its offset.
};

/// One of cudaLaunchKernelEx's and cuLaunchKernelEx's.
struct LaunchAttribute {
  int id;
  alignas(8) std::array<int, 16> value;
};

/// Ends the program if one asks for more than a hint.
void check_launch_attributes(std::span<const LaunchAttribute> attributes);

/// A kernel's crash is not this call's error, but that of all after it.
void launch(Call& call, const void* handle, const LaunchRequest& request);

/// Runs a function of the program's once the stream's work is done, which it is.
void run_callback(Call& call, Handle handle, const std::function<void()>& callback);

}  // namespace bufscope::gpu

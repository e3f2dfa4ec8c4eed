// Checks a launch, runs it on the simulator, and writes down what it did.
#pragma once

#include "app/inject/gpu/graphs.hpp"
#include "app/inject/gpu/modules.hpp"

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
  bool is_cooperative = false;
};

/// One of cudaLaunchKernelEx's and cuLaunchKernelEx's.
struct LaunchAttribute {
  int id;
  alignas(8) std::array<int, 16> value;
};

/// Whether one asks for a cooperative launch. Ends the program if one asks for clusters.
[[nodiscard]] bool asks_to_cooperate(std::span<const LaunchAttribute> attributes);
/// `extra` is a list of keys and values that may give all arguments in one buffer.
[[nodiscard]] ByteView packed_arguments(void* const* extra);

/// What launch() and run_callback() do, for a graph. The arguments are copied now.
[[nodiscard]] Work launching(Call& call, const void* handle, const LaunchRequest& request);
[[nodiscard]] Work calling_back(const std::function<void()>& callback);

/// A kernel's crash is not this call's error, but that of all after it.
void launch(Call& call, const void* handle, const LaunchRequest& request);

/// Runs a function of the program's once the stream's work is done, which it is.
void run_callback(Call& call, Handle handle, const std::function<void()>& callback);

}  // namespace bufscope::gpu

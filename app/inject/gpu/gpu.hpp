// The simulated device of a checked program, which our libcudart and libcuda share.
#pragma once

#include "app/inject/gpu/captures.hpp"
#include "app/inject/gpu/graphs.hpp"
#include "app/inject/gpu/hazards.hpp"
#include "app/inject/gpu/modules.hpp"
#include "app/inject/gpu/repeats.hpp"
#include "app/inject/gpu/textures.hpp"

namespace bufscope::gpu {

struct Gpu {
  Gpu(const std::string& folder, logged::Shared& shared) : recorder(folder, shared) {}

  /// It is made at the first call, and never destroyed: programs go on calling while they exit.
  [[nodiscard]] static Gpu& get();
  /// Frees all memory, and forgets a crash. What was never freed still counts as leaked.
  void reset();

  std::recursive_mutex mutex;
  Recorder recorder;
  Memories memories;
  Streams streams;
  Hazards hazards;
  Modules modules;
  Textures textures;
  Graphs graphs;
  Captures captures;
  Repeats repeats;
  CudaStatus sticky_error = CudaStatus::success;
  std::unordered_map<Int32, Int64> uses_of_stack;  ///< How many launches and copies each has made.
  std::map<int, std::size_t> limits;               ///< Those that the program has set.
};

}  // namespace bufscope::gpu

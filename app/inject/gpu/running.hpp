// Runs one launch on the simulator, whichever interface asked for it, and writes down what it did.
#pragma once

#include <chrono>

#include "app/inject/gpu/hazards.hpp"
#include "app/inject/gpu/memories.hpp"
#include "core/simulator/runtime/loaded_module.hpp"
#include "core/simulator/runtime/simulation.hpp"

namespace bufscope::gpu {

/// What one argument says of the memory that it leads to.
struct Given {
  const Memory* memory;
  std::vector<bool> padding;        ///< Which bytes of an element are a struct's padding. Empty if that is not known.
  std::optional<StridedRuns> part;  ///< If it stands for less than the allocation.
};

struct KernelRun {
  std::string_view name;
  const sim::LoadedModule& module;
  const sim::Job& job;
  std::vector<Given> given;
  bool keeps_effects = false;  ///< Also without a fault, for a layout that is only worked out later.

  /// Where it may write; none for anywhere.
  [[nodiscard]] std::vector<StridedRuns> parts_of(const Memory& memory) const;
};

struct RunResult {
  std::vector<std::pair<Memory*, Footsteps>> footsteps;
  std::vector<sim::NestedWork> nested;
  std::optional<std::string> crash;
};

using Deadline = std::chrono::steady_clock::time_point;

[[nodiscard]] Deadline deadline_from_now(const Call& call);

/// As the stream's latest work. At the deadline it ends the program.
RunResult run_kernel(Call& call, const KernelRun& run, const Stream& stream, Deadline deadline);

/// The row of an argument that is only its bytes.
[[nodiscard]] LaunchArgument plain_argument(layer::Log& log, ByteView value);

}  // namespace bufscope::gpu

// What stands for a Trial on the simulator: one run, which sees every access.
#pragma once

#include "core/lab/runner/ledger.hpp"

namespace bufscope {

/// Thrown after a kernel's crash has been recorded. No later step runs.
struct RunEnded {};

struct SimulatedLaunch {
  const SimulatedKernel& kernel;
  const StepBuffers& buffers;
  const DeviceMemory* bitmap = nullptr;
  const Ledger& ledger;
  CopyStore& store;
  Journal& journal;

  /// Records its trace, its snapshots, its effects and its incidents.
  void run(const LaunchShape& shape, const std::vector<KernelArgument>& arguments) const;
};

}  // namespace bufscope

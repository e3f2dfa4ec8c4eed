// The simulator's counts beside a GPU's counters.
#pragma once

#include "core/lab/worker/client.hpp"

namespace bufscope {

struct ComparedCount {
  StepNumber step = 0;
  std::string kernel;
  std::string name;  ///< "global load sectors"
  Int64 simulated = 0;
  Int64 measured = 0;
};

/// Runs the experiment in `file` on the simulator, and then each launch once on `request.device` under Nsight Compute.
/// Throws DeviceError when that is missing or fails.
[[nodiscard]] std::vector<ComparedCount> compare_with_nsight(const Path& program, const Path& file, RunRequest request);

[[nodiscard]] std::string nsight_text(const std::vector<ComparedCount>& counts);
[[nodiscard]] std::string nsight_json(const std::vector<ComparedCount>& counts);

}  // namespace bufscope

#pragma once

#include "core/recording/recording.hpp"

namespace bufscope {

inline constexpr Int64 default_snapshot_budget = Int64{1} << 30;

struct CaptureRequest {
  std::vector<std::string> command;
  std::vector<std::string> snapshots;  ///< Kernels' names, or "all".
  Int64 budget_bytes = default_snapshot_budget;
  bool output_to_errors = false;
};

struct CaptureResult {
  int status = 0;
  SharedRecording recording;  ///< Null when there was nothing to record.
  std::string why_not;
};

/// Runs the program to its end under the layer that is installed with this one. See run_attached for what it needs.
[[nodiscard]] CaptureResult capture_program(const CaptureRequest& request);

}  // namespace bufscope

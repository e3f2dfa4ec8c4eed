// Running a user's program under the OpenCL layer.
#pragma once

#include <map>

#include "core/programs/log_format.hpp"
#include "core/recording/recording.hpp"

namespace bufscope {

inline constexpr Int64 default_snapshot_budget = Int64{1} << 30;

struct CaptureRequest {
  std::vector<std::string> command;
  std::vector<std::string> snapshots;  ///< Kernels' names, or "all".
  Int64 budget_bytes = default_snapshot_budget;
  bool output_to_errors = false;
};

/// Runs the program to its end under the layer that is installed with this one, and returns its status. Its logs, and
/// all else that read_capture needs, go to `folder`. See run_attached for what it needs.
[[nodiscard]] int capture_program(const CaptureRequest& request, const Path& folder);

/// Adds the variables that keep OpenCL libraries from loading kernels as cached binaries, which show no source.
void turn_off_kernel_caches(std::map<std::string, std::string>& variables);

/// Returns whether every call was logged.
bool note_missing_calls(ProgramRun& program, const logged::Shared& shared);

struct CaptureResult {
  SharedRecording recording;  ///< Null when there was nothing to record.
  std::string why_not;
};

/// Throws InputError.
[[nodiscard]] CaptureResult read_capture(const Path& folder);

}  // namespace bufscope

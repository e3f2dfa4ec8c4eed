// Running a user's program under the OpenCL layer.
#pragma once

#include <chrono>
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

/// Adds the variables that keep OpenCL libraries from loading kernels as cached binaries, which show no source.
void turn_off_kernel_caches(std::map<std::string, std::string>& variables);

/// Returns whether every call was logged.
bool note_missing_calls(ProgramRun& program, const logged::Shared& shared);

struct CaptureResult {
  SharedRecording recording;  ///< Null when there was nothing to record.
  std::string why_not;
};

/// Makes a recording of the logs in a folder, and saves it.
class Capture {
 public:
  Capture(Path folder, Path output);
  ~Capture();

  /// Runs the program to its end under the layer that is installed with this one, and returns its status. The folder
  /// gets its logs, and all else that save() needs. Meanwhile it does most of save()'s work. See run_attached for what
  /// it needs.
  [[nodiscard]] int run(const CaptureRequest& request);
  /// Also for a folder that an earlier run left. Throws InputError.
  [[nodiscard]] CaptureResult save();

 private:
  struct Progress;

  std::chrono::milliseconds follow();

  Path folder_;
  Path output_;
  Int64 calls_seen_ = 0;
  std::unique_ptr<Progress> progress_;  ///< Null once following has failed.
};

}  // namespace bufscope

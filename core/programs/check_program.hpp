// Building a CUDA program, and running it on the simulator.
#pragma once

#include "core/geometry/pitch.hpp"
#include "core/recording/recording.hpp"

namespace bufscope {

/// The folder of our CUDA libraries. Throws DeviceError if they are missing.
[[nodiscard]] Path simulator_libraries();

/// Builds it in `folder`, and returns the program. `log` gets the compiler's warnings. Throws InputError with its
/// errors, or DeviceError if there is no nvcc or the program needs a library that the simulator lacks.
[[nodiscard]] Path build_program(const std::vector<std::string>& sources, const std::vector<std::string>& options,
                                 const Path& folder, std::string& log);

/// The command that runs what build_program made of `source`.
[[nodiscard]] std::vector<std::string> command_for(const Path& built, const Path& source,
                                                   const std::vector<std::string>& arguments);

struct CheckRequest {
  std::vector<std::string> command;
  std::vector<std::string> shown_command;  ///< What the report calls it.
  double timeout_s = 0;                    ///< For one launch.
  Int64 budget_bytes = 0;                  ///< For snapshots; 0 for none.
  std::vector<Allowance> allowances;
  bool output_to_errors = false;
  bool keeps_output = false;  ///< The program's standard output goes into the result, and is not shown.
  PitchPolicy pitch;          ///< What pitched allocations get.
};

struct CheckResult {
  SharedRecording recording;
  std::string lacked;  ///< Why the program could not be checked to its end, if it could not.
  std::string output;  ///< The first 16 MiB, if it was kept.
};

/// See run_attached for what it needs.
[[nodiscard]] CheckResult check_program(const CheckRequest& request);

/// Builds and checks one `.cu` or `.py` file that nobody watches. Its output is kept, and after `timeout_s` in all it
/// is ended. Throws as build_program does.
[[nodiscard]] CheckResult check_unattended(const Path& source, CheckRequest request,
                                           const std::vector<std::string>& options = {});

}  // namespace bufscope

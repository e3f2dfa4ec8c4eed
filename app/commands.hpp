// The command line's commands, one function each.
#pragma once

#include "app/cli_options.hpp"
#include "app/exit_status.hpp"

namespace bufscope {

// The commands of bufscope-cli. They throw InputError or DeviceError.

ExitStatus devices_command(const Options& options);
ExitStatus init_command(const Options& options);
ExitStatus run_command(const Options& options);
ExitStatus sweep_command(const Options& options);
ExitStatus nsight_command(const Options& options);
ExitStatus report_command(const Options& options);
ExitStatus export_command(const Options& options);
ExitStatus inspect_command(const Options& options);
ExitStatus lab_command(const Options& options);
ExitStatus selftest_command(const Options& options);
/// Returns the program's own status, or device_failed if that is 0 and nothing was saved.
ExitStatus capture_command(const Options& options);

ExitStatus check_command(const Options& options);
ExitStatus grade_command(const Options& options);
ExitStatus lesson_command(const Options& options);
ExitStatus nvcc_flags_command(const Options& options);
ExitStatus setup_command(const Options& options);

/// Says on standard error which limits were passed, and writes the files for CI.
[[nodiscard]] ExitStatus conclude(const std::vector<TestCase>& cases, const Options& options);
ExitStatus print_report(const Recording& recording, const Options& options, const PassRules& rules);

/// The whole life of a worker process: answers its parent's requests, and ends the process when the parent is gone.
[[noreturn]] void serve_parent();

}  // namespace bufscope

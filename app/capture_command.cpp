#include <iostream>

#include "app/commands.hpp"
#include "core/analysis/capture_report.hpp"
#include "core/analysis/report.hpp"
#include "core/capture/lab_experiment.hpp"
#include "core/recording/event_json.hpp"

namespace bufscope {

ExitStatus capture_command(const Options& options) {
  const CaptureOptions& given = options.capture;
  CaptureRequest request{.command = given.command, .output_to_errors = options.json};
  request.budget_bytes =
      static_cast<Int64>(std::min(amount_of("--budget", given.budget_mib, " of MiB"), 1e9) * (1 << 20));
  for (const std::string& name : given.snapshots) {
    if (lower_case(name) != "none") request.snapshots.emplace_back(lower_case(name) == "all" ? "all" : trimmed(name));
  }
  if (std::ranges::count(request.snapshots, "all") > 0) request.snapshots = {"all"};
  check_output(options.output, {given.command.begin(), given.command.end()});

  const CaptureResult result = capture_program(request);
  if (!result.recording) {
    const std::string message = fmt::format("{} was not written: {}", options.output, result.why_not);
    std::cerr << "bufscope-cli: " << message << '\n';
    if (options.json) std::cout << json_text(Json{{"error", message}, {"exit", result.status}}, 2) << '\n';
    return static_cast<ExitStatus>(result.status);
  }
  const Recording& recording = *result.recording;
  recording.save(options.output);
  const Int64 errors = std::ranges::count_if(recording.findings(), &Finding::is_error);
  std::cerr << fmt::format("bufscope-cli: {}Wrote {} with {} and {}. `bufscope-cli report` lists them.\n",
                           capture_summary(recording), options.output, counted(errors, "error"),
                           counted(std::ssize(recording.findings()) - errors, "warning"));
  if (options.json) std::cout << report_json(recording);
  return static_cast<ExitStatus>(result.status);
}

ExitStatus lab_command(const Options& options) {
  const SharedRecording recording = open_recording(options);
  if (recording->capture() == nullptr)
    refuse("{} is not of a captured program. `capture` makes such a recording", options.file);
  check_output(options.output, {options.file});
  const StepNumber step =
      in_field("--launch", [&] { return choose_launch(*recording->capture(), options.capture.launch); });
  const TemporaryFolder folder;
  const LoadedExperiment made = lab_experiment(*recording, step, folder.path());
  save_experiment(made.experiment, made.inputs, options.output);
  for (const std::string& limit : limits_in_lab(made.experiment)) std::cerr << "bufscope-cli: note: " << limit << ".\n";
  const std::string_view kernel = recording->capture()->kernel_of(*recording->capture()->launch_at(step));
  std::cout << (options.json
                    ? json_text(Json{{"file", options.output}, {"step", step}, {"kernel", kernel}}, 2)
                    : fmt::format("Wrote {}, which repeats the launch of {} in step {}. `run` and `sweep` take it.",
                                  options.output, kernel, step))
            << '\n';
  return nothing_wrong;
}

}  // namespace bufscope

#include <iostream>

#include "app/commands.hpp"
#include "core/programs/lab_experiment.hpp"
#include "core/recording/row_json.hpp"
#include "core/report/calls_text.hpp"
#include "core/report/report.hpp"
#include "core/support/temporary.hpp"

namespace bufscope {

namespace {

CaptureRequest request_to_capture(const Options& options) {
  const CaptureOptions& given = options.capture;
  CaptureRequest request{.command = given.command, .output_to_errors = options.json};
  request.budget_bytes = budget_of(options);
  for (const std::string& name : given.snapshots) {
    if (lower_case(name) != "none") request.snapshots.emplace_back(lower_case(name) == "all" ? "all" : trimmed(name));
  }
  if (std::ranges::count(request.snapshots, "all") > 0) request.snapshots = {"all"};
  return request;
}

ExitStatus nothing_saved(const Options& options, int program_status, const std::string& why) {
  const int status = program_status == 0 ? device_failed : program_status;
  const std::string message = fmt::format("{} was not written: {}", options.output, why);
  std::cerr << "bufscope-cli: " << message << '\n';
  if (options.json) std::cout << json_text(Json{{"error", message}, {"exit", status}}, 2) << '\n';
  return static_cast<ExitStatus>(status);
}

}  // namespace

ExitStatus capture_command(const Options& options) {
  const CaptureOptions& given = options.capture;
  if (given.command.empty() == given.logs.empty())
    refuse("give a program after --, or --logs with the folder of a capture that could not be saved");
  std::vector<Path> inputs{given.command.begin(), given.command.end()};
  if (!given.command.empty()) inputs.push_back(find_program(given.command.front()));
  check_output(options.output, inputs);

  TemporaryFolder folder;
  Capture capture(given.logs.empty() ? folder.path() : Path(given.logs), options.output);
  const int status = given.logs.empty() ? capture.run(request_to_capture(options)) : 0;
  CaptureResult result;
  try {
    result = capture.save();
    if (!result.recording) return nothing_saved(options, status, result.why_not);
  } catch (const std::exception& error) {
    if (!given.logs.empty()) throw;
    return nothing_saved(
        options, status,
        fmt::format(
            "{}. Its logs are kept. To save them elsewhere, run: bufscope-cli capture --logs '{}' -o OUT.bufscope",
            error.what(), folder.keep_as("bufscope-capture-").string()));
  }
  const Recording& recording = *result.recording;
  const Int64 errors = std::ranges::count_if(recording.findings, &Finding::is_error);
  std::cerr << fmt::format("bufscope-cli: {}Wrote {} with {} and {}. `bufscope-cli report` lists them.\n",
                           program_summary(recording, ProgramArguments::shown), options.output,
                           counted(errors, "error"), counted(std::ssize(recording.findings) - errors, "warning"));
  if (!given.logs.empty()) std::cerr << fmt::format("The folder {} is no longer needed.\n", given.logs);
  if (options.json) std::cout << report_json(recording);
  return static_cast<ExitStatus>(status);
}

ExitStatus lab_command(const Options& options) {
  const SharedRecording recording = open_recording(options);
  if (!recording->program) refuse("{} is not of a captured program. `capture` makes such a recording", options.file);
  check_output(options.output, {options.file});
  const StepNumber step = in_field("--launch", [&] { return choose_launch(*recording, options.capture.launch); });
  const TemporaryFolder folder;
  const LoadedExperiment made = lab_experiment(*recording, step, folder.path());
  save_experiment(made.experiment, made.inputs, options.output);
  for (const std::string& limit : limits_in_lab(made.experiment)) std::cerr << "bufscope-cli: note: " << limit << ".\n";
  const std::string_view kernel = recording->kernel_of(*recording->launch_at(step));
  std::cout << (options.json
                    ? json_text(Json{{"file", options.output}, {"step", step}, {"kernel", kernel}}, 2)
                    : fmt::format("Wrote {}, which repeats the launch of {} in step {}. `run` and `sweep` take it.",
                                  options.output, kernel, step))
            << '\n';
  return nothing_wrong;
}

}  // namespace bufscope

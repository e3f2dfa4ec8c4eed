#include <iostream>

#include "app/commands.hpp"
#include "core/findings/judge.hpp"
#include "core/lab/experiment/kernel_file.hpp"
#include "core/lab/experiment/proposal.hpp"
#include "core/report/report.hpp"
#include "core/report/varied_runs.hpp"
#include "core/selftest/nsight.hpp"

namespace bufscope {

namespace {

ExitStatus run_each_value(const RunRequest& request, const Options& options) {
  const Plan plan = make_plan(request.experiment, request.inputs, any_device());
  plan.check();
  const Variation variation = in_field("--vary", [&] { return Variation(options.vary, request.experiment, plan); });
  for (const std::string& warning : variation.warnings()) std::cerr << "bufscope-cli: note: " << warning << '\n';
  ExitStatus status = nothing_wrong;
  WorkerClient worker(this_program());
  const std::vector<VariedRun> runs = run_varied(worker, request, variation, [&](const VariedRun& run) {
    std::cerr << fmt::format("{} {}: {}\n", variation.name(), run.value,
                             run.refusal.empty() ? counted(std::ssize(run.findings), "finding") : "cannot run");
    if (!run.refusal.empty() && status == nothing_wrong) status = bad_input;
    if (std::ranges::any_of(run.findings, &VariedRun::Found::is_error)) status = found_errors;
  });
  std::cout << (options.json ? varied_json(variation, runs) : varied_text(variation, runs));
  return status;
}

/// A comparison that is left out must not pass for one that held.
SharedRecording previous_run(const Experiment& experiment, const Options& options) {
  SharedRecording previous = options.previous.empty() ? nullptr : open_recording(options.previous);
  for (const Step& step : experiment.steps) {
    const auto* compare = std::get_if<CompareStep>(&step);
    if (compare != nullptr && compare->with.kind == Reference::Kind::previous_run && !previous)
      refuse("{} is compared with the run before. Save that with -o, and name it with --previous", compare->name);
  }
  return previous;
}

}  // namespace

ExitStatus devices_command(const Options& options) {
  const DeviceList list = WorkerClient(this_program()).list_devices();
  std::cout << (options.json ? devices_json(list) : devices_text(list));
  return nothing_wrong;
}

ExitStatus nsight_command(const Options& options) {
  const LoadedExperiment loaded = load_experiment(options.file);
  const std::vector<ComparedCount> counts = compare_with_nsight(
      this_program(), options.file,
      {loaded.experiment, loaded.inputs, options.device.empty() ? "cuda:0" : options.device, timeout_of(options)});
  std::cout << (options.json ? nsight_json(counts) : nsight_text(counts));
  return nothing_wrong;
}

ExitStatus run_command(const Options& options) {
  const double timeout_s = timeout_of(options);
  LoadedExperiment loaded = load_experiment(options.file);
  check_recording_output(options, loaded);
  check_ci_outputs(options, inputs_of(options, loaded));
  PassRules rules = rules_of(options);
  for (const std::string& text : options.sources) {
    const std::size_t equals = std::filesystem::exists(text) ? std::string::npos : text.find('=');
    const std::vector<StepNumber> changed = in_field("--source", [&] {
      return replace_source(loaded.experiment, loaded.inputs,
                            equals == std::string::npos ? only_source_of(loaded.experiment) : text.substr(0, equals),
                            text.substr(equals + 1));
    });
    rules.steps.insert(rules.steps.end(), changed.begin(), changed.end());
    check_recording_output(options, loaded);
    check_ci_outputs(options, inputs_of(options, loaded));
  }
  // As in `grade`. A real device would pass whatever only the simulator sees.
  const bool is_graded =
      rules.max_sectors || rules.max_wavefronts || !rules.failing_warnings.empty() || !rules.steps.empty();
  RunRequest request{loaded.experiment,
                     loaded.inputs,
                     is_graded && options.device.empty() ? "sim" : options.device,
                     timeout_s,
                     previous_run(loaded.experiment, options),
                     options.once ? RunOptions{.samples = 0, .poisoned = false} : RunOptions{}};
  if (!options.vary.empty()) return run_each_value(request, options);
  request.options.keeps_snapshots = !options.output.empty();
  StepNumber announced = 0;
  const auto announce = [&](const Progress& progress) {
    if (std::exchange(announced, progress.step) == progress.step) return;
    const std::vector<Step>& steps = loaded.experiment.steps;
    std::cerr << fmt::format("[{}/{}] {}\n", progress.step, steps.size(), title_of(steps.at(progress.step - 1)));
  };
  static_cast<void>(allowances_of(options));  // A slip in them shows before the run.
  const SharedRecording recording = with_allowances(WorkerClient(this_program()).run(request, {}, announce), options);
  for (const Comparison& comparison : recording->comparisons) {
    if (comparison.compared == 0)
      refuse("step {}: {} has no buffer {} of this size", comparison.step, options.previous,
             recording->object(comparison.object).name);
  }
  if (!options.output.empty()) recording->save(options.output);
  if (std::ranges::any_of(recording->findings, [](const Finding& finding) { return !finding.question.empty(); }))
    std::cerr << "bufscope-cli: note: to answer a question, correct its value and take its key out of \"guessed\".\n";
  return print_report(*recording, options, rules);
}

ExitStatus init_command(const Options& options) {
  LaunchStep launch{.kernel = options.kernel, .source = options.file};
  for (const std::string& definition : options.definitions) launch.options.push_back("-D" + definition);
  for (const std::string& folder : options.include_folders) launch.options.push_back("-I" + folder);
  if (launch.kernel.empty()) {
    const std::vector<std::string> names = kernels_in_file(launch, {std::filesystem::current_path()});
    launch.kernel = names.front();
    if (names.size() > 1) std::cerr << fmt::format("Kernels: {}. Choose with --kernel.\n", join(names));
  }
  const WorkerClient::Proposal proposal =
      WorkerClient(this_program()).propose(launch, {std::filesystem::current_path()});
  if (!proposal.compiler_log.empty()) std::cerr << proposal.compiler_log << '\n';
  std::cerr << fmt::format("{}({})\n{}\n", launch.kernel.substr(0, launch.kernel.find('(')), join(proposal.parameters),
                           proposal_notice);
  if (!proposal.trial.empty()) std::cerr << proposal.trial << '\n';
  std::cout << experiment_text(proposal.experiment);
  return nothing_wrong;
}

}  // namespace bufscope

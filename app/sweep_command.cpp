#include <iostream>

#include "app/commands.hpp"
#include "core/support/stopwatch.hpp"
#include "core/sweep/sweep_report.hpp"

namespace bufscope {
namespace {

SweepChoice choice_in(const Options& options) {
  SweepChoice choice = options.choice;
  if (options.pitch.empty() && choice.over.empty()) choice.over = SweepChoice().over;
  if (options.pitch.empty()) return choice;
  if (!choice.over.empty() && !choice.series.empty())
    refuse("a sweep has two axes at most. Give two of --pitch, --over and --series");
  std::string& free_axis = choice.over.empty() ? choice.over : choice.series;
  free_axis = "pitch=" + options.pitch;
  return choice;
}

}  // namespace

ExitStatus sweep_command(const Options& options) {
  const LoadedExperiment loaded = load_experiment(options.file);
  SweepRequest request{
      {loaded.experiment, loaded.inputs, options.device, timeout_of(options)}, choice_in(options), options.sweep};
  request.options.budget_s = amount_of("--budget", options.budget_s, " of seconds", true);
  request.options.least_difference = amount_of("--least", options.least_percent, " of percent", true) / 100;
  request.options.tolerance = amount_of("--tolerance", options.tolerance, "", true);
  check_recording_output(options, loaded);
  if (!options.csv.empty()) check_output(options.csv, inputs_of(options, loaded), "--csv");
  if (same_file(options.csv, options.output)) refuse("--csv and -o both name {}", options.csv);

  const SharedRecording recording = options.output.empty() ? nullptr : WorkerClient(this_program()).run(request.run);
  std::optional<Stopwatch> quiet_for;
  const Sweep sweep = run_sweep(this_program(), request, {}, [&](const Sweep&, const std::string& activity) {
    if (quiet_for && quiet_for->elapsed_ms() < 1000) return;
    std::cerr << activity << '\n';
    quiet_for.emplace();
  });
  if (recording) recording->save(options.output, &sweep);
  if (!options.csv.empty()) save_text(options.csv, sweep_csv(sweep));
  std::cout << (options.json ? sweep_json(sweep) : sweep_text(sweep));
  return std::ranges::all_of(sweep.points, [](const SweepPoint& point) { return point.fault.empty(); }) ? nothing_wrong
                                                                                                        : found_errors;
}

}  // namespace bufscope

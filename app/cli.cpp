// bufscope-cli: the command line, and the worker process behind both programs.
#include <CLI/CLI.hpp>
#include <iostream>

#include "app/cli_options.hpp"
#include "app/exit_status.hpp"
#include "core/analysis/export.hpp"
#include "core/analysis/report.hpp"
#include "core/dumps/pixel_formats.hpp"
#include "core/experiment/experiment_file.hpp"
#include "core/experiment/own_launch.hpp"
#include "core/experiment/proposal.hpp"
#include "core/files/array_file.hpp"
#include "core/page/report_page.hpp"
#include "core/recording/event_json.hpp"
#include "core/support/text.hpp"
#include "core/worker/client.hpp"
#include "core/worker/nsight.hpp"
#include "core/worker/server.hpp"
#include "core/worker/varied_runs.hpp"

namespace {

using namespace bufscope;

ExitStatus print_report(const Recording& recording, const Options& options) {
  std::cout << (options.json ? report_json(recording) : report_text(recording));
  return recording.has_errors() ? found_errors : nothing_wrong;
}

ExitStatus devices(const Options& options) {
  const DeviceList list = WorkerClient(this_program()).list_devices();
  std::cout << (options.json ? devices_json(list) : devices_text(list));
  return nothing_wrong;
}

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
    if (std::ranges::any_of(run.findings, is_error, &VariedRun::Found::kind)) status = found_errors;
  });
  std::cout << (options.json ? varied_json(variation, runs) : varied_text(variation, runs));
  return status;
}

/// A comparison that is left out must not pass for one that held.
SharedRecording previous_run(const Experiment& experiment, const Options& options) {
  SharedRecording previous = options.previous.empty() ? nullptr : Recording::open(options.previous);
  for (const Step& step : experiment.steps) {
    const auto* compare = std::get_if<CompareStep>(&step);
    if (compare != nullptr && compare->with.kind == Reference::Kind::previous_run && !previous)
      refuse("{} is compared with the run before. Save that with -o, and name it with --previous", compare->name);
  }
  return previous;
}

ExitStatus nsight(const Options& options) {
  const LoadedExperiment loaded = load_experiment(options.file);
  const std::vector<ComparedCount> counts = compare_with_nsight(
      this_program(), options.file,
      {loaded.experiment, loaded.inputs, options.device.empty() ? "cuda:0" : options.device, timeout_of(options)});
  std::cout << (options.json ? nsight_json(counts) : nsight_text(counts));
  return nothing_wrong;
}

ExitStatus run(const Options& options) {
  const double timeout_s = timeout_of(options);
  const LoadedExperiment loaded = load_experiment(options.file);
  check_recording_output(options, loaded);
  const RunRequest request{loaded.experiment,
                           loaded.inputs,
                           options.device,
                           timeout_s,
                           previous_run(loaded.experiment, options),
                           options.once ? RunOptions{.samples = 0, .poisoned = false} : RunOptions{}};
  if (!options.vary.empty()) return run_each_value(request, options);
  StepNumber announced = 0;
  const auto announce = [&](const Progress& progress) {
    if (std::exchange(announced, progress.step) == progress.step) return;
    const std::vector<Step>& steps = loaded.experiment.steps;
    std::cerr << fmt::format("[{}/{}] {}\n", progress.step, steps.size(), title_of(steps.at(progress.step - 1)));
  };
  const SharedRecording recording = WorkerClient(this_program()).run(request, {}, announce);
  for (const Comparison& comparison : recording->comparisons()) {
    if (comparison.compared == 0)
      refuse("step {}: {} has no buffer {} of this size", comparison.step, options.previous,
             recording->object(comparison.object).name);
  }
  if (!options.output.empty()) recording->save(options.output);
  const auto is_guessed = [](const Step& step) { return guesses_in(step) != nullptr && !guesses_in(step)->empty(); };
  if (recording->has_errors() && std::ranges::any_of(loaded.experiment.steps, is_guessed))
    std::cerr
        << "bufscope-cli: note: the keys under \"guessed\" are not confirmed, so a finding may be the guess's fault.\n";
  return print_report(*recording, options);
}

ExitStatus init(const Options& options) {
  LaunchStep launch{.kernel = options.kernel, .source = options.file};
  for (const std::string& definition : options.definitions) launch.options.push_back("-D" + definition);
  for (const std::string& folder : options.include_folders) launch.options.push_back("-I" + folder);
  if (launch.kernel.empty()) {
    const std::vector<std::string> names = kernels_in_file(options.file);
    launch.kernel = names.front();
    if (names.size() > 1) std::cerr << fmt::format("Kernels: {}. Choose with --kernel.\n", join(names));
  }
  const WorkerClient::Proposal proposal =
      WorkerClient(this_program()).propose(launch, {std::filesystem::current_path()});
  std::cerr << fmt::format("{}({})\n{}\n", launch.kernel, join(proposal.parameters), proposal_notice);
  std::cout << experiment_text(proposal.experiment);
  return nothing_wrong;
}

ExitStatus report(const Options& options) {
  const SharedRecording recording = open_recording(options);
  if (!options.html) return print_report(*recording, options);
  if (options.output.empty() && options.json)
    refuse("--html and --json cannot both be printed. Name a file for the page");
  if (!options.output.empty()) check_output(options.output, {options.file}, "--html");
  const std::string page =
      report_page(recording, Path(options.file).filename(), recording->sweep() ? &*recording->sweep() : nullptr);
  if (options.output.empty()) {
    std::cout << page;
  } else {
    save_text(options.output, page);
    std::cout << (options.json ? report_json(*recording) : fmt::format("Wrote {}\n", options.output));
  }
  return recording->has_errors() ? found_errors : nothing_wrong;
}

ExitStatus export_buffer(const Options& options) {
  const SharedRecording recording = open_recording(options);
  check_output(options.output, {options.file});
  ElementReader elements(*recording, options.buffer, options.step);
  const ExportFormat named = export_format_of(options.output);
  const bool npy_anyway = named == ExportFormat::raw && options.export_pitch.empty();
  if (npy_anyway) std::cerr << "bufscope-cli: note: this is a .npy file. For a raw one, add --pitch tight.\n";
  export_with_note(elements, npy_anyway ? ExportFormat::npy : named, options);
  const RecordedObject& buffer = *recording->find_buffer(options.buffer);
  const RecordedObject& allocation = recording->object(buffer.allocation);
  if (allocation.snapshot_after(options.step)->uninitialised != ContentsId{}) {
    std::cerr << fmt::format("bufscope-cli: note: {} has elements that nothing wrote. They hold poison.\n",
                             allocation.name);
  }
  const Layout& layout = *buffer.layout;
  const Json written{{"buffer", options.buffer},
                     {"file", options.output},
                     {"width", layout.width()},
                     {"height", layout.height()},
                     {"type", name_of(layout.type)}};
  std::cout << (options.json ? json_text(written, 2)
                             : fmt::format("Wrote {} ({} {}) to {}", options.buffer, describe(layout.extent),
                                           name_of(layout.type), options.output))
            << '\n';
  return nothing_wrong;
}

ExitStatus fail(const std::exception& error, ExitStatus status, const Options& options) {
  std::cerr << "bufscope-cli: " << error.what() << '\n';
  if (options.json)
    std::cout << json_text(Json{{"error", error.what()}, {"exit", static_cast<int>(status)}}, 2) << '\n';
  return status;
}

template <class Value>
CLI::Option* add_value(CLI::App& command, const char* name, Value& value, const char* type, const char* meaning) {
  return command.add_option(name, value, meaning)->type_name(type)->allow_extra_args(false);
}

void add_sweep_options(CLI::App& sweep, Options& options) {
  const auto add = [&](const char* name, auto& value, const char* type, const char* meaning) {
    return add_value(sweep, name, value, type, meaning);
  };
  add("EXPERIMENT", options.file, "FILE", "The experiment's JSON file")->required();
  add("--pitch", options.pitch, "LIST", "The pitches to compare; by default the presets");
  add("--buffer", options.choice.buffers, "NAME", "Change only these buffers' pitches")->delimiter(',');
  add("--over", options.choice.over, "KEY=LIST", "Sweep this instead; --pitch then gives the series");
  add("--series", options.choice.series, "KEY=LIST", "Repeat the sweep for each of these");
  add("--launch", options.choice.launches, "STEP", "Time only these launches; by default all together")->delimiter(',');
  add("--device", options.device, "ID", "opencl:N, cuda:N, or sim to compare sectors");
  sweep.add_flag("--cold", options.sweep.cold, "Empty the cache before each timed launch");
  sweep.add_flag("--counts", options.sweep.counts, "Add the simulator's sectors");
  add("--budget", options.budget_s, "SECONDS", "How long to sample while verdicts are open")->capture_default_str();
  add("--least", options.least_percent, "PERCENT", "The least difference that matters")->capture_default_str();
  add("--tolerance", options.tolerance, "SHARE", "How far floating-point outputs may differ")->capture_default_str();
  add("--timeout", options.timeout_s, "SECONDS", "The longest that one kernel may run")->capture_default_str();
  add("--csv", options.csv, "OUT.csv", "Write the points for a spreadsheet");
  add("-o,--output", options.output, "OUT.bufscope", "Save a recording with the sweep in it");
  std::string keys = "Keys, and what their lists take, with commas between:";
  for (const SweepKey& key : sweep_keys()) keys += fmt::format("\n  {:<9}{}", key.name, key.meaning);
  sweep.footer(keys + "\nNAME.pitch, NAME.width and NAME.origin change one buffer or view alone.");
}

void add_inspect_options(CLI::App& inspect, Options& options) {
  InspectOptions& given = options.inspect;
  const auto add = [&](const char* name, auto& value, const char* type, const char* meaning) {
    return add_value(inspect, name, value, type, meaning);
  };
  add("FILE", options.file, "", "A raw file, a .npy file or a picture")->required();
  add("--type", given.type, "T", "The element's type, such as f32 or u8x3");
  add("--format", given.format, "NAME",
      "Or a pixel format: nv12, nv21, nv24, i420, p010, yuyv, uyvy, rgb, bgr, rgba, bgra, argb, abgr");
  add("--byte-order", given.byte_order, "", "Of its scalars")
      ->transform(CLI::IsMember({"little", "big"}, CLI::ignore_case));
  add("--width", given.width, "N", "In elements or pixels");
  add("--height", given.height, "N", "Of one frame; by default all the rows that fit");
  add("--pitch", given.pitch, "P", "Bytes from row to row, or tight, align:N or pad:N");
  add("--offset", given.offset, "N", "Bytes before the first frame");
  add("--rows", given.rows, "N", "The height with its padding, such as 1088");
  add("--plane-pitch", given.plane_pitches, "K=P", "A later plane's own pitch");
  add("--plane-offset", given.plane_offsets, "K=N", "Where a later plane starts in its frame");
  add("--matrix", given.matrix, "", "How YUV becomes colours")
      ->check(CLI::IsMember(std::vector<std::string>(colour_matrices.begin(), colour_matrices.end())));
  add("--plane", given.plane, "K", "From 0. Without it, --export writes the colour picture");
  add("--frame", given.frame, "K", "From 0");
  add("--region", given.region, "X,Y,W,H", "For the statistics and --find");
  add("--find", given.find, "VALUE", "The first element with this value, nan or inf");
  CLI::Option* compare =
      add("--compare", given.compare, "FILE", "Compare with another file of this size, at any pitch");
  add("--compare-pitch", given.compare_pitch, "P", "That file's pitch; by default guessed")->needs(compare);
  add("--compare-offset", given.compare_offset, "N", "That file's offset")->needs(compare);
  add("--tolerance", given.tolerance, "AMOUNT", "The largest difference that counts as equal")->needs(compare);
  CLI::Option* output = add("--export", options.output, "OUT", "Write it without padding, as .npy, .png or else raw");
  add("--export-pitch", options.export_pitch, "P", "Write a raw file at this pitch instead")->needs(output);
  inspect.footer("What is left out is taken from the file's header or name, or guessed from its contents.");
}

int dispatch(int argc, char** argv, Options& options) {
  CLI::App app("Runs bufscope experiments and reads their recordings.", "bufscope-cli");
  app.footer("Exit status: 0 nothing wrong, 1 an error was found, 2 bad input, 3 the device is missing or failed.");
  app.set_version_flag("--version", "bufscope-cli " BUFSCOPE_VERSION);
  app.require_subcommand(0, 1);
  app.add_flag("--json", options.json, "Print one JSON object");
  ExitStatus (*chosen)(const Options&) = nullptr;
  const auto command = [&](const char* name, const char* summary, ExitStatus (*action)(const Options&)) {
    CLI::App* added = app.add_subcommand(name, summary)->callback([&chosen, action] { chosen = action; });
    added->add_flag("--json", options.json, "Print one JSON object");
    return added;
  };

  command("devices", "List the devices, and why a back end is missing", devices);
  CLI::App* init_command = command("init", "Print an experiment that is proposed for a kernel file", init);
  init_command->add_option("KERNEL_FILE", options.file, "A .cl, .cu or .ptx file")->required();
  init_command->add_option("--kernel", options.kernel, "Which kernel; by default the first")->type_name("NAME");
  init_command->add_option("-D", options.definitions, "Define a macro")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
  init_command->add_option("-I", options.include_folders, "Search a folder for includes")
      ->type_name("FOLDER")
      ->allow_extra_args(false);
  CLI::App* run_command = command("run", "Run an experiment and print its report", run);
  run_command->add_option("EXPERIMENT", options.file, "The experiment's JSON file")->required();
  run_command->add_option("--device", options.device, "opencl:N, cuda:N or sim; by default the first listed that suits")
      ->type_name("ID");
  CLI::Option* output =
      run_command->add_option("-o,--output", options.output, "Save the recording")->type_name("OUT.bufscope");
  run_command->add_option("--vary", options.vary, "Run at each width, height or pitch, and list those with findings")
      ->type_name("width=FROM..TO")
      ->excludes(output);
  run_command->add_option("--previous", options.previous, "The run before, for steps that compare with it")
      ->type_name("FILE.bufscope");
  run_command->add_option("--timeout", options.timeout_s, "The longest that one kernel may run")
      ->type_name("SECONDS")
      ->capture_default_str();
  run_command->add_flag("--once", options.once, "Run each launch once, for a profiler: no second poison and no timing");
  add_sweep_options(*command("sweep", "Compare pitches, or other settings, and recommend one", sweep_command), options);

  add_inspect_options(*command("inspect", "Open a buffer dump, and find its pitch", inspect_command), options);
  CLI::App& capture =
      *command("capture", "Record an OpenCL program's objects, launches and transfers", capture_command);
  add_value(capture, "-o,--output", options.output, "OUT.bufscope", "The recording to write")->required();
  add_value(capture, "--snapshots", options.capture.snapshots, "none|all|KERNEL",
            "Keep the buffers of these kernels' launches, before and after")
      ->delimiter(',');
  add_value(capture, "--budget", options.capture.budget_mib, "MIB", "The most that different snapshots may take")
      ->capture_default_str();
  capture.add_option("PROGRAM", options.capture.command, "After --, the program and its arguments")
      ->type_name("")
      ->required();
  capture.positionals_at_end()->footer(
      "It exits with the program's own status. With --json, the program's output goes to standard error.");

  CLI::App& lab = *command("lab", "Write a captured launch as an experiment", lab_command);
  add_value(lab, "FILE", options.file, "", "A recording from capture")->required();
  add_value(lab, "--launch", options.capture.launch, "STEP|KERNEL",
            "Which launch; by default the first that has snapshots");
  add_value(lab, "-o,--output", options.output, "OUT.json",
            "The experiment to write; its inputs go to a folder beside it")
      ->required();

  CLI::App* nsight_command = command("nsight", "Compare the simulator's counts with Nsight Compute's", nsight);
  nsight_command->add_option("EXPERIMENT", options.file, "The experiment's JSON file")->required();
  nsight_command->add_option("--device", options.device, "cuda:N; by default cuda:0")->type_name("ID");
  nsight_command->add_option("--timeout", options.timeout_s, "The longest that one kernel may run")
      ->type_name("SECONDS");
  CLI::App* report_command = command("report", "Print a recording's report", report);
  report_command->add_option("FILE", options.file, "A .bufscope recording")->required();
  CLI::Option* html = report_command->add_flag("--html", options.html, "As one page with pictures and plots");
  report_command->add_option("OUT,-o,--output", options.output, "The page's file; by default standard output")
      ->type_name("OUT.html")
      ->needs(html);
  CLI::App* export_command = command("export", "Write a buffer's last contents, without padding", export_buffer);
  export_command->add_option("FILE", options.file, "A .bufscope recording")->required();
  export_command->add_option("--buffer", options.buffer, "A buffer or a view")->type_name("NAME")->required();
  export_command->add_option("-o,--output", options.output, "The .npy or .png file to write")
      ->type_name("OUT.npy")
      ->required();
  export_command->add_option("--pitch", options.export_pitch, "Write a raw file, with rows this far apart")
      ->type_name("tight|BYTES|align:N");
  export_command->add_option("--step", options.step, "Take the contents after this step instead")->type_name("N");
  for (CLI::App* reader : {&lab, report_command, export_command})
    add_value(*reader, "--layout", options.capture.layouts, "BUFFER=LAYOUT",
              "Correct a captured buffer's layout, as in buffer1=640x480,f32,pitch2560");

  command("worker", "", [](const Options&) -> ExitStatus { serve_parent(); })->group("");

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    refuse("{}. --help lists the commands and their options", error.what());
  }
  if (chosen != nullptr) return chosen(options);
  std::cerr << app.help();
  return bad_input;
}

}  // namespace

int main(int argc, char** argv) {
  Options options;
  try {
    return dispatch(argc, argv, options);
  } catch (const DeviceError& error) {
    return fail(error, device_failed, options);
  } catch (const std::exception& error) {
    return fail(error, bad_input, options);
  }
}

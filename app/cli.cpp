// bufscope-cli: the options of its commands, and the worker process behind both programs.
#include <CLI/CLI.hpp>
#include <csignal>
#include <iostream>

#include "app/commands.hpp"
#include "core/dumps/pixel_formats.hpp"
#include "core/recording/row_json.hpp"
#include "core/support/temporary.hpp"
#include "core/support/text.hpp"

namespace {

using namespace bufscope;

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

void add_experiment_options(CLI::App& command, Options& options, const char* devices) {
  add_value(command, "EXPERIMENT", options.file, "FILE", "The experiment's JSON file")->required();
  add_value(command, "--device", options.device, "ID", devices);
  add_value(command, "--timeout", options.timeout_s, "SECONDS", "The longest that one kernel may run")
      ->capture_default_str();
}

void add_sweep_options(CLI::App& sweep, Options& options) {
  const auto add = [&](const char* name, auto& value, const char* type, const char* meaning) {
    return add_value(sweep, name, value, type, meaning);
  };
  add_experiment_options(sweep, options, "opencl:N, cuda:N, or sim to compare sectors");
  add("--pitch", options.pitch, "LIST", "The pitches to compare; by default the presets");
  add("--buffer", options.choice.buffers, "NAME", "Change only these buffers' pitches")->delimiter(',');
  add("--over", options.choice.over, "KEY=LIST", "Sweep this instead; --pitch then gives the series");
  add("--series", options.choice.series, "KEY=LIST", "Repeat the sweep for each of these");
  add("--launch", options.choice.launches, "STEP", "Time only these launches; by default all together")->delimiter(',');

  sweep.add_flag("--cold", options.sweep.cold, "Empty the cache before each timed launch");
  sweep.add_flag("--counts", options.sweep.counts, "Add the simulator's sectors");
  add("--budget", options.budget_s, "SECONDS", "How long to sample while verdicts are open")->capture_default_str();
  add("--least", options.least_percent, "PERCENT", "The least difference that matters")->capture_default_str();
  add("--tolerance", options.tolerance, "SHARE", "How far floating-point outputs may differ")->capture_default_str();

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
  add("--format", given.format, "NAME", "Or a pixel format, such as nv12, i420, p010, yuyv, rgb, bgra or bgr0");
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
  add("--frame", given.frame, "K", "From 0. Without it, --find and --compare take all frames");
  add("--region", given.region, "X,Y,W,H", "For the statistics and --find");
  add("--find", given.find, "VALUE", "The first element with this value, nan or inf");
  CLI::Option* compare =
      add("--compare", given.compare, "FILE", "Compare with another file of this size, at any pitch");
  add("--compare-pitch", given.compare_pitch, "P", "That file's pitch; by default guessed")->needs(compare);
  add("--compare-offset", given.compare_offset, "N", "That file's offset")->needs(compare);
  add("--tolerance", given.tolerance, "AMOUNT", "The largest difference that counts as equal")->needs(compare);
  CLI::Option* output = add("--export", options.output, "OUT", "Write it without padding, as .npy, .png or else raw");
  add("--export-pitch", options.export_pitch, "P", "Write a raw file at this pitch instead")->needs(output);
  add("-o,--output", given.recording, "OUT.bufscope", "Save the frame's planes as a recording, with their layouts");
  inspect.footer("What is left out is taken from the file's header or name, or guessed from its contents.");
}

void add_recording_options(CLI::App& command, Options& options) {
  add_value(command, "FILE", options.file, "", "A .bufscope recording")->required();
  add_value(command, "--layout", options.capture.layouts, "BUFFER=LAYOUT",
            "Correct a buffer's layout and judge its findings again, as in buffer1=640x480,f32,pitch2560");
}

void add_init_options(CLI::App& init, Options& options) {
  add_value(init, "KERNEL_FILE", options.file, "", "A .cl, .cu or .ptx file")->required();
  add_value(init, "--kernel", options.kernel, "NAME", "Which kernel; by default the first");
  add_value(init, "-D", options.definitions, "NAME=VALUE", "Define a macro");
  add_value(init, "-I", options.include_folders, "FOLDER", "Search a folder for includes");
}

std::vector<CLI::Option*> add_verdict_options(CLI::App& command, Options& options) {
  CheckOptions& given = options.check;
  return {
      add_value(command, "--allow", given.allow, "KIND[:KERNEL]", "Count such findings, but do not list them or fail"),
      add_value(command, "--fail-on", given.fail_on, "KIND", "Fail on such warnings too")->delimiter(','),
      add_value(command, "--max-sectors", given.max_sectors, "FACTOR",
                "Fail if a launch takes more than this many times the ideal sectors"),
      add_value(command, "--max-wavefronts", given.max_wavefronts, "FACTOR",
                "The same for the wavefronts of shared memory"),
      add_value(command, "--junit", given.junit, "OUT.xml", "Also write the verdict as JUnit XML"),
      add_value(command, "--sarif", given.sarif, "OUT.sarif", "Also write the findings as SARIF")};
}

void add_grade_options(CLI::App& grade, Options& options) {
  add_value(grade, "FOLDER", options.file, "", "A file, or a folder with one, for each student")->required();
  CLI::Option* experiment = add_value(grade, "--experiment", options.experiment, "FILE",
                                      "Run this on sim, with each student's kernel file in place of its own");
  add_value(grade, "--replace", options.replaced, "FILE", "Which of its kernel files, if it has several")
      ->needs(experiment);
  add_value(grade, "--csv", options.csv, "OUT.csv", "Write a row for each student");
  add_value(grade, "--timeout", options.timeout_s, "SECONDS", "The longest that one kernel or program may run")
      ->capture_default_str();
  add_verdict_options(grade, options);
  grade.footer(
      "Without --experiment it checks whole programs, whose host code runs with your rights, and reads handed-in "
      "answers.");
}

void add_check_options(CLI::App& check, Options& options) {
  check.add_option("SOURCE", options.check.sources, "The program's .cu and .cpp files, or a .py script")->type_name("");
  add_value(check, "-D", options.definitions, "NAME[=VALUE]", "Define a macro");
  add_value(check, "-I", options.include_folders, "FOLDER", "Look for headers there");
  add_value(check, "--nvcc-option", options.check.nvcc_options, "X",
            "Pass this to nvcc, as in --nvcc-option -rdc=true");
  add_value(check, "-o,--output", options.output, "OUT.bufscope", "Save a recording, with snapshots for the window");
  add_value(check, "--budget", options.capture.budget_mib, "MIB", "The most that its snapshots may take")
      ->capture_default_str();
  add_value(check, "--timeout", options.timeout_s, "SECONDS", "The longest that one launch may run")
      ->capture_default_str();
  add_value(check, "--pitch", options.pitch, "LIST",
            "Run once for each pitch that pitched allocations get, as in native,pad:64");
  add_value(check, "--each-output", options.check.each_output, "FOLDER",
            "Save each pitch's recording there, as pitch-1.bufscope and so on");
  add_verdict_options(check, options);
  check.footer(
      "After -- come the program's arguments; or without source files, any command: an OpenCL program, Python, or a "
      "CUDA program that was built with "
      "`nvcc-flags`.\n"
      "With --json, the program's output goes to standard error.");
}

void add_run_options(CLI::App& run, Options& options) {
  add_experiment_options(run, options, "opencl:N, cuda:N or sim; by default the first listed that suits");
  CLI::Option* output = add_value(run, "-o,--output", options.output, "OUT.bufscope", "Save the recording");
  CLI::Option* vary = add_value(run, "--vary", options.vary, "width=FROM..TO",
                                "Run at each width, height or pitch, and list those with findings")
                          ->excludes(output);
  for (CLI::Option* verdict : add_verdict_options(run, options)) verdict->excludes(vary);
  add_value(run, "--source", options.sources, "[OLD=]FILE",
            "Take the kernels from this file, in place of the experiment's");
  add_value(run, "--previous", options.previous, "FILE.bufscope", "The run before, for steps that compare with it");
  run.add_flag("--once", options.once, "Run each launch once, for a profiler: no second poison and no timing");
}

void add_capture_options(CLI::App& capture, Options& options) {
  add_value(capture, "-o,--output", options.output, "OUT.bufscope", "The recording to write")->required();
  add_value(capture, "--snapshots", options.capture.snapshots, "none|all|KERNEL",
            "Keep the buffers of these kernels' launches, before and after")
      ->delimiter(',');
  add_value(capture, "--budget", options.capture.budget_mib, "MIB", "The most that different snapshots may take")
      ->capture_default_str();
  add_value(capture, "--logs", options.capture.logs, "FOLDER",
            "Run nothing, but save a capture whose first save failed");
  capture.add_option("PROGRAM", options.capture.command, "After --, the program and its arguments")->type_name("");
  capture.positionals_at_end()->footer(
      "It exits with the program's own status, or 3 if that is 0 and nothing was saved. With --json, the program's "
      "output goes to standard error.");
}

void add_lab_options(CLI::App& lab, Options& options) {
  add_recording_options(lab, options);
  add_value(lab, "--launch", options.capture.launch, "STEP|KERNEL",
            "Which launch; by default the first that has snapshots");
  add_value(lab, "-o,--output", options.output, "OUT.json",
            "The experiment to write; its inputs go to a folder beside it")
      ->required();
}

void add_nsight_options(CLI::App& nsight, Options& options) {
  add_experiment_options(nsight, options, "cuda:N; by default cuda:0");
}

void add_selftest_options(CLI::App& selftest, Options& options) {
  add_value(selftest, "--device", options.device, "ID", "opencl:N, cuda:N or sim; by default the first listed");
  add_value(selftest, "-o,--output", options.output, "REPORT.json",
            "The report to write; by default bufscope-selftest.json");
}

void add_report_options(CLI::App& report, Options& options) {
  add_recording_options(report, options);
  CLI::Option* html = report.add_flag("--html", options.html, "As one page with pictures and plots");
  add_value(report, "OUT,-o,--output", options.output, "OUT.html", "The page's file; by default standard output")
      ->needs(html);
}

void add_export_options(CLI::App& command, Options& options) {
  add_recording_options(command, options);
  add_value(command, "--buffer", options.buffer, "NAME", "A buffer or a view")->required();
  add_value(command, "-o,--output", options.output, "OUT.npy", "The .npy or .png file to write")->required();
  add_value(command, "--pitch", options.export_pitch, "tight|BYTES|align:N",
            "Write a raw file, with rows this far apart");
  add_value(command, "--step", options.step, "N", "Take the contents after this step instead");
}

int dispatch(int argc, char** argv, Options& options) {
  CLI::App app(
      "Checks CUDA, OpenCL and Python programs without a GPU, runs experiments, and reads recordings and dumps.",
      "bufscope-cli");
  app.footer("Exit status: 0 nothing wrong, 1 an error was found, 2 bad input, 3 the device is missing or failed.");
  app.set_version_flag("--version", "bufscope-cli " BUFSCOPE_VERSION);
  app.require_subcommand(0, 1);
  app.add_flag("--json", options.json, "Print one JSON object");
  ExitStatus (*chosen)(const Options&) = nullptr;
  const auto command = [&](const char* name, const char* summary, ExitStatus (*action)(const Options&)) -> CLI::App& {
    CLI::App* added = app.add_subcommand(name, summary)->callback([&chosen, action] { chosen = action; });
    added->add_flag("--json", options.json, "Print one JSON object");
    return *added;
  };

  add_check_options(
      command("check", "Run a CUDA, OpenCL or Python program on the simulator, and report its faults", check_command),
      options);
  command("nvcc-flags", "Print the flags for building a program that `check` can run", nvcc_flags_command);
  command("setup", "Fetch NVIDIA's compiler, if there is none", setup_command)
      .add_flag("--yes", options.check.agrees, "Agree to its licence without being asked");
  command("devices", "List the devices, and why a back end is missing", devices_command);
  add_init_options(command("init", "Print an experiment that is proposed for a kernel file", init_command), options);
  add_run_options(command("run", "Run an experiment and print its report", run_command), options);
  add_sweep_options(command("sweep", "Compare pitches, or other settings, and recommend one", sweep_command), options);
  add_inspect_options(command("inspect", "Open a buffer dump, and find its pitch", inspect_command), options);
  add_capture_options(command("capture", "Record an OpenCL program's objects, launches and transfers", capture_command),
                      options);
  add_lab_options(command("lab", "Write a captured launch as an experiment", lab_command), options);
  add_nsight_options(command("nsight", "Compare the simulator's counts with Nsight Compute's", nsight_command),
                     options);
  add_report_options(command("report", "Print a recording's report", report_command), options);
  add_export_options(command("export", "Write a buffer's last contents, without padding", export_command), options);
  add_selftest_options(command("selftest", "Check a device, and write a report for a bug report", selftest_command),
                       options);
  add_grade_options(command("grade", "Judge a folder of submissions", grade_command), options);
  add_value(command("lesson", "Work through a lesson that you wrote, and print its answers", lesson_command), "LESSON",
            options.file, "FILE", "Its .md file")
      ->required();
  command("worker", "", [](const Options&) -> ExitStatus { serve_parent(); }).group("");

  // The parser would take what follows -- for more source files.
  const std::vector<std::string> words(argv + 1, argv + argc);
  const auto verb = std::ranges::find_if(words, [](const std::string& word) { return !word.starts_with('-'); });
  if (const auto dashes = std::ranges::find(words, "--"); dashes != words.end() && verb < dashes && *verb == "check") {
    options.check.after_dashes.assign(dashes + 1, words.end());
    argc = 1 + static_cast<int>(dashes - words.begin());
  }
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
  clean_up_temporary_files();
  // A write past `ulimit -f` then fails as on a full disk. Unlike SIG_IGN, a handler does not pass to our children.
  std::signal(SIGXFSZ, [](int) {});
  Options options;
  int status = nothing_wrong;
  try {
    status = dispatch(argc, argv, options);
  } catch (const DeviceError& error) {
    status = fail(error, device_failed, options);
  } catch (const std::exception& error) {
    status = fail(error, bad_input, options);
  }
  return status_after_output("bufscope-cli", status);
}

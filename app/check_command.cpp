// The commands for whole programs.
#include <unistd.h>

#include <csignal>
#include <iostream>

#include "app/commands.hpp"
#include "core/compilers/setup.hpp"
#include "core/compilers/toolkit.hpp"
#include "core/programs/check_program.hpp"
#include "core/programs/nvcc_flags.hpp"
#include "core/programs/program_sources.hpp"
#include "core/recording/row_json.hpp"
#include "core/report/pitch_runs.hpp"
#include "core/report/report.hpp"
#include "core/support/temporary.hpp"

namespace bufscope {
namespace {

std::vector<std::string> compiler_options(const Options& options) {
  std::vector<std::string> all = options.check.nvcc_options;
  for (const std::string& definition : options.definitions) all.push_back("-D" + definition);
  for (const std::string& folder : options.include_folders) all.push_back("-I" + folder);
  return all;
}

/// Each run's output is kept for comparing, and the first one's is shown.
std::vector<PitchRun> run_at_each(const std::vector<PitchPolicy>& pitches, CheckRequest request) {
  std::vector<PitchRun> runs;
  request.keeps_output = pitches.size() > 1;
  for (const PitchPolicy pitch : pitches) {
    if (request.keeps_output) std::cerr << fmt::format("Running at the pitch {}\n", name_of(pitch));
    request.pitch = pitch;
    runs.push_back({pitch, check_program(request)});
    if (runs.size() == 1)
      (request.output_to_errors ? std::cerr : std::cout) << runs.front().result.output << std::flush;
    const int signal = runs.back().result.recording->program->signal;
    if (signal == SIGINT || signal == SIGTERM || signal == SIGKILL) break;
  }
  return runs;
}

void print_runs(const std::vector<PitchRun>& runs, std::size_t shown, bool as_json) {
  const Recording& recording = *runs[shown].result.recording;
  if (runs.size() == 1) {
    std::cout << (as_json ? report_json(recording) : report_text(recording));
  } else if (as_json) {
    std::cout << pitch_runs_json(runs, shown);
  } else {
    std::cout << fmt::format("\nAt the pitch {}:\n{}\n{}", name_of(runs[shown].setting), report_text(recording),
                             pitch_runs_text(runs));
  }
  std::cout << std::flush;
}

Path recording_of_pitch(const Options& options, std::size_t index) {
  return Path(options.check.each_output) / fmt::format("pitch-{}.bufscope", index + 1);
}

/// Returns false, after saying why, if it could only be saved in the temporary folder. Throws if not even there.
bool save_or_rescue(const Recording& recording, const Path& path) {
  try {
    recording.save(path);
    return true;
  } catch (const InputError& error) {
    std::cerr << "bufscope-cli: " << error.what() << '\n';
  }
  TemporaryFolder rescue;
  recording.save(rescue.path() / path.filename());
  std::cerr << fmt::format("bufscope-cli: the recording is in {} instead\n",
                           (rescue.keep_as("bufscope-check") / path.filename()).string());
  return false;
}

void say(const Options& options, const std::string& sentence, const Json& json) {
  std::cout << (options.json ? json_text(json, 2) : sentence) << '\n';
}

}  // namespace

ExitStatus check_command(const Options& options) {
  CheckOptions given = options.check;
  // `check script.py` stands for `check -- python3 script.py`.
  if (given.sources.size() == 1 && is_a_script(given.sources.front())) {
    static_cast<void>(File::open(given.sources.front()));
    given.after_dashes.insert(given.after_dashes.begin(), {"python3", std::exchange(given.sources, {}).front()});
  }
  if (given.sources.empty() && given.after_dashes.empty())
    refuse("give the program's source files, or after -- a program that is already built");
  if (given.sources.empty() && !compiler_options(options).empty())
    refuse("-D, -I and --nvcc-option are for source files, and none is given");
  CheckRequest request{.command = given.after_dashes,
                       .shown_command = given.sources,
                       .timeout_s = timeout_of(options),
                       .budget_bytes = options.output.empty() && given.each_output.empty() ? 0 : budget_of(options),
                       .allowances = allowances_of(options),
                       .output_to_errors = options.json};
  request.shown_command.insert(request.shown_command.end(), given.after_dashes.begin(), given.after_dashes.end());
  const PassRules rules = rules_of(options);
  const auto pitches =
      in_field("--pitch", [&] { return parse_pitches(options.pitch.empty() ? "native" : options.pitch); });
  std::vector<Path> inputs{request.shown_command.begin(), request.shown_command.end()};
  if (given.sources.empty()) inputs.push_back(find_program(request.command.front()));
  if (!options.output.empty()) check_output(options.output, inputs);

  check_ci_outputs(options, inputs);
  if (!given.each_output.empty()) check_output(recording_of_pitch(options, 0), inputs, "--each-output");

  const TemporaryFolder folder;
  if (!given.sources.empty()) {
    std::cerr << fmt::format("Building {}\n", join(given.sources, " "));
    std::string warnings;
    const Path built = build_program(given.sources, compiler_options(options), folder.path(), warnings);
    std::cerr << warnings;
    request.command = command_for(built, given.sources.front(), given.after_dashes);
  }
  const std::vector<PitchRun> runs = run_at_each(pitches, request);
  std::vector<TestCase> cases;
  cases.reserve(runs.size());
  for (const PitchRun& run : runs)
    cases.push_back(test_case_of(Path(request.shown_command.front()).filename().string() +
                                     (pitches.size() > 1 ? " at the pitch " + name_of(run.setting) : ""),
                                 *run.result.recording, rules));
  // The first that fails, or else the first.
  std::size_t shown = std::ranges::find_if(runs, is_wrong) - runs.begin();
  if (shown == runs.size())
    shown = (std::ranges::find_if_not(cases, passes, &TestCase::objections) - cases.begin()) % cases.size();
  print_runs(runs, shown, options.json);
  bool is_whole = true;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const std::string& lacked = runs[i].result.lacked;
    if (lacked.empty()) continue;
    is_whole = false;
    std::cerr << "bufscope-cli: " << lacked << '\n';
    cases[i].objections.insert(cases[i].objections.begin(), {"not-checked", lacked});
  }
  const bool has_a_verdict = std::ranges::any_of(runs, is_wrong);
  try {
    if (!options.output.empty() && !save_or_rescue(*runs[shown].result.recording, options.output)) return bad_input;
    for (std::size_t i = 0; i < runs.size() && !given.each_output.empty(); ++i)
      runs[i].result.recording->save(recording_of_pitch(options, i));
    const ExitStatus status = conclude(cases, options);
    return is_whole || has_a_verdict ? status : device_failed;
  } catch (const InputError& error) {
    std::cerr << "bufscope-cli: " << error.what() << '\n';
    return bad_input;
  }
}

ExitStatus nvcc_flags_command(const Options& options) {
  const std::string flags = fmt::format("{} {}", code_flags, runtime_flag);
  say(options, flags, {{"flags", split(flags, " ")}});
  return nothing_wrong;
}

ExitStatus setup_command(const Options& options) {
  const auto report = [&](const char* lead) {
    const Path nvcc = cuda::find_nvcc().nvcc;
    say(options, fmt::format("{}: {}", lead, nvcc.string()), {{"nvcc", nvcc.string()}});
    return nothing_wrong;
  };
  try {
    return report("There is a compiler already");
  } catch (const DeviceError&) {
    std::cerr << cuda::describe_setup() << '\n';
  }
  if (!options.check.agrees) {
    if (::isatty(STDIN_FILENO) == 0) refuse("nothing was fetched. To agree without being asked, add --yes");
    std::cerr << "Fetch them? [y/N] ";
    std::string answer;
    std::getline(std::cin, answer);
    if (!lower_case(trimmed(answer)).starts_with('y')) refuse("nothing was fetched");
  }
  cuda::fetch_toolkit();
  return report("The compiler is ready");
}

}  // namespace bufscope

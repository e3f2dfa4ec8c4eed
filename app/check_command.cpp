// The commands for whole programs.
#include <unistd.h>

#include <iostream>

#include "app/commands.hpp"
#include "core/compilers/setup.hpp"
#include "core/compilers/toolkit.hpp"
#include "core/programs/check_program.hpp"
#include "core/programs/nvcc_flags.hpp"
#include "core/programs/program_sources.hpp"
#include "core/recording/row_json.hpp"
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

/// A program may look for its data beside its source, so it runs under the name that it would have there.
std::vector<std::string> command_for(const Path& built, const Path& source, const std::vector<std::string>& arguments) {
  std::vector<std::string> command{"bash", "-c", R"(exec -a "$0" "$@")", Path(source).replace_extension(), built};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return command;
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
                       .budget_bytes = options.output.empty() ? 0 : budget_of(options),
                       .allowances = allowances_of(options),
                       .output_to_errors = options.json};
  request.shown_command.insert(request.shown_command.end(), given.after_dashes.begin(), given.after_dashes.end());
  const std::vector<FindingKind> failing = failing_kinds(options);
  std::vector<Path> inputs{request.shown_command.begin(), request.shown_command.end()};
  if (given.sources.empty()) inputs.push_back(find_program(request.command.front()));
  if (!options.output.empty()) check_output(options.output, inputs);

  const TemporaryFolder folder;
  if (!given.sources.empty()) {
    std::cerr << fmt::format("Building {}\n", join(given.sources, " "));
    std::string warnings;
    const Path built = build_program(given.sources, compiler_options(options), folder.path(), warnings);
    std::cerr << warnings;
    request.command = command_for(built, given.sources.front(), given.after_dashes);
  }
  const CheckResult result = check_program(request, folder.path());
  const Recording& recording = *result.recording;

  std::cout << (options.json ? report_json(recording) : report_text(recording)) << std::flush;
  if (!result.lacked.empty()) std::cerr << "bufscope-cli: " << result.lacked << '\n';
  try {
    if (!options.output.empty() && !save_or_rescue(recording, options.output)) return bad_input;
  } catch (const InputError& error) {
    std::cerr << "bufscope-cli: " << error.what() << '\n';
    return bad_input;
  }
  if (!result.lacked.empty()) return device_failed;
  return recording.program->status != 0 ? found_errors : status_of(recording, failing);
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

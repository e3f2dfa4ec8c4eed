#include "core/programs/check_program.hpp"

#include <regex>

#include "core/compilers/setup.hpp"
#include "core/compilers/toolkit.hpp"
#include "core/findings/judge.hpp"
#include "core/lab/experiment/kernel_file.hpp"
#include "core/programs/capture_program.hpp"
#include "core/programs/checked_layouts.hpp"
#include "core/programs/headers.hpp"
#include "core/programs/logs.hpp"
#include "core/programs/nvcc_flags.hpp"
#include "core/programs/program_sources.hpp"
#include "core/support/process.hpp"
#include "core/support/temporary.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

/// The compiler says so as a missing header or function.
void refuse_missing_library(const std::string& log) {
  static const std::regex library(
      R"((undefined reference to `|fatal error: )(cublas|cufft|curand|cusparse|cusolver|cudnn|npp|nccl|nvjpeg|cutensor)[\w.]*)");
  for (const std::string& line : split(log, "\n")) {
    std::smatch found;
    if (line.size() < 1000 && std::regex_search(line, found, library))
      throw DeviceError(fmt::format("the program uses {} ({}), which the simulator does not have", found.str(2),
                                    found.str().substr(found.length(1))));
  }
}

/// Gives `libx.so.13.0.88` the names `libx.so.13.0`, `libx.so.13` and `libx.so` in `folder`.
void link_under_all_names(const Path& library, const Path& folder) {
  for (Path name = library.filename(); name.has_extension(); name.replace_extension())
    std::filesystem::create_symlink(library, folder / name);
}

/// A path that nvcc would split, expand or not know, as it does not know ".CU", is compiled as a copy. The copy's lines
/// still name the real file.
void add_source(const Path& source, const Path& folder, std::vector<std::string>& arguments) {
  static_cast<void>(File::open(source));
  const std::string extension = lower_case(source.extension().string());
  if (source.string().find_first_of(",\"$`\\") == std::string::npos && extension == source.extension())
    return arguments.push_back(source);
  const std::string stem = fmt::format("source-{}", arguments.size());
  std::filesystem::create_directory_symlink(source.parent_path(), folder / stem);
  const std::string copy = stem + extension;
  std::string name = source;
  std::erase_if(name, [](char c) { return c == '"' || c == '\\' || c == '\n'; });
  save_text(folder / copy, fmt::format("#line 1 \"{}\"\n{}", name, read_text(source, max_source_bytes)));
  arguments.insert(arguments.end(), {"-I" + stem, copy});
}

std::string joined_with_earlier(const char* variable, const std::string& first) {
  const std::string earlier = environment(variable);
  return earlier.empty() ? first : first + ':' + earlier;
}

std::map<std::string, std::string> variables_of_check(const Path& folder) {
  const Path vendors = std::filesystem::absolute(folder) / "vendors/";
  std::filesystem::create_directory(vendors);
  save_text(vendors / "bufscope.icd", (simulator_libraries() / "libbufscope-opencl.so").string() + '\n');
  std::map<std::string, std::string> variables{
      {logged::check_variable, std::filesystem::absolute(folder)},
      {"LD_LIBRARY_PATH", joined_with_earlier("LD_LIBRARY_PATH", simulator_libraries())},
      {"LD_PRELOAD", joined_with_earlier("LD_PRELOAD", "libbufscope-compilers.so")},
      // AddressSanitizer otherwise refuses to start behind a preloaded library.
      {"ASAN_OPTIONS", joined_with_earlier("ASAN_OPTIONS", "verify_asan_link_order=0")},
      // PyCUDA runs nvcc.
      {"PATH", environment("PATH") + ':' + (cuda::own_toolkit_folder() / "bin").string()},
      {"OCL_ICD_VENDORS", vendors},
      {"OCL_ICD_FILENAMES", ""},
      {"PYTHONPATH", joined_with_earlier("PYTHONPATH", simulator_libraries() / "python")},
      // Its cache of machine code must neither be read nor get our PTX.
      {"NUMBA_CACHE_DIR", std::filesystem::absolute(folder) / "numba"},
      {"NUMBA_CUDA_DRIVER", simulator_libraries() / "libcuda.so.1"},
      {"NUMBA_ENABLE_CUDASIM", "0"},
      // These choose among the platforms that the user's machine has.
      {"PYOPENCL_CTX", "0"},
      {"OPENCV_OPENCL_DEVICE", ":GPU:0"}};
  turn_off_kernel_caches(variables);
  return variables;
}

}  // namespace

Path simulator_libraries() {
  Path folder = (this_program().parent_path() / "../lib/bufscope/sim").lexically_normal();
  if (!std::filesystem::exists(folder / "libcuda.so.1"))
    throw DeviceError(
        fmt::format("the simulator's libraries in {} are missing. Install bufscope again", folder.string()));
  if (folder.string().find_first_of(":;") != std::string::npos)
    throw DeviceError(fmt::format("LD_LIBRARY_PATH cannot name {}, which has a colon or a semicolon. Move bufscope",
                                  folder.string()));
  return folder;
}

Path build_program(const std::vector<std::string>& sources, const std::vector<std::string>& options, const Path& folder,
                   std::string& log) {
  const cuda::Toolkit toolkit = cuda::find_nvcc();
  // nvcc passes paths through a shell and splits them at commas, so it gets plain names for ours.
  std::filesystem::create_directory_symlink(simulator_libraries(), folder / "ours");
  // The linker asks for the runtime by a name that NVIDIA's wheels lack.
  std::filesystem::create_symlink(fmt::format("ours/libcudart.so.{}", toolkit.major), folder / "libcudart.so");
  // In wheels, nvcc also looks for its static libraries in the wrong folder.
  std::filesystem::create_directory_symlink(toolkit.nvcc.parent_path() / "../lib", folder / "theirs");
  std::vector<std::string> arguments = split(code_flags, " ");
  arguments.insert(arguments.end(), {runtime_flag, "-L.", "-Ltheirs", "-Wno-deprecated-gpu-targets"});
  for (const std::string& source : sources)
    add_source(std::filesystem::absolute(source).lexically_normal(), folder, arguments);
  for (const std::string& option : options) {
    const bool names_a_folder = option.size() > 2 && (option.starts_with("-I") || option.starts_with("-L"));
    arguments.push_back(names_a_folder ? option.substr(0, 2) + std::filesystem::absolute(option.substr(2)).string()
                                       : option);
  }
  arguments.insert(arguments.end(), {"-Xlinker=--as-needed", "-Lours", "-l:libcuda.so.1", "-Xlinker=-rpath-link=ours"});
  if (!toolkit.nvrtc.empty()) {
    // NVRTC looks for its builtins only on the path that its caller hands down.
    for (const Path& library : {toolkit.nvrtc, toolkit.nvrtc_builtins}) link_under_all_names(library, folder);
    arguments.insert(arguments.end(), {"-lnvrtc", "-Xlinker=--disable-new-dtags", "-Xlinker=-rpath=$ORIGIN"});
  }
  const std::string name = "program";
  arguments.insert(arguments.end(), {"-o", name});
  const ProgramResult result = run_program(toolkit.nvcc, arguments, folder);
  log = result.output;
  if (result.succeeded) return folder / name;
  refuse_missing_library(log);
  refuse("the program does not build:\n{}", trimmed(log));
}

// A program may look for its data beside its source, so it runs under the name that it would have there.
std::vector<std::string> command_for(const Path& built, const Path& source, const std::vector<std::string>& arguments) {
  std::vector<std::string> command{"bash", "-c", R"(exec -a "$0" "$@")", Path(source).replace_extension(), built};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return command;
}

CheckResult check_unattended(const Path& source, CheckRequest request, const std::vector<std::string>& options) {
  const TemporaryFolder folder;
  std::string warnings;
  request.command = is_a_script(source)
                        ? std::vector<std::string>{"python3", std::filesystem::absolute(source)}
                        : command_for(build_program({source}, options, folder.path(), warnings), source, {});
  request.command.insert(request.command.begin(), {"bash", "-c", R"(exec timeout -s KILL "$@" </dev/null)", "bash",
                                                   format_number(request.timeout_s)});
  request.shown_command = {source.filename()};
  request.keeps_output = true;
  return check_program(request);
}

CheckResult check_program(const CheckRequest& request) {
  const TemporaryFolder logs;
  const Path& folder = logs.path();
  constexpr double longest_ms = 1e12;
  logged::Shared shared{.budget_bytes = request.budget_bytes,
                        .timeout_ms = static_cast<Int64>(std::clamp(request.timeout_s * 1000, 1.0, longest_ms)),
                        .pitch = request.pitch};
  File::create(folder / logged::shared_file).write_at(0, bytes_of(shared));
  const File printed = File::scratch();
  const Ending ending = run_attached(request.command, variables_of_check(folder), request.output_to_errors,
                                     request.keeps_output ? &printed : nullptr);
  std::string output(std::min(printed.size(), Int64{16} << 20), ' ');
  printed.read_at(0, std::as_writable_bytes(std::span(output)));
  File::open(folder / logged::shared_file).read_at(0, std::as_writable_bytes(std::span(&shared, 1)));

  Recording recording;
  recording.device = {.id = "sim", .backend = "sim", .name = "Simulator", .kind = "other", .warp_size = warp_lanes};
  ProgramRun& program = recording.program.emplace(ProgramRun{request.shown_command, ending.status, ending.signal});
  ContentsWriter contents(recording);
  Logs logged(folder, recording, contents);
  logged.finish();
  recording.finish();
  LoggedExtras& extras = logged.extras();
  if (logged.processes() == 0 && ending.status == 0)
    throw DeviceError(fmt::format(
        "{} made no CUDA or OpenCL call that reached the simulator, so nothing was checked. If it uses CUDA: {}",
        request.shown_command.front(), how_to_build()));
  const bool is_whole = note_missing_calls(program, shared);
  const bool timed_out = std::ranges::count(recording.incidents, FaultKind::timeout, &Incident::kind) > 0;
  const bool kernel_crashed = std::ranges::count(recording.incidents, FaultKind::crash, &Incident::kind) > 0;
  // After a kernel's crash CUDA frees nothing more.
  program.finished = is_whole && ending.signal == 0 && extras.lacked.empty() && !timed_out && !kernel_crashed;
  if (!extras.lacked.empty()) program.notes.push_back(fmt::format("The check ended early: {}.", extras.lacked));
  if (!is_whole && extras.lacked.empty())
    extras.lacked = "its later calls could not be written down, and so were not checked";
  recording.embedded_files = embed_headers(recording, contents);
  add_sources(recording, contents, std::move(extras.sources), extras.texts);
  find_checked_layouts(recording);
  recording.allowances = request.allowances;
  return {judge(std::move(recording)), extras.lacked, output};
}

}  // namespace bufscope

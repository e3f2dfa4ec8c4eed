#include "core/compilers/clang.hpp"

#include <algorithm>
#include <future>

#include "core/compilers/cache.hpp"
#include "core/compilers/opencl_program.hpp"
#include "core/simulator/ptx/parser.hpp"
#include "core/support/embedded.hpp"
#include "core/support/process.hpp"
#include "core/support/temporary.hpp"
#include "core/support/text.hpp"

namespace bufscope::sim {
namespace {

constexpr Int64 max_output_bytes = Int64{1} << 28;

Path clang() {
  const std::string chosen = environment("BUFSCOPE_CLANG");
  return chosen.empty() ? find_program("clang-15") : std::filesystem::absolute(chosen);
}

Path libclc() {
  const std::string chosen = environment("BUFSCOPE_LIBCLC");
  return chosen.empty() ? Path("/usr/lib/clc/nvptx64--nvidiacl.bc") : std::filesystem::absolute(chosen);
}

/// Changes when the file is replaced.
std::string stamp_of(const Path& file) {
  return fmt::format("{} {} {}", std::filesystem::canonical(file).string(), std::filesystem::file_size(file),
                     std::filesystem::last_write_time(file).time_since_epoch().count());
}

/// Whether other files or the clock may have a say. Lines that are joined may spell anything.
bool may_depend_on_more(std::string text) {
  std::erase_if(text, [](char c) { return c == '\\' || c == '\n' || c == '\r' || c == ' ' || c == '\t'; });
  const auto has = [&](const char* word) { return text.find(word) != std::string::npos; };
  const auto has_directive = [&](const std::string& name) {
    return has(("#" + name).c_str()) || has(("%:" + name).c_str()) || has(("*/" + name).c_str());
  };
  return has_directive("include") || has_directive("import") || has("_include") || has("__DATE") || has("__TIME") ||
         has("?\?/");
}

CompilerOutput run_clang(const std::string& text, const std::vector<std::string>& options,
                         const std::vector<std::string>& goal) {
  if (!has_clang())
    throw DeviceError(
        "OpenCL C on the simulator needs clang-15 and libclc-15. Install them, or set BUFSCOPE_CLANG and "
        "BUFSCOPE_LIBCLC");
  std::vector<std::string> arguments = split(
      "-x cl -cl-std=CL1.2 -target nvptx64-unknown-nvidiacl -march=sm_80 -nocudalib -S -o output -Wno-linker-warnings "
      "-Wno-override-module "
      "-fno-crash-diagnostics -fno-caret-diagnostics -Xclang -finclude-default-header -Xclang "
      "-fdeclare-opencl-builtins "
      "-Xclang -cl-ext=+cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics,+cl_khr_3d_image_writes "
      "-D__OPENCL_VERSION__=120 -D__IMAGE_SUPPORT__=1",
      " ");

  // A source that includes nothing needs no folders, whose aliases differ from run to run.
  const bool is_cached = !may_depend_on_more(text) && std::ranges::count(options, "-mlink-bitcode-file") == 0;
  std::ranges::copy_if(options, std::back_inserter(arguments),
                       [&](const std::string& option) { return !is_cached || !option.starts_with("-I"); });
  arguments.insert(arguments.end(), goal.begin(), goal.end());
  const std::string whole = fmt::format("#line 1 \"{}\"\n{}{}", prelude_name, embedded_text(prelude_name), text);
  const std::string request =
      fmt::format("{}\n{}\n{}\n{}", stamp_of(clang()), stamp_of(libclc()), join(arguments, "\n"), whole);

  if (std::optional<CompilerOutput> known = is_cached ? find_compiled(request) : std::nullopt) return *known;

  const TemporaryFolder folder;
  const File file = nameless_source(whole);
  arguments.push_back(file.alias());
  const ProgramResult result = run_program(clang(), arguments, folder.path());
  if (const auto crash = result.output.find("PLEASE submit"); !result.succeeded)
    refuse("{}{}", PlainOptions::readable(result.output.substr(0, crash)),
           crash == std::string::npos ? "" : " clang crashed while making PTX of it.");
  CompilerOutput output{read_text(folder.path() / "output", max_output_bytes), PlainOptions::readable(result.output)};
  if (is_cached) keep_compiled(request, output);
  return output;
}

CompilerOutput compile_to_ptx(const std::string& text, const std::vector<std::string>& options) {
  // With line tables, or a later DWARF, clang 15 crashes on some calls.
  CompilerOutput output = run_clang(
      text, options,
      {"-O2", "-w", "-gline-directives-only", "-gdwarf-3", "-Xclang", "-mlink-builtin-bitcode", "-Xclang", libclc()});
  // This is how PTX says that it comes from OpenCL, whose barriers and fences have other rules.
  const std::string_view target = "\n.target sm_80";
  if (const auto at = output.text.find(target); at != std::string::npos)
    output.text.insert(at + target.size(), ", texmode_independent");
  return output;
}

}  // namespace

bool has_clang() { return std::filesystem::exists(clang()) && std::filesystem::exists(libclc()); }

std::string opencl_to_ptx(const std::string& text, const std::vector<std::string>& options) {
  return compile_to_ptx(text, options).text;
}

std::string opencl_to_bitcode(const std::string& text, const std::vector<std::string>& options) {
  return run_clang(text, options, {"-O2", "-w", "-gline-directives-only", "-gdwarf-3", "-Xclang", "-emit-llvm-bc"})
      .text;
}

CompilerOutput describe_opencl(const std::string& text, const std::vector<std::string>& options) {
  return run_clang(text, options, {"-O0", "-cl-kernel-arg-info", "-emit-llvm"});
}

OwnPtx build_opencl_file(const OwnSource& source) {
  const PlainOptions options(source);
  const std::string text = source.prepared_text();
  std::future<CompilerOutput> describing =
      std::async(std::launch::async, [&] { return describe_opencl(text, options.words()); });
  std::string ptx = compile_to_ptx(text, options.words()).text;
  const CompilerOutput ir = describing.get();
  const Module module = parse_ptx(ptx, source.path.filename());
  check_kernel_name(kernel_names_in(module), source.kernel);
  Signature signature = kernel_in_ir(ir.text, module.functions.at(source.kernel)).signature;
  return {{source.kernel, std::move(signature), "clang", ir.log}, std::move(ptx)};
}

}  // namespace bufscope::sim

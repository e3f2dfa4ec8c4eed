#include "core/compilers/clang.hpp"

#include <algorithm>
#include <future>

#include "core/compilers/cache.hpp"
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
  return has("include") || has("import") || has("__DATE") || has("__TIME") || has("?\?/");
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
  arguments.insert(arguments.end(), goal.begin(), goal.end());
  // A source that includes nothing needs no folders, whose aliases differ from run to run.
  const bool is_cached = !may_depend_on_more(text);
  std::ranges::copy_if(options, std::back_inserter(arguments),
                       [&](const std::string& option) { return !is_cached || !option.starts_with("-I"); });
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

/// The items of the list that `definition` refers to as `!key !N`. Strings lose their quotes, and numbers their type.
std::vector<std::string> metadata(std::string_view ir, std::string_view definition, const std::string& key) {
  const auto named = definition.find("!" + key + " ");
  if (named == std::string_view::npos) return {};
  definition.remove_prefix(named + key.size() + 2);
  const std::string start = fmt::format("\n{} = !{{", definition.substr(0, definition.find(' ')));
  std::string_view list = ir.substr(std::min(ir.find(start), ir.size() - start.size()) + start.size());
  list = list.substr(0, list.find("}\n"));
  std::vector<std::string> items;
  while (list.size() > 2) {
    const bool is_string = list.starts_with("!\"");
    list.remove_prefix(is_string ? 2 : 4);
    const std::size_t length = std::min(list.find(is_string ? '"' : ','), list.size());
    items.emplace_back(list.substr(0, length));
    list.remove_prefix(std::min(length + (is_string ? 3 : 2), list.size()));
  }
  return items;
}

/// `ir` is LLVM's form of the source, whose metadata describe the kernels' parameters.
Signature signature_in_ir(const std::string& ir, const Module& ptx, const std::string& kernel) {
  check_kernel_name(kernel_names_in(ptx), kernel);
  std::string definition;
  for (const std::string& line : split(ir, "\n")) {
    if (line.starts_with("define") && line.find(" @" + kernel + "(") != std::string::npos) definition = line;
  }
  const Function& entry = ptx.functions.at(kernel);
  const auto facts = [&](const char* key) {
    std::vector<std::string> items = metadata(ir, definition, std::string("kernel_arg_") + key);
    items.resize(entry.parameters.size());
    return items;
  };
  const auto name = facts("name");
  const auto type = facts("type");
  const auto base_type = facts("base_type");
  const auto space = facts("addr_space");
  const auto access = facts("access_qual");
  const auto qualifiers = facts("type_qual");

  Signature signature{kernel};
  for (std::size_t i = 0; i < entry.parameters.size(); ++i) {
    using Kind = Parameter::Kind;
    Parameter parameter{name[i], type[i], Kind::aggregate, std::nullopt,
                        entry.scopes[0].variables.at(entry.parameters[i]).size_bytes()};
    if (base_type[i] == "sampler_t") {
      parameter.kind = Kind::sampler;
    } else if (access[i] != "none") {
      parameter.kind = Kind::image;
      parameter.type = base_type[i];
      parameter.is_writable = access[i] != "read_only";
    } else if (space[i] != "0") {
      point_into(space[i] == "3"   ? "local"
                 : space[i] == "2" ? "constant"
                                   : "global",
                 qualifiers[i].find("const") != std::string::npos, parameter);
    } else if (opencl_scalars.contains(base_type[i])) {
      parameter.kind = Kind::number;
      parameter.scalar = opencl_scalars.at(base_type[i]);
    }
    signature.parameters.push_back(parameter);
  }
  if (const auto sides = metadata(ir, definition, "reqd_work_group_size"); sides.size() == 3)
    signature.required_block = {std::stoll(sides[0]), std::stoll(sides[1]), std::stoll(sides[2])};
  return signature;
}

}  // namespace

bool has_clang() { return std::filesystem::exists(clang()) && std::filesystem::exists(libclc()); }

std::string opencl_to_ptx(const std::string& text) { return compile_to_ptx(text, {}).text; }

OwnPtx build_opencl_file(const OwnSource& source) {
  const PlainOptions options(source);
  const std::string text = source.prepared_text();
  std::future<CompilerOutput> describing = std::async(std::launch::async, [&] {
    return run_clang(text, options.words(), {"-O0", "-cl-kernel-arg-info", "-emit-llvm"});
  });
  std::string ptx = compile_to_ptx(text, options.words()).text;
  const CompilerOutput ir = describing.get();
  Signature signature = signature_in_ir(ir.text, parse_ptx(ptx, source.path.filename()), source.kernel);
  return {{source.kernel, std::move(signature), "clang", ir.log}, std::move(ptx)};
}

}  // namespace bufscope::sim

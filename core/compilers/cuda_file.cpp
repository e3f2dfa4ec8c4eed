#include "core/compilers/cuda_file.hpp"

#include <algorithm>

#include "core/compilers/debug_types.hpp"
#include "core/compilers/file_variables.hpp"
#include "core/compilers/kernel_names.hpp"
#include "core/compilers/options.hpp"
#include "core/simulator/ptx/declarations.hpp"
#include "core/simulator/ptx/parser.hpp"
#include "core/support/error.hpp"
#include "core/support/process.hpp"
#include "core/support/temporary.hpp"
#include "core/support/text.hpp"

namespace bufscope::cuda {
namespace {

constexpr Int64 max_image_bytes = Int64{1} << 30;

/// How the kernel is named to a compiler.
struct KernelAddress {
  std::string expression;
  std::string declarations;  ///< What the expression needs after the user's text.
};

/// The user can choose among overloads as in "scale(float*, int)".
KernelAddress address_by_name(const std::string& kernel) {
  if (!kernel.ends_with(')')) return {"&" + kernel};
  const std::size_t types = kernel.find('(');
  return {fmt::format("static_cast<void (*){}>(&{})", kernel.substr(types), kernel.substr(0, types))};
}

/// For a name that other functions have too, such as the host function that launches the kernel. A twin with the
/// kernel's own parameters gives the type to choose by.
std::optional<KernelAddress> address_by_type(const OwnSource& source) {
  const std::string text = source.text + '\n' + source.included_text;
  const std::size_t arguments = std::min(source.kernel.find('<'), source.kernel.size());
  std::vector<KernelDefinition> found = definitions_of(text, source.kernel);
  const auto takes_the_arguments = [&](const KernelDefinition& one) {
    return one.parameters.size() == source.argument_count;
  };
  if (std::ranges::any_of(found, takes_the_arguments)) std::erase_if(found, std::not_fn(takes_the_arguments));
  if (found.empty()) return std::nullopt;
  if (found.size() > 1 && source.argument_count > 0)
    refuse("{0} kernels are called {1}. Add the types of the one to launch, as in {1}({2})", found.size(),
           source.kernel, join(found.front().parameters));

  const KernelDefinition& kernel = found.front();
  std::string twin =
      fmt::format("{} __global__ void bufscope_twin({});", kernel.template_head, join(kernel.parameters));
  if (!kernel.scope.empty())
    twin = fmt::format("namespace {} {{ {} }}", kernel.scope.substr(0, kernel.scope.size() - 2), twin);
  return KernelAddress{fmt::format("static_cast<decltype(&{}bufscope_twin{})>(&{})", kernel.scope,
                                   source.kernel.substr(arguments), source.kernel),
                       twin};
}

/// One compiler's builds of one kernel.
class Build {
 public:
  Build(const OwnSource& source, const Nvrtc& nvrtc, bool with_nvcc)
      : source_(source), nvrtc_(nvrtc), with_nvcc_(with_nvcc), address_(address_by_name(source.kernel)) {}

  /// The first build, which also settles how the kernel is named.
  Compiled to_ptx(int capability) {
    try {
      return compile({capability, Code::ptx});
    } catch (const InputError& error) {
      const bool is_shared = std::string_view(error.what()).find("which instance of") != std::string_view::npos;
      const std::optional<KernelAddress> by_type = is_shared ? address_by_type(source_) : std::nullopt;
      if (!by_type) throw;
      address_ = *by_type;
      return compile({capability, Code::ptx});
    }
  }

  /// Adds the file's other kernels to this and all later builds. Nothing if they do not compile together; each one's
  /// own step then says what is wrong with it.
  std::optional<Compiled> with_other_kernels(int capability) {
    for (const std::string& kernel : source_.other_kernels) others_.push_back(address_by_name(kernel).expression);
    try {
      return compile({capability, Code::ptx});
    } catch (const InputError&) {
      others_.clear();
      return std::nullopt;
    }
  }

  [[nodiscard]] Compiled compile(Target target, const std::vector<std::string>& more_options = {}) const {
    const PlainOptions plain(source_);
    std::vector<std::string> options = plain.words();
    for (const std::string& option : more_options) {
      if (std::ranges::count(options, option) == 0) options.push_back(option);
    }
    const std::string text =
        fmt::format("{}#line 1 \"the kernel's name\"\n{}\n", source_.prepared_text(), address_.declarations);
    try {
      return with_nvcc_ ? by_nvcc(text, target, options) : by_nvrtc(text, target, options);
    } catch (const InputError& error) {
      refuse("{}", PlainOptions::readable(error.what()));
    }
  }

 private:
  [[nodiscard]] std::vector<std::string> expressions() const {
    std::vector<std::string> all{address_.expression};
    all.insert(all.end(), others_.begin(), others_.end());
    return all;
  }

  [[nodiscard]] Compiled by_nvrtc(const std::string& text, Target target, std::vector<std::string> options) const {
    std::erase_if(options, is_only_for_nvcc);
    if (const Path& headers = nvrtc_.toolkit().headers; !headers.empty())
      options.insert(options.end(), {"-I" + headers.string(), "-I" + (headers / "cccl").string()});
    // NVRTC looks for headers beside the program's name.
    const File folder = File::folder(source_.path.parent_path());
    return nvrtc_.compile({{folder.alias() / "kernel.cu", text}}, target, options, expressions());
  }

  /// nvcc has no name expressions. A variable that points at the kernel leaves its name in the PTX.
  [[nodiscard]] Compiled by_nvcc(std::string text, Target target, std::vector<std::string> options) const {
    const TemporaryFolder folder;
    int number = 0;
    for (const std::string& expression : expressions())
      text += fmt::format("__device__ void* {}{} = (void*){};\n", kernel_marker, number++, expression);
    const File file = nameless_source(text);
    if (std::ranges::count(options, "-G") == 0) options.emplace_back("-lineinfo");
    options.insert(options.end(), {target.code == Code::ptx ? "-ptx" : "-cubin", target.option(),
                                   "-Wno-deprecated-gpu-targets", "-o", "image", "-x", "cu", file.alias()});
    const ProgramResult result = run_program(nvrtc_.toolkit().nvcc, options, folder.path());
    if (!result.succeeded) refuse("{}", result.output);
    return {read_text(folder.path() / "image", max_image_bytes), result.output};
  }

  const OwnSource& source_;
  const Nvrtc& nvrtc_;
  bool with_nvcc_;
  KernelAddress address_;
  std::vector<std::string> others_;
};

std::string first_error_in(const std::string& log) {
  const std::vector<std::string> lines = split(log, "\n");
  const auto found =
      std::ranges::find_if(lines, [](const std::string& line) { return line.find("error") != std::string::npos; });
  return found == lines.end() ? log : *found;
}

/// For a compiler's error in the lines that we add after the user's.
[[noreturn]] void refuse_kernel_name(const OwnSource& source, const std::string& error) {
  refuse("it has no kernel \"{}\"{}. It has {}", source.kernel,
         error.find("undefined") == std::string::npos ? " (" + error.substr(error.find("error")) + ")" : "",
         join(kernel_names_in(source.text + '\n' + source.included_text)));
}

/// The kernel's own comes first. `ptx` is `module`.
std::vector<std::string> entries_asked_for(const Compiled& ptx, const sim::Module& module) {
  std::vector<std::string> entries = ptx.lowered_names;
  while (module.variables.contains(kernel_marker + std::to_string(entries.size()))) {
    const sim::Variable& marker = module.variables.at(kernel_marker + std::to_string(entries.size()));
    entries.push_back(marker.initialiser.empty() ? "" : marker.initialiser.front().name);
  }
  entries.resize(std::max<std::size_t>(entries.size(), 1));
  return entries;
}

OwnImage finish(Build& build, Compiled ptx, const OwnSource& source, Target target) {
  const std::string text = source.text + '\n' + source.included_text;
  sim::Module module = sim::parse_ptx(ptx.image, source.path.filename());
  OwnImage built;
  find_variables(module, text, built);
  const bool shares_variables = built.has_variables && !source.other_kernels.empty();
  if (const auto all = shares_variables ? build.with_other_kernels(target.capability) : std::nullopt) {
    ptx = *all;
    module = sim::parse_ptx(ptx.image, source.path.filename());
    built = {};
    find_variables(module, text, built);
  }
  const std::vector<std::string> entries = entries_asked_for(ptx, module);
  built.entry = entries.front();
  built.log = PlainOptions::readable(ptx.log);
  for (std::size_t i = 1; i < entries.size(); ++i) built.other_entries[source.other_kernels.at(i - 1)] = entries[i];

  const auto entry = module.functions.find(built.entry);
  if (entry == module.functions.end() || !entry->second.is_entry)
    refuse("{} is not a __global__ function", source.kernel);
  built.signature = signature_in_ptx(entry->second);
  built.signature.name = source.kernel;
  built.image = target.code == Code::ptx ? ptx.image : build.compile(target).image;
  // A -G build keeps what optimising drops, such as an unused shared array. Left unlinked, it meets no GPU's limits.
  add_debug_information(build.compile({target.capability, Code::cubin}, {"-G", "-rdc=true"}).image, built);
  return built;
}

OwnImage build_with_either(const OwnSource& source, Target target, const Nvrtc& nvrtc) {
  Build with_nvrtc(source, nvrtc, false);
  std::optional<Compiled> ptx;
  std::string refusal;
  try {
    ptx = with_nvrtc.to_ptx(target.capability);
  } catch (const InputError& error) {
    refusal = error.what();
  }
  if (ptx) {
    OwnImage built = finish(with_nvrtc, *ptx, source, target);
    built.compiler = "NVRTC " + nvrtc.version();
    return built;
  }

  // Such errors are the same for any compiler.
  const std::string first_error = first_error_in(refusal);
  if (first_error.find("__nv_name_map") != std::string::npos ||
      first_error.find("the kernel's name") != std::string::npos)
    refuse_kernel_name(source, first_error);
  const bool needs_nvcc = refusal.find("could not open source file") != std::string::npos ||
                          refusal.find("cannot open source file") != std::string::npos ||
                          refusal.find("host function") != std::string::npos ||
                          refusal.find("host variable") != std::string::npos;
  const auto give_up = [&](const std::string& why) {
    refuse("{}{}", refusal, needs_nvcc ? "\nA file with host code or standard headers needs nvcc, which " + why : "");
  };
  if (nvrtc.toolkit().nvcc.empty()) give_up("was not found");
  Build with_nvcc(source, nvrtc, true);
  try {
    ptx = with_nvcc.to_ptx(target.capability);
  } catch (const InputError& error) {
    const std::string log = error.what();
    if (log.find("nvcc fatal") != std::string::npos) give_up("failed: " + log);
    if (first_error_in(log).find("the kernel's name") != std::string::npos)
      refuse_kernel_name(source, first_error_in(log));
    throw;
  }
  OwnImage built = finish(with_nvcc, *ptx, source, target);
  built.compiler = "nvcc";
  built.log = trimmed(fmt::format("nvcc compiled it, because NVRTC said: {}\n{}", first_error, built.log));
  return built;
}

}  // namespace

OwnImage build_cuda_file(const OwnSource& source, Target target, const Nvrtc& nvrtc) {
  try {
    return build_with_either(source, target, nvrtc);
  } catch (const InputError& error) {
    if (std::string_view(error.what()).find("separate compilation") == std::string_view::npos) throw;
  }
  // Its kernels launch others.
  OwnSource relocatable = source;
  relocatable.options.emplace_back("-rdc=true");
  return build_with_either(relocatable, target, nvrtc);
}

bool is_ptx_file(const Path& path) { return lower_case(path.extension().string()) == ".ptx"; }

OwnImage read_ptx_file(const OwnSource& source) {
  const sim::Module module = sim::parse_ptx(source.text, source.path.filename());
  const std::vector<std::string> entries = kernel_names_in(module);
  // The name in the source serves too, if only one kernel has it.
  const auto has_that_name = [&](const std::string& entry) { return sim::declaration_of(entry).name == source.kernel; };
  const bool is_a_source_name =
      !module.functions.contains(source.kernel) && std::ranges::count_if(entries, has_that_name) == 1;
  const std::string entry = is_a_source_name ? *std::ranges::find_if(entries, has_that_name) : source.kernel;
  check_kernel_name(entries, entry);
  OwnImage read{{entry, signature_in_ptx(module.functions.at(entry))}, source.text};
  find_variables(module, {}, read);
  return read;
}

}  // namespace bufscope::cuda

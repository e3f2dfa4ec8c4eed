#include "core/compilers/cuda_file.hpp"

#include <algorithm>

#include "core/compilers/debug_parameters.hpp"
#include "core/compilers/kernel_names.hpp"
#include "core/compilers/options.hpp"
#include "core/simulator/ptx/parser.hpp"
#include "core/support/error.hpp"
#include "core/support/process.hpp"
#include "core/support/temporary.hpp"
#include "core/support/text.hpp"

namespace bufscope::cuda {
namespace {

constexpr const char* marker = "bufscope_wanted_kernel";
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
  [[nodiscard]] Compiled by_nvrtc(const std::string& text, Target target, std::vector<std::string> options) const {
    std::erase_if(options, is_only_for_nvcc);
    if (const Path& headers = nvrtc_.toolkit().headers; !headers.empty())
      options.insert(options.end(), {"-I" + headers.string(), "-I" + (headers / "cccl").string()});
    // NVRTC looks for headers beside the program's name.
    const File folder = File::folder(source_.path.parent_path());
    return nvrtc_.compile({{folder.alias() / "kernel.cu", text}}, target, options, address_.expression);
  }

  /// nvcc has no name expressions. A variable that points at the kernel leaves its name in the PTX.
  [[nodiscard]] Compiled by_nvcc(const std::string& text, Target target, std::vector<std::string> options) const {
    const TemporaryFolder folder;
    const File file =
        nameless_source(fmt::format("{}__device__ void* {} = (void*){};\n", text, marker, address_.expression));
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
};

std::string first_error_in(const std::string& log) {
  const std::vector<std::string> lines = split(log, "\n");
  const auto found =
      std::ranges::find_if(lines, [](const std::string& line) { return line.find("error") != std::string::npos; });
  return found == lines.end() ? log : *found;
}

std::string marked_kernel(const sim::Module& module) {
  const auto variable = module.variables.find(marker);
  return variable == module.variables.end() || variable->second.initialiser.empty()
             ? ""
             : variable->second.initialiser.front().name;
}

OwnImage finish(const Build& build, const Compiled& ptx, const OwnSource& source, Target target) {
  const sim::Module module = sim::parse_ptx(ptx.image, source.path.filename());
  OwnImage built{{.entry = ptx.lowered_name.empty() ? marked_kernel(module) : ptx.lowered_name,
                  .log = PlainOptions::readable(ptx.log)}};
  const auto entry = module.functions.find(built.entry);
  if (entry == module.functions.end() || !entry->second.is_entry)
    refuse("{} is not a __global__ function", source.kernel);
  built.signature = signature_in_ptx(entry->second);
  built.signature.name = source.kernel;
  built.image = target.code == Code::ptx ? ptx.image : build.compile(target).image;
  // A -G build keeps what optimising drops, such as an unused shared array. Left unlinked, it meets no GPU's limits.
  add_debug_information(build.compile({target.capability, Code::cubin}, {"-G", "-rdc=true"}).image, built.entry,
                        built.signature);
  return built;
}

}  // namespace

OwnImage build_cuda_file(const OwnSource& source, Target target, const Nvrtc& nvrtc) {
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

  if (nvrtc.toolkit().nvcc.empty())
    refuse("{}\nA file with host code or standard headers needs nvcc, which was not found", refusal);
  Build with_nvcc(source, nvrtc, true);
  try {
    ptx = with_nvcc.to_ptx(target.capability);
  } catch (const InputError& error) {
    if (std::string_view(error.what()).find("nvcc fatal") == std::string_view::npos) throw;
    refuse("{}\nA file with host code or standard headers needs nvcc, which failed: {}", refusal, error.what());
  }
  OwnImage built = finish(with_nvcc, *ptx, source, target);
  built.compiler = "nvcc";
  built.log = trimmed(fmt::format("nvcc compiled it, because NVRTC said: {}\n{}", first_error_in(refusal), built.log));
  return built;
}

bool is_ptx_file(const Path& path) { return lower_case(path.extension().string()) == ".ptx"; }

OwnImage read_ptx_file(const OwnSource& source) {
  const sim::Module module = sim::parse_ptx(source.text, source.path.filename());
  check_kernel_name(kernel_names_in(module), source.kernel);
  return {{source.kernel, signature_in_ptx(module.functions.at(source.kernel))}, source.text};
}

}  // namespace bufscope::cuda

#include "core/device/cuda/own_kernel.hpp"

#include "core/device/cuda/debug_parameters.hpp"
#include "core/support/error.hpp"
#include "core/support/process.hpp"
#include "core/support/text.hpp"

namespace bufscope::cuda {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view marker = "bufscope_wanted_kernel";
constexpr Int64 max_image_bytes = Int64{1} << 30;

/// Naming the kernel instantiates it if it is a template, and leaves its mangled name in the PTX.
std::string with_marker(const OwnSource& source) {
  return fmt::format("{}\n#line 1 \"the kernel's name\"\n__device__ void* {} = (void*)&{};\n", source.numbered_text(),
                     marker, source.kernel);
}

std::string with_nvrtc(const OwnSource& source, int target, Code code, bool debug) {
  std::vector<std::string> options = source.options;
  for (const char* headers : {"include", "include/cccl"}) options.push_back("-I" + (toolkit() / headers).string());
  if (debug) options.emplace_back("-G");
  return nvrtc_compile({{source.path.filename(), with_marker(source)}}, target, code, options);
}

std::string with_nvcc(const OwnSource& source, int target, Code code, bool debug) {
  const TemporaryFolder folder;
  // nvcc puts its paths through a shell, so it gets only names that we made.
  std::vector<std::string> arguments{code == Code::ptx ? "-ptx" : "-cubin",
                                     fmt::format("-arch={}_{}", code == Code::ptx ? "compute" : "sm", target),
                                     debug ? "-G" : "-lineinfo",
                                     "-w",
                                     "-o",
                                     "image",
                                     "kernel.cu"};
  std::string definitions;
  for (const std::string& option : source.options) {
    if (option.starts_with("-D")) {
      definitions += as_definition(option);
    } else {
      arguments.push_back(option.starts_with("-I") ? "-I" + folder.link_to(option.substr(2)).filename().string()
                                                   : option);
    }
  }
  save_text(folder.path() / "kernel.cu", definitions + with_marker(source));
  const ProgramResult result = run_program(toolkit() / "bin/nvcc", arguments, folder.path());
  if (!result.succeeded) refuse("{}", trimmed(result.output));
  return read_text(folder.path() / "image", max_image_bytes);
}

/// The text between the first `before` and the next of the characters `after`; empty if there is none.
std::string_view between(std::string_view text, std::string_view before, std::string_view after) {
  const auto found = text.find(before);
  if (found == std::string_view::npos) return {};
  text.remove_prefix(found + before.size());
  return text.substr(0, text.find_first_of(after));
}

/// PTX declares each parameter as `.param .u32 name`, or as `.param .align 8 .b8 name[24]`.
Signature signature_in_ptx(const std::string& ptx, const std::string& entry) {
  if (ptx.find(".entry " + entry + "(") == std::string::npos) refuse("it has no kernel \"{}\"", entry);
  Signature signature{entry};
  for (const std::string& declaration : split(between(ptx, ".entry " + entry + "(", ")"), ",")) {
    Parameter parameter;
    for (const std::string& word : split(declaration, " \t")) {
      const auto bits = word.size() > 2 && word.front() == '.' ? parse_number(word.substr(2)) : std::nullopt;
      if (!bits) continue;
      parameter.type = word;
      parameter.size_bytes = static_cast<Int64>(*bits) / 8;
      if (word[1] == 'f') parameter.scalar = parse_element_type(word.substr(1)).scalar;
    }
    if (const auto count = parse_number(between(declaration, "[", "]"))) {
      parameter.kind = Parameter::Kind::aggregate;
      parameter.size_bytes *= static_cast<Int64>(*count);
      parameter.type += fmt::format("[{}]", static_cast<Int64>(*count));
    } else if (parameter.scalar) {
      parameter.kind = Parameter::Kind::number;
    }
    signature.parameters.push_back(parameter);
  }
  return signature;
}

}  // namespace

Path toolkit() {
  std::vector<Path> candidates{environment("CUDA_HOME")};
  for (const std::string& folder : split(environment("PATH"), ":")) candidates.push_back(Path(folder).parent_path());
  candidates.emplace_back("/usr/local/cuda");
  std::error_code unreadable;
  for (const Path& folder : candidates) {
    if (!folder.empty() && fs::exists(folder / "bin/nvcc", unreadable)) return folder;
  }
  return {};
}

OwnImage build_own(const OwnSource& source, int target, Code code) {
  if (lower_case(source.path.extension().string()) == ".ptx")
    return {source.text, source.kernel, signature_in_ptx(source.text, source.kernel)};
  auto* compile = with_nvrtc;
  std::string ptx;
  try {
    ptx = compile(source, target, Code::ptx, false);
  } catch (const InputError& error) {
    if (toolkit().empty())
      refuse("{}\nA file with host code or standard headers needs nvcc, which was not found", error.what());
    compile = with_nvcc;
    ptx = compile(source, target, Code::ptx, false);
  }
  const std::string entry(between(ptx, fmt::format("{} = ", marker), ";"));
  if (ptx.find(".entry " + entry + "(") == std::string::npos) refuse("{} is not a __global__ function", source.kernel);
  Signature signature = signature_in_ptx(ptx, entry);
  signature.name = source.kernel;
  add_debug_information(compile(source, target, Code::cubin, true), entry, signature);
  return {code == Code::ptx ? ptx : compile(source, target, code, false), entry, signature};
}

}  // namespace bufscope::cuda

#include "core/device/cuda/nvrtc.hpp"

#include <algorithm>

#include "core/support/error.hpp"
#include "core/support/process.hpp"
#include "core/support/text.hpp"

namespace bufscope::cuda {
namespace {

constexpr int invalid_option = 5;
constexpr int compilation_error = 6;

/// A pair of functions that give a text's size and then the text.
struct Output {
  int (*size)(void*, std::size_t*) = nullptr;
  int (*get)(void*, char*) = nullptr;
};

struct Nvrtc {
  const char* (*error_string)(int) = nullptr;
  int (*version)(int*, int*) = nullptr;
  int (*target_count)(int*) = nullptr;
  int (*targets)(int*) = nullptr;
  int (*create)(void**, const char*, const char*, int, const char* const*, const char* const*) = nullptr;
  int (*destroy)(void**) = nullptr;
  int (*compile)(void*, int, const char* const*) = nullptr;
  Output log;
  Output ptx;
  Output cubin;
};

std::vector<std::string> library_names() {
  if (std::string chosen = environment("BUFSCOPE_NVRTC"); !chosen.empty()) return {std::move(chosen)};
  std::vector<std::string> folders{"", "/usr/local/cuda/lib64/"};
  if (const std::string home = environment("CUDA_HOME"); !home.empty())
    folders.insert(folders.begin() + 1, home + "/lib64/");
  std::vector<std::string> names;
  for (const std::string& folder : folders) {
    for (const char* version : {".13", ".12", ""}) names.push_back(folder + "libnvrtc.so" + version);
  }
  return names;
}

Nvrtc load_nvrtc() {
  try {
    const SharedLibrary library(library_names());
    Nvrtc api;
    library.find(api.error_string, "nvrtcGetErrorString");
    library.find(api.version, "nvrtcVersion");
    library.find(api.target_count, "nvrtcGetNumSupportedArchs");
    library.find(api.targets, "nvrtcGetSupportedArchs");
    library.find(api.create, "nvrtcCreateProgram");
    library.find(api.destroy, "nvrtcDestroyProgram");
    library.find(api.compile, "nvrtcCompileProgram");
    library.find(api.log.size, "nvrtcGetProgramLogSize");
    library.find(api.log.get, "nvrtcGetProgramLog");
    library.find(api.ptx.size, "nvrtcGetPTXSize");
    library.find(api.ptx.get, "nvrtcGetPTX");
    library.find(api.cubin.size, "nvrtcGetCUBINSize");
    library.find(api.cubin.get, "nvrtcGetCUBIN");
    return api;
  } catch (const DeviceError& error) {
    throw DeviceError(fmt::format(
        "NVRTC was not found ({}). Install the CUDA Toolkit, or set BUFSCOPE_NVRTC to the path of libnvrtc.so",
        error.what()));
  }
}

const Nvrtc& nvrtc() {
  static const Nvrtc loaded = load_nvrtc();
  return loaded;
}

void check_nvrtc(int result, std::string_view call) {
  if (result != 0) throw DeviceError(fmt::format("{} failed with {}", call, nvrtc().error_string(result)));
}

std::string fetch(const Output& output, void* program) {
  std::size_t size = 0;
  check_nvrtc(output.size(program, &size), "reading NVRTC's output");
  std::string text(size, '\0');
  check_nvrtc(output.get(program, text.data()), "reading NVRTC's output");
  return text;
}

/// PTX and logs are counted with their closing zero.
std::string fetch_text(const Output& output, void* program) {
  const std::string text = fetch(output, program);
  return text.substr(0, text.find('\0'));
}

}  // namespace

std::string nvrtc_version() {
  int major = 0;
  int minor = 0;
  check_nvrtc(nvrtc().version(&major, &minor), "nvrtcVersion");
  return fmt::format("{}.{}", major, minor);
}

std::vector<int> nvrtc_targets() {
  int count = 0;
  check_nvrtc(nvrtc().target_count(&count), "nvrtcGetNumSupportedArchs");
  std::vector<int> targets(count);
  check_nvrtc(nvrtc().targets(targets.data()), "nvrtcGetSupportedArchs");
  return targets;
}

std::string nvrtc_compile(const ProgramSource& source, int target, Code code,
                          const std::vector<std::string>& more_options) {
  std::vector<const char*> texts;
  std::vector<const char*> names;
  for (const SourceFile& header : source.headers) {
    texts.push_back(header.text.c_str());
    names.push_back(header.name.c_str());
  }
  void* raw = nullptr;
  check_nvrtc(nvrtc().create(&raw, source.main.text.c_str(), source.main.name.c_str(), static_cast<int>(texts.size()),
                             texts.data(), names.data()),
              "nvrtcCreateProgram");
  const std::shared_ptr<void> program(raw, [](void* finished) { nvrtc().destroy(&finished); });

  const std::string architecture = fmt::format("-arch={}_{}", code == Code::ptx ? "compute" : "sm", target);
  std::vector<const char*> options{architecture.c_str(), "-lineinfo", "-w"};
  for (const std::string& option : more_options) options.push_back(option.c_str());
  const int result = nvrtc().compile(raw, static_cast<int>(options.size()), options.data());
  if (result == compilation_error || result == invalid_option) refuse("{}", trimmed(fetch_text(nvrtc().log, raw)));
  if (result != 0) {
    throw DeviceError(fmt::format("nvrtcCompileProgram failed with {}: {}", nvrtc().error_string(result),
                                  trimmed(fetch_text(nvrtc().log, raw))));
  }
  return code == Code::ptx ? fetch_text(nvrtc().ptx, raw) : fetch(nvrtc().cubin, raw);
}

}  // namespace bufscope::cuda

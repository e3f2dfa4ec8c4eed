#include "core/compilers/nvrtc.hpp"

#include <map>
#include <mutex>

#include "core/support/error.hpp"
#include "core/support/process.hpp"
#include "core/support/text.hpp"

namespace bufscope::cuda {

struct Nvrtc::Api {
  /// A pair of functions that give a text's size and then the text.
  struct Output {
    int (*size)(void*, std::size_t*) = nullptr;
    int (*get)(void*, char*) = nullptr;
  };
  static constexpr int invalid_option = 5;
  static constexpr int compilation_error = 6;

  explicit Api(const SharedLibrary& library) {
    library.find(error_string, "nvrtcGetErrorString");
    library.find(version, "nvrtcVersion");
    library.find(target_count, "nvrtcGetNumSupportedArchs");
    library.find(targets, "nvrtcGetSupportedArchs");
    library.find(create, "nvrtcCreateProgram");
    library.find(destroy, "nvrtcDestroyProgram");
    library.find(compile, "nvrtcCompileProgram");
    library.find(add_name, "nvrtcAddNameExpression");
    library.find(lowered_name, "nvrtcGetLoweredName");
    library.find(log.size, "nvrtcGetProgramLogSize");
    library.find(log.get, "nvrtcGetProgramLog");
    library.find(ptx.size, "nvrtcGetPTXSize");
    library.find(ptx.get, "nvrtcGetPTX");
    library.find(cubin.size, "nvrtcGetCUBINSize");
    library.find(cubin.get, "nvrtcGetCUBIN");
  }

  void check(int result, std::string_view call) const {
    if (result != 0) throw DeviceError(fmt::format("{} failed with {}", call, error_string(result)));
  }

  [[nodiscard]] std::string fetch(const Output& output, void* program) const {
    std::size_t size = 0;
    check(output.size(program, &size), "reading NVRTC's output");
    std::string text(size, '\0');
    check(output.get(program, text.data()), "reading NVRTC's output");
    return text;
  }

  /// PTX and logs are counted with their closing zero.
  [[nodiscard]] std::string fetch_text(const Output& output, void* program) const {
    const std::string text = fetch(output, program);
    return text.substr(0, text.find('\0'));
  }

  const char* (*error_string)(int) = nullptr;
  int (*version)(int*, int*) = nullptr;
  int (*target_count)(int*) = nullptr;
  int (*targets)(int*) = nullptr;
  int (*create)(void**, const char*, const char*, int, const char* const*, const char* const*) = nullptr;
  int (*destroy)(void**) = nullptr;
  int (*compile)(void*, int, const char* const*) = nullptr;
  int (*add_name)(void*, const char*) = nullptr;
  int (*lowered_name)(void*, const char*, const char**) = nullptr;
  Output log;
  Output ptx;
  Output cubin;
};

std::string Target::option() const {
  return fmt::format("-arch={}_{}", code == Code::ptx ? "compute" : "sm", capability);
}

Nvrtc::Nvrtc(Toolkit toolkit) : toolkit_(std::move(toolkit)) {
  try {
    // Once it is loaded, the loader finds it by its name alone.
    if (!toolkit_.nvrtc_builtins.empty()) static_cast<void>(SharedLibrary(toolkit_.nvrtc_builtins));
    api_ = std::make_shared<Api>(SharedLibrary(toolkit_.nvrtc));
  } catch (const DeviceError& error) {
    throw DeviceError(fmt::format(
        "NVRTC was not found ({}). Install the CUDA Toolkit, or set BUFSCOPE_NVRTC to the path of libnvrtc.so",
        error.what()));
  }
}

const Nvrtc& Nvrtc::find(int newest_major) {
  static std::mutex mutex;
  static std::map<int, Nvrtc> found;
  const std::scoped_lock lock(mutex);
  if (!found.contains(newest_major))
    found.emplace(newest_major, Nvrtc(find_toolkit(toolkit_folders(), newest_major, environment("BUFSCOPE_NVRTC"))));
  return found.at(newest_major);
}

std::string Nvrtc::version() const {
  int major = 0;
  int minor = 0;
  api_->check(api_->version(&major, &minor), "nvrtcVersion");
  return fmt::format("{}.{}", major, minor);
}

std::vector<int> Nvrtc::capabilities() const {
  int count = 0;
  api_->check(api_->target_count(&count), "nvrtcGetNumSupportedArchs");
  std::vector<int> targets(count);
  api_->check(api_->targets(targets.data()), "nvrtcGetSupportedArchs");
  return targets;
}

Compiled Nvrtc::compile(const ProgramSource& source, Target target, const std::vector<std::string>& more_options,
                        const std::vector<std::string>& kernels) const {
  std::vector<const char*> texts;
  std::vector<const char*> names;
  for (const SourceFile& header : source.headers) {
    texts.push_back(header.text.c_str());
    names.push_back(header.name.c_str());
  }
  void* raw = nullptr;
  api_->check(api_->create(&raw, source.main.text.c_str(), source.main.name.c_str(), static_cast<int>(texts.size()),
                           texts.data(), names.data()),
              "nvrtcCreateProgram");
  const std::shared_ptr<void> program(raw, [this](void* finished) { api_->destroy(&finished); });
  for (const std::string& kernel : kernels) api_->check(api_->add_name(raw, kernel.c_str()), "nvrtcAddNameExpression");

  const std::string architecture = target.option();
  std::vector<const char*> options{architecture.c_str()};
  if (std::ranges::count(more_options, "-G") == 0) options.push_back("-lineinfo");
  for (const std::string& option : more_options) options.push_back(option.c_str());
  const int result = api_->compile(raw, static_cast<int>(options.size()), options.data());
  Compiled compiled{.log = std::string(trimmed(api_->fetch_text(api_->log, raw)))};
  if (result == Api::compilation_error || result == Api::invalid_option) refuse("{}", compiled.log);
  if (result != 0)
    throw DeviceError(fmt::format("nvrtcCompileProgram failed with {}: {}", api_->error_string(result), compiled.log));

  compiled.image = target.code == Code::ptx ? api_->fetch_text(api_->ptx, raw) : api_->fetch(api_->cubin, raw);
  for (const std::string& kernel : kernels) {
    const char* lowered = nullptr;
    api_->check(api_->lowered_name(raw, kernel.c_str(), &lowered), "nvrtcGetLoweredName");
    compiled.lowered_names.emplace_back(lowered);
  }
  return compiled;
}

}  // namespace bufscope::cuda

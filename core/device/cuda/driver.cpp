#include "core/device/cuda/driver.hpp"

#include "core/support/error.hpp"
#include "core/support/process.hpp"

namespace bufscope::cuda {
namespace {

constexpr Result stub_library = 34;
constexpr Result no_device = 100;

/// Illegal address, launch timeout, assert, and the faults from stack error to launch failure.
bool ruins_context(Result result) {
  return result == 700 || result == 702 || result == 710 || (result >= 714 && result <= 719);
}

void find(auto&... calls) {
  const std::string chosen = environment("BUFSCOPE_CUDA_DRIVER");
  const SharedLibrary library(chosen.empty() ? "libcuda.so.1" : chosen);
  (library.find(calls.unchecked, calls.name), ...);
}

DriverExtras load_extras() {
  DriverExtras d;
  find(d.create_array, d.destroy_array, d.copy_3d, d.create_texture, d.destroy_texture, d.create_surface,
       d.destroy_surface, d.launch_cooperating);
  return d;
}

Driver load() {
  try {
    Driver d;
    find(d.init, d.error_name, d.version, d.device_count, d.device, d.device_name, d.device_memory, d.device_attribute,
         d.retain_context, d.release_context, d.set_context, d.synchronize, d.allocate, d.allocate_pitched, d.free,
         d.copy_to_device, d.copy_to_host, d.copy_on_device, d.copy_2d, d.load_module, d.unload_module, d.function,
         d.variable, d.function_attribute, d.set_function_attribute, d.launch, d.create_event, d.destroy_event,
         d.record_event, d.wait_for_event, d.elapsed_ms);
    return d;
  } catch (const DeviceError& error) {
    throw DeviceError(fmt::format("no NVIDIA driver found ({})", error.what()));
  }
}

}  // namespace

const Driver& driver() {
  static const Driver loaded = load();
  return loaded;
}

const DriverExtras& driver_extras() {
  static const DriverExtras loaded = load_extras();
  return loaded;
}

void initialise() {
  const Result result = driver().init.unchecked(0);
  if (result == stub_library) throw DeviceError("no NVIDIA driver found (libcuda is the CUDA Toolkit's stub)");
  if (result == no_device) throw DeviceError("the NVIDIA driver finds no GPU");
  check(result, driver().init.name);
}

void check(Result result, std::string_view call) {
  if (result == 0) return;
  const char* name = nullptr;
  driver().error_name.unchecked(result, &name);
  const std::string message = fmt::format("{} failed with {} ({})", call.substr(0, call.find("_v2")),
                                          name == nullptr ? "an unknown error" : name, result);
  if (ruins_context(result)) throw KernelFault(message);
  throw DeviceError(message);
}

}  // namespace bufscope::cuda

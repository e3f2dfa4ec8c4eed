// The runtime's calls for kernels, with those that nvcc's own code makes, as crt/host_runtime.h declares them.
#include "app/inject/cuda/runtime_api/runtime.hpp"
#include "app/inject/gpu/images.hpp"
#include "app/inject/gpu/launches.hpp"

namespace bufscope::gpu {
namespace {

/// What stands between <<< and >>>. An argument of the kernel may launch another, so they nest.
struct Configuration {
  LaunchRequest request;
  Int32 stack = 0;  ///< Here it ends in the program's own line, and at the launch in a stub of nvcc's.
};

thread_local std::vector<Configuration> configurations;
thread_local Int32 stack_of_next_launch = 0;

/// cudaLaunchConfig_t
struct ExtendedConfiguration {
  Sides grid;
  Sides block;
  std::size_t shared_bytes;
  Handle stream;
  const LaunchAttribute* attributes;
  unsigned attribute_count;
};

/// The start of cudaFuncAttributes.
struct KernelAttributes {
  std::array<Int64, 3> sizes;  ///< Of shared, constant and local memory.
  int max_threads;
  std::array<int, 12> others;  ///< From attribute 4 on.
};

CudaStatus launch_call(const char* name, const void* function, const LaunchRequest& request) {
  return runtime_call(
      name, [&](Call& call) { launch(call, function, request); }, Needs::device,
      std::exchange(stack_of_next_launch, 0));
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {

Module* __cudaRegisterFatBinary(const void* wrapper) {
  const Call call(__func__);
  return &call.gpu.modules.add([wrapper] { return ptx_in(wrapper); });
}
void __cudaRegisterFatBinaryEnd(Module* /*module*/) {}
void __cudaUnregisterFatBinary(Module* /*module*/) {}

void __cudaRegisterFunction(Module* module, const void* host, const char* /*device*/, const char* entry) {
  const Call call(__func__);
  call.gpu.modules.publish(module->function(entry), host);
}
void __cudaRegisterVar(Module* module, const void* host, const char* /*device*/, const char* symbol) {
  const Call call(__func__);
  call.gpu.modules.add_symbol(host, *module, symbol);
}
void __cudaRegisterManagedVar(Module* module, void** host, const char* /*device*/, const char* symbol) {
  const Call call(__func__);
  module->managed_variables.emplace_back(host, symbol);
}
char __cudaInitModule(Module* module) {
  const CudaStatus status =
      runtime_query("use of a __managed__ variable", [&](Call& call) { module->manage_variables(call); });
  return status == CudaStatus::success ? 1 : 0;
}

unsigned __cudaPushCallConfiguration(Sides grid, Sides block, std::size_t shared_bytes, Handle stream) {
  Call call(__func__);
  configurations.push_back({{grid, block, shared_bytes, stream}, call.stack()});
  return 0;
}
CudaStatus __cudaPopCallConfiguration(Sides* grid, Sides* block, std::size_t* shared_bytes, Handle* stream) {
  if (configurations.empty()) return last_error = CudaStatus::invalid_configuration;
  const LaunchRequest& request = configurations.back().request;
  std::tie(*grid, *block, *shared_bytes, *stream) =
      std::tie(request.grid, request.block, request.shared_bytes, request.stream);
  stack_of_next_launch = configurations.back().stack;
  configurations.pop_back();
  return CudaStatus::success;
}

CudaStatus cudaGetKernel(Function** kernel, const void* host) {
  return runtime_query(__func__, [&](Call& call) { answer(kernel) = &call.gpu.modules.function(host); });
}
CudaStatus cudaGetFuncBySymbol(Function** function, const void* host) { return cudaGetKernel(function, host); }
CudaStatus __cudaGetKernel(Function** kernel, const void* host) { return cudaGetKernel(kernel, host); }

CudaStatus cudaLaunchKernel(const void* function, Sides grid, Sides block, void** arguments, std::size_t shared_bytes,
                            Handle stream) {
  return launch_call(__func__, function, {grid, block, shared_bytes, stream, arguments});
}
CudaStatus __cudaLaunchKernel(const void* function, Sides grid, Sides block, void** arguments, std::size_t shared_bytes,
                              Handle stream) {
  return cudaLaunchKernel(function, grid, block, arguments, shared_bytes, stream);
}
CudaStatus cudaLaunchKernelExC(const ExtendedConfiguration* given, const void* function, void** arguments) {
  return launch_call(__func__, function,
                     {given->grid,
                      given->block,
                      given->shared_bytes,
                      given->stream,
                      arguments,
                      {},
                      asks_to_cooperate({given->attributes, given->attribute_count})});
}
CudaStatus cudaLaunchCooperativeKernel(const void* function, Sides grid, Sides block, void** arguments,
                                       std::size_t shared_bytes, Handle stream) {
  return launch_call(__func__, function, {grid, block, shared_bytes, stream, arguments, {}, true});
}

CudaStatus cudaFuncGetAttributes(KernelAttributes* attributes, const void* handle) {
  return runtime_call(__func__, [&](Call& call) {
    const Function& function = call.gpu.modules.function(handle);
    KernelAttributes& result = answer(attributes);
    result.max_threads = function.attribute(call, 0);
    for (int i = 0; i < std::ssize(result.sizes); ++i) result.sizes[i] = function.attribute(call, 1 + i);
    for (int i = 0; i < std::ssize(result.others); ++i) result.others[i] = function.attribute(call, 4 + i);
  });
}
CudaStatus cudaFuncSetAttribute(const void* function, int number, int value) {
  return runtime_call(__func__,
                      [&](Call& call) { call.gpu.modules.function(function).set_attribute(call, number, value); });
}
// There is no cache to prefer, and banks are always 4 B wide.
CudaStatus cudaFuncSetCacheConfig(const void* function, int /*preference*/) {
  return runtime_call(__func__, [&](Call& call) { static_cast<void>(call.gpu.modules.function(function)); });
}
CudaStatus cudaFuncSetSharedMemConfig(const void* function, int width) {
  return cudaFuncSetCacheConfig(function, width);
}

CudaStatus cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int threads,
                                                         std::size_t shared_bytes) {
  return runtime_call(__func__, [&](Call& call) { answer(blocks) = occupancy(call, function, threads, shared_bytes); });
}
CudaStatus cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* function, int threads,
                                                                  std::size_t shared_bytes, unsigned /*flags*/) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared_bytes);
}

}  // extern "C"

BUFSCOPE_PER_THREAD(cudaLaunchKernel, _ptsz)
BUFSCOPE_PER_THREAD(__cudaLaunchKernel, _ptsz)
BUFSCOPE_PER_THREAD(cudaLaunchKernelExC, _ptsz)
BUFSCOPE_PER_THREAD(cudaLaunchCooperativeKernel, _ptsz)
// NOLINTEND(bugprone-reserved-identifier)

}  // namespace bufscope::gpu

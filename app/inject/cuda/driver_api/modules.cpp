// The driver's calls for modules, libraries, linking and launches.
#include "app/inject/cuda/driver_api/driver.hpp"
#include "app/inject/gpu/images.hpp"
#include "app/inject/gpu/launches.hpp"
#include "app/inject/gpu/properties.hpp"
#include "core/simulator/ptx/files.hpp"

namespace bufscope::gpu {
namespace {

/// A CUlinkState. What it completes is PTX, which our modules take in place of machine code.
struct Linking {
  std::vector<std::string> modules;
  std::string linked;
};

/// CUlaunchConfig
struct DriverConfiguration {
  Sides grid;
  Sides block;
  unsigned shared_bytes;
  Handle stream;
  const LaunchAttribute* attributes;
  unsigned attribute_count;
};

Module* load_image(Call& call, const void* image) {
  if (image == nullptr) refuse_call(CudaStatus::invalid_value, "the image is a null pointer");
  call.step();
  Module& module = call.gpu.modules.add([ptx = ptx_in(image)] { return ptx; });
  static_cast<void>(module.loaded(call));
  return &module;
}

std::string read_image(const char* path) {
  constexpr Int64 max_image_bytes = Int64{1} << 30;
  try {
    return read_text(path, max_image_bytes) + std::string(sizeof(int), '\0');
  } catch (const InputError& error) {
    refuse_call(CudaStatus::file_not_found, "{}", error.what());
  }
}

/// The options that ask for a log or a time get an empty one.
void answer_options(unsigned count, const int* options, void** values) {
  enum Option { wall_time = 2, info_log = 3, info_log_size = 4, error_log = 5, error_log_size = 6 };
  for (unsigned i = 0; i < count; ++i) {
    if ((options[i] == info_log || options[i] == error_log) && values[i] != nullptr)
      *static_cast<char*>(values[i]) = '\0';
    if (options[i] == wall_time || options[i] == info_log_size || options[i] == error_log_size) values[i] = nullptr;
  }
}

}  // namespace

extern "C" {

CudaStatus cuModuleLoadData(Module** module, const void* image) {
  return driver_call(__func__, [&](Call& call) { answer(module) = load_image(call, image); });
}
CudaStatus cuModuleLoadFatBinary(Module** module, const void* image) { return cuModuleLoadData(module, image); }
CudaStatus cuModuleLoadDataEx(Module** module, const void* image, unsigned count, const int* options, void** values) {
  answer_options(count, options, values);
  return cuModuleLoadData(module, image);
}
CudaStatus cuModuleLoad(Module** module, const char* path) {
  return driver_call(__func__, [&](Call& call) { answer(module) = load_image(call, read_image(path).data()); });
}
CudaStatus cuModuleUnload(const void* module) {
  return driver_call(__func__, [&](Call& call) { static_cast<void>(call.gpu.modules.module(module)); });
}
CudaStatus cuModuleGetLoadingMode(int* mode) {
  return driver_query(__func__, [&](Call&) { answer(mode) = 2; });
}  // Lazy.

CudaStatus cuModuleGetFunction(Function** function, const void* handle, const char* entry) {
  return driver_call(__func__, [&](Call& call) {
    Module& module = call.gpu.modules.module(handle);
    if (!module.loaded(call).has_kernel(entry))
      refuse_call(CudaStatus::not_found, "the module has no kernel {}", entry);
    answer(function) = &call.gpu.modules.publish(module.function(entry));
  });
}
CudaStatus cuModuleGetGlobal_v2(Address* address, Int64* size, const void* module, const char* symbol) {
  return driver_call(__func__, [&](Call& call) {
    const Memory& variable =
        call.gpu.memories.adopt_variable(call, call.gpu.modules.module(module).variable(call, symbol));
    if (address != nullptr) *address = variable.address;
    if (size != nullptr) *size = variable.size_bytes;
  });
}

// With one device, a library is a module and a kernel is a function.
CudaStatus cuLibraryLoadData(Module** library, const void* image) { return cuModuleLoadData(library, image); }
CudaStatus cuLibraryLoadFromFile(Module** library, const char* path) { return cuModuleLoad(library, path); }
CudaStatus cuLibraryUnload(const void* library) { return cuModuleUnload(library); }
CudaStatus cuLibraryGetModule(Module** module, const void* library) {
  return driver_call(__func__, [&](Call& call) { answer(module) = &call.gpu.modules.module(library); });
}
CudaStatus cuLibraryGetKernel(Function** kernel, const void* library, const char* entry) {
  return cuModuleGetFunction(kernel, library, entry);
}
CudaStatus cuLibraryGetGlobal(Address* address, Int64* size, const void* library, const char* symbol) {
  return cuModuleGetGlobal_v2(address, size, library, symbol);
}
CudaStatus cuKernelGetFunction(Function** function, const void* kernel) {
  return driver_call(__func__, [&](Call& call) { answer(function) = &call.gpu.modules.function(kernel); });
}

CudaStatus cuLinkCreate_v2(unsigned count, const int* options, void** values, Linking** state) {
  answer_options(count, options, values);
  return driver_call(__func__, [&](Call&) { answer(state) = new Linking; });
}
CudaStatus cuLinkAddData_v2(Linking* state, int /*type*/, const char* data, std::size_t size) {
  return driver_call(__func__,
                     [&](Call&) { answer(state).modules.push_back(ptx_in(std::string(data, size).c_str())); });
}
CudaStatus cuLinkAddFile_v2(Linking* state, int /*type*/, const char* path) {
  return driver_call(__func__, [&](Call&) { answer(state).modules.push_back(ptx_in(read_image(path).data())); });
}
CudaStatus cuLinkComplete(Linking* state, char** image, std::size_t* size) {
  return driver_call(__func__, [&](Call&) {
    answer(state).linked = sim::joined(state->modules);
    answer(image) = state->linked.data();
    if (size != nullptr) *size = state->linked.size() + 1;
  });
}
CudaStatus cuLinkDestroy(Linking* state) {
  return driver_query(__func__, [&](Call&) { delete state; });
}

CudaStatus cuFuncGetAttribute(int* value, int number, const void* function) {
  return driver_call(__func__,
                     [&](Call& call) { answer(value) = call.gpu.modules.function(function).attribute(call, number); });
}
CudaStatus cuFuncSetAttribute(const void* function, int number, int value) {
  return driver_call(__func__,
                     [&](Call& call) { call.gpu.modules.function(function).set_attribute(call, number, value); });
}
CudaStatus cuKernelGetAttribute(int* value, int number, const void* kernel, int /*device*/) {
  return cuFuncGetAttribute(value, number, kernel);
}
CudaStatus cuKernelSetAttribute(int number, int value, const void* kernel, int /*device*/) {
  return cuFuncSetAttribute(kernel, number, value);
}
CudaStatus cuFuncSetCacheConfig(const void* function, int /*preference*/) {
  return driver_call(__func__, [&](Call& call) { static_cast<void>(call.gpu.modules.function(function)); });
}

CudaStatus cuKernelSetCacheConfig(const void* kernel, int preference, int /*device*/) {
  return cuFuncSetCacheConfig(kernel, preference);
}
// These two matter only to cuLaunchGrid, which we lack. PyCUDA calls them and then uses cuLaunchKernel.
CudaStatus cuFuncSetBlockShape(const void* function) { return cuFuncSetCacheConfig(function, 0); }
CudaStatus cuFuncSetSharedSize(const void* function) { return cuFuncSetCacheConfig(function, 0); }
CudaStatus cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int threads,
                                                       std::size_t shared_bytes) {
  return driver_call(__func__, [&](Call& call) { answer(blocks) = occupancy(call, function, threads, shared_bytes); });
}
CudaStatus cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* function, int threads,
                                                                std::size_t shared_bytes) {
  return cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared_bytes);
}
CudaStatus cuOccupancyMaxPotentialBlockSize(int* grid, int* block, const void* function, std::size_t (*shared_for)(int),
                                            std::size_t shared_bytes, int most_threads) {
  return driver_call(__func__, [&](Call& call) {
    answer(grid) = answer(block) = 0;
    int best = 0;
    for (int threads = most_threads > 0 ? most_threads : sim::max_threads; threads > 0;
         threads = (threads - 1) / warp_lanes * warp_lanes) {
      const int blocks = occupancy(call, function, threads, shared_for == nullptr ? shared_bytes : shared_for(threads));
      if (blocks * threads <= best) continue;
      best = blocks * threads;
      *grid = blocks * multiprocessors;
      *block = threads;
    }
  });
}

CudaStatus cuLaunchKernel(const void* function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                          unsigned block_y, unsigned block_z, unsigned shared_bytes, Handle stream, void** arguments,
                          void** extra) {
  return driver_call(__func__, [&](Call& call) {
    launch(call, function,
           {{grid_x, grid_y, grid_z},
            {block_x, block_y, block_z},
            shared_bytes,
            stream,
            arguments,
            packed_arguments(extra)});
  });
}
CudaStatus cuLaunchKernelEx(const DriverConfiguration* given, const void* function, void** arguments, void** extra) {
  return driver_call(__func__, [&](Call& call) {
    const bool cooperates = asks_to_cooperate({answer(given).attributes, given->attribute_count});
    launch(call, function,
           {given->grid, given->block, given->shared_bytes, given->stream, arguments, packed_arguments(extra),
            cooperates});
  });
}
CudaStatus cuLaunchCooperativeKernel(const void* function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                     unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                                     Handle stream, void** arguments) {
  return driver_call(__func__, [&](Call& call) {
    launch(call, function,
           {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, stream, arguments, {}, true});
  });
}

}  // extern "C"

BUFSCOPE_PER_THREAD(cuLaunchKernel, _ptsz)
BUFSCOPE_PER_THREAD(cuLaunchKernelEx, _ptsz)

}  // namespace bufscope::gpu

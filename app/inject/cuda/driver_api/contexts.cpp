// The driver's calls for devices, contexts and errors. All contexts are the one simulated device.
#include <dlfcn.h>

#include <cstring>

#include "app/inject/cuda/driver_api/driver.hpp"
#include "app/inject/gpu/properties.hpp"
#include "core/programs/nvcc_flags.hpp"

namespace bufscope::gpu {
namespace {

constexpr Handle primary_context = 0xC000;
Handle last_context = primary_context;
thread_local std::vector<Handle> current_contexts;

CudaStatus create_context(Handle* context, int device) {
  return driver_query("cuCtxCreate", [&](Call&) {
    check_device(device);
    current_contexts.push_back(answer(context) = ++last_context);
  });
}

/// The file of the code at that address.
Dl_info module_at(const void* address) {
  Dl_info module{};
  ::dladdr(address, &module);
  return module;
}

/// The newest form of the function that a program for that version of CUDA expects.
void* find_function(const std::string& name, int version, bool per_thread) {
  static void* const library = ::dlopen(module_at(reinterpret_cast<const void*>(&module_at)).dli_fname, RTLD_NOW);
  std::vector<std::string> forms{name + "_v2", name};
  if (name == "cuStreamGetCtx" && version < 12050) forms = {name};
  if (name == "cuCtxCreate" && version >= 11040) forms = {name + (version >= 12050 ? "_v4" : "_v3")};
  for (const std::string& form : forms) {
    for (const char* suffix : {"_ptsz", "_ptds"}) {
      if (void* found = per_thread ? ::dlsym(library, (form + suffix).c_str()) : nullptr) return found;
    }
    if (void* found = ::dlsym(library, form.c_str())) return found;
  }
  return nullptr;
}

}  // namespace

extern "C" {

CudaStatus cuInit(unsigned flags) {
  return driver_query(__func__, [&](Call&) {
    if (flags != 0) refuse_call(CudaStatus::invalid_value, "its flags must be 0");
  });
}
CudaStatus cuDriverGetVersion(int* version) {
  return driver_query(__func__, [&](Call&) { answer(version) = driver_version; });
}
CudaStatus cuGetErrorName(CudaStatus error, const char** name) {
  return driver_query(__func__, [&](Call&) { answer(name) = words_for(error).driver_name; });
}
CudaStatus cuGetErrorString(CudaStatus error, const char** text) {
  return driver_query(__func__, [&](Call&) { answer(text) = words_for(error).meaning; });
}

CudaStatus cuGetProcAddress_v2(const char* name, void** function, int version, std::uint64_t flags, int* outcome) {
  constexpr std::uint64_t per_thread_flag = 2;
  *function = find_function(name, version, flags == per_thread_flag);
  if (outcome != nullptr) *outcome = *function == nullptr ? 1 : 0;
  return CudaStatus::success;
}
CudaStatus cuGetProcAddress(const char* name, void** function, int version, std::uint64_t flags) {
  return cuGetProcAddress_v2(name, function, version, flags, nullptr);
}

// NVIDIA's own runtime and libraries ask for undocumented tables, which we do not imitate.
CudaStatus cuGetExportTable() {
  const char* file = module_at(__builtin_return_address(0)).dli_fname;
  const std::string caller = Path(file == nullptr ? "" : file).filename();
  // The compilers work without them.
  if (caller.starts_with("libnvrtc") || caller.starts_with("libnvJitLink") || caller.starts_with("libnvvm"))
    return CudaStatus::not_supported;
  if (caller.starts_with("libcudart"))
    lack_for_nvidias_code(fmt::format(
        "the program loaded NVIDIA's {} through its RPATH, in place of ours. Link it with -Xlinker --enable-new-dtags",
        caller));
  if (caller.starts_with("libcu") || caller.starts_with("libnpp") || caller.starts_with("libnv"))
    lack_for_nvidias_code(fmt::format("the simulator does not have {}, which needs NVIDIA's driver", caller));
  lack_for_nvidias_code(fmt::format("{} has NVIDIA's runtime linked in statically, so ours cannot take its place. {}",
                                    caller, how_to_build()));
}

CudaStatus cuDeviceGetCount(int* count) {
  return driver_query(__func__, [&](Call&) { answer(count) = 1; });
}
CudaStatus cuDeviceGet(int* device, int ordinal) {
  return driver_query(__func__, [&](Call&) {
    check_device(ordinal);
    answer(device) = 0;
  });
}
CudaStatus cuDeviceGetName(char* name, int room, int device) {
  return driver_query(__func__, [&](Call&) {
    check_device(device);
    std::snprintf(&answer(name), std::max(room, 0), "%s", device_name);
  });
}
CudaStatus cuDeviceGetUuid_v2(std::array<char, 16>* uuid, int device) {
  return driver_query(__func__, [&](Call&) {
    check_device(device);
    std::memcpy(answer(uuid).data(), device_name, uuid->size());
  });
}
CudaStatus cuDeviceGetUuid(std::array<char, 16>* uuid, int device) { return cuDeviceGetUuid_v2(uuid, device); }
CudaStatus cuDeviceGetPCIBusId(char* name, int room, int device) {
  return driver_query(__func__, [&](Call&) {
    check_device(device);
    std::snprintf(&answer(name), std::max(room, 0), "0000:00:00.0");
  });
}
CudaStatus cuDeviceGetAttribute(int* value, int number, int device) {
  return driver_query(__func__, [&](Call&) {
    check_device(device);
    answer(value) = attribute(number);
  });
}
CudaStatus cuDeviceTotalMem_v2(Int64* bytes, int device) {
  return driver_query(__func__, [&](Call&) {
    check_device(device);
    answer(bytes) = total_memory_bytes();
  });
}
CudaStatus cuDeviceComputeCapability(int* major, int* minor, int device) {
  return driver_query(__func__, [&](Call&) {
    check_device(device);
    answer(major) = capability / 10;
    answer(minor) = capability % 10;
  });
}

CudaStatus cuDevicePrimaryCtxRetain(Handle* context, int device) {
  return driver_query(__func__, [&](Call&) {
    check_device(device);
    answer(context) = primary_context;
  });
}
CudaStatus cuDevicePrimaryCtxRelease_v2(int device) {
  return driver_query(__func__, [&](Call&) { check_device(device); });
}
CudaStatus cuDevicePrimaryCtxReset_v2(int device) {
  return driver_query(__func__, [&](Call& call) {
    check_device(device);
    call.gpu.reset();
  });
}

CudaStatus cuCtxCreate_v2(Handle* context, unsigned /*flags*/, int device) { return create_context(context, device); }
CudaStatus cuCtxCreate_v3(Handle* context, void* /*affinities*/, int /*count*/, unsigned /*flags*/, int device) {
  return create_context(context, device);
}
CudaStatus cuCtxCreate_v4(Handle* context, void* /*parameters*/, unsigned /*flags*/, int device) {
  return create_context(context, device);
}
CudaStatus cuCtxDestroy_v2(Handle context) {
  return driver_query(__func__, [&](Call& call) {
    if (context <= primary_context || context > last_context)
      refuse_call(CudaStatus::invalid_context, "it was given no context that cuCtxCreate made");
    wait_for_device(call);
    std::erase(current_contexts, context);
    call.gpu.sticky_error = CudaStatus::success;
  });
}
CudaStatus cuCtxDetach(Handle context) { return cuCtxDestroy_v2(context); }
CudaStatus cuCtxPushCurrent_v2(Handle context) {
  return driver_query(__func__, [&](Call&) { current_contexts.push_back(context); });
}
CudaStatus cuCtxPopCurrent_v2(Handle* context) {
  return driver_query(__func__, [&](Call&) {
    if (current_contexts.empty()) refuse_call(CudaStatus::invalid_context, "this thread has no current context");
    if (context != nullptr) *context = current_contexts.back();
    current_contexts.pop_back();
  });
}
CudaStatus cuCtxSetCurrent(Handle context) {
  if (!current_contexts.empty()) current_contexts.pop_back();
  if (context != 0) current_contexts.push_back(context);
  return CudaStatus::success;
}
// The runtime makes the primary context current without telling us.
CudaStatus cuCtxGetCurrent(Handle* context) {
  return driver_query(
      __func__, [&](Call&) { answer(context) = current_contexts.empty() ? primary_context : current_contexts.back(); });
}
CudaStatus cuCtxGetDevice(int* device) {
  return driver_query(__func__, [&](Call&) { answer(device) = 0; });
}
CudaStatus cuCtxGetDevice_v2(int* device, Handle /*context*/) { return cuCtxGetDevice(device); }
CudaStatus cuCtxSynchronize() { return driver_call(__func__, wait_for_device); }
CudaStatus cuCtxSynchronize_v2(Handle /*context*/) { return cuCtxSynchronize(); }
CudaStatus cuCtxGetStreamPriorityRange(int* least, int* greatest) {
  if (least != nullptr) *least = 0;
  if (greatest != nullptr) *greatest = -5;
  return CudaStatus::success;
}
CudaStatus cuCtxGetApiVersion(Handle /*context*/, unsigned* version) {
  return driver_query(__func__, [&](Call&) { answer(version) = 3020; });
}
// A preference, which a GPU may pass over too.
CudaStatus cuCtxSetCacheConfig(int /*preference*/) { return CudaStatus::success; }
CudaStatus cuCtxGetLimit(std::size_t* value, int number) {
  return driver_call(__func__, [&](Call& call) { answer(value) = limit(call, number); });
}
CudaStatus cuCtxSetLimit(int number, std::size_t value) {
  return driver_call(__func__, [&](Call& call) { limit(call, number) = value; });
}

// Without a profiler these do nothing on a GPU either.
CudaStatus cuProfilerStart() { return CudaStatus::success; }
CudaStatus cuProfilerStop() { return CudaStatus::success; }

}  // extern "C"

}  // namespace bufscope::gpu

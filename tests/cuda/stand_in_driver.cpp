// A stand-in for libcuda.so.1, compiled against the real cuda.h. It keeps memory on the host, refuses arguments that
// the driver API's documentation forbids, and runs kernels with the simulator. It is stricter than a driver wherever
// that finds bugs.
//
// STAND_IN_FAIL=cuMemAlloc:2 makes that function return that error; with the code 0 it hangs instead.
// STAND_IN_VERSION=12040 makes it a driver for CUDA 12.4.
// STAND_IN_CAPABILITY=75 sets the device's compute capability, which is 90 otherwise.
#include <cuda.h>
#include <elf.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/simulator/runtime/loaded_module.hpp"
#include "core/simulator/runtime/simulation.hpp"

// Ours asks for the name that drivers before 12.8 have too.
#undef cuEventElapsedTime

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name): NVIDIA's names
struct CUctx_st {};
struct CUfunc_st {
  std::shared_ptr<const bufscope::sim::Executable> code;
  bufscope::Int64 max_dynamic_shared_bytes = 0;
};
struct CUmod_st {
  bufscope::sim::LoadedModule loaded;
  std::map<std::string, CUfunc_st> functions;
};
struct CUevent_st {
  int recorded_after_launches = -1;
};

namespace {

namespace sim = bufscope::sim;

constexpr std::size_t memory_bytes = std::size_t{1} << 28;
constexpr std::size_t max_pitch = 2147483647;
constexpr int usual_shared_bytes = 49152;
constexpr int most_shared_bytes = 101376;

bool initialised = false;
CUresult ruined = CUDA_SUCCESS;
CUctx_st primary;
int context_references = 0;
thread_local CUcontext current = nullptr;
sim::AddressSpace memory;
std::map<CUdeviceptr, std::shared_ptr<sim::Allocation>> allocations;

std::set<CUmodule> modules;
std::set<CUevent> events;
int launches = 0;
int finished_launches = 0;
int refusals = 0;

std::string setting(const char* name) { return std::getenv(name) == nullptr ? "" : std::getenv(name); }
int capability() { return setting("STAND_IN_CAPABILITY").empty() ? 90 : std::stoi(setting("STAND_IN_CAPABILITY")); }

CUresult refuse(CUresult why) {
  ++refusals;
  return why;
}

enum class Needs { nothing, init, context };

CUresult enter(const std::string& function, Needs needs) {
  const std::string name = function.substr(0, function.find("_v2"));
  if (const std::string wanted = setting("STAND_IN_FAIL"); wanted.starts_with(name + ":")) {
    const auto error = static_cast<CUresult>(std::stoi(wanted.substr(name.size() + 1)));
    if (error == CUDA_SUCCESS) ::pause();
    if (error >= CUDA_ERROR_ILLEGAL_ADDRESS && error != CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES) ruined = error;
    return error;
  }
  if (needs != Needs::nothing && !initialised) return refuse(CUDA_ERROR_NOT_INITIALIZED);
  if (needs != Needs::context) return CUDA_SUCCESS;
  return current == nullptr || context_references == 0 ? refuse(CUDA_ERROR_INVALID_CONTEXT) : ruined;
}

#define ENTER(needs) \
  if (const CUresult early = enter(__func__, Needs::needs); early != CUDA_SUCCESS) return early
#define REQUIRE(condition, error) \
  if (!(condition)) return refuse(CUDA_ERROR_##error)

/// Null unless the whole range lies in one allocation.
char* host_bytes(CUdeviceptr address, std::size_t size) {
  const sim::Allocation* allocation = memory.near(address);
  if (allocation == nullptr || address < allocation->address) return nullptr;
  const CUdeviceptr offset = address - allocation->address;
  return offset + size <= allocation->bytes().size() ? reinterpret_cast<char*>(allocation->bytes().data() + offset)
                                                     : nullptr;
}

CUresult allocate(CUdeviceptr* address, std::size_t size) {
  REQUIRE(address != nullptr && size > 0, INVALID_VALUE);
  std::size_t used = 0;
  for (const auto& allocation : allocations) used += allocation.second->bytes().size();
  if (size > memory_bytes - used) return CUDA_ERROR_OUT_OF_MEMORY;
  const std::shared_ptr<sim::Allocation> made = memory.allocate({0, static_cast<bufscope::Int64>(size), 0});
  std::ranges::fill(made->bytes(), std::byte{0xCD});
  *address = made->address;
  allocations[*address] = made;
  return CUDA_SUCCESS;
}

/// One side of a 2D copy; null if it breaks a rule.
char* side_of(const CUDA_MEMCPY2D& copy, CUmemorytype type, const void* host, CUdeviceptr device, std::size_t x,
              std::size_t y, std::size_t pitch) {
  if (pitch < copy.WidthInBytes + x || pitch > max_pitch) return nullptr;
  if (type == CU_MEMORYTYPE_HOST)
    return host == nullptr ? nullptr : static_cast<char*>(const_cast<void*>(host)) + y * pitch + x;
  return type == CU_MEMORYTYPE_DEVICE
             ? host_bytes(device + y * pitch + x, (copy.Height - 1) * pitch + copy.WidthInBytes)
             : nullptr;
}

template <class T>
T field_at(const void* image, std::size_t offset) {
  T value;
  std::memcpy(&value, static_cast<const char*>(image) + offset, sizeof value);
  return value;
}

/// A CUBIN that was built with -lineinfo carries its PTX, with a zero for each line's end.
std::string ptx_in_cubin(const char* image) {
  const auto header = field_at<Elf64_Ehdr>(image, 0);
  const auto section = [&](std::size_t index) {
    return field_at<Elf64_Shdr>(image, header.e_shoff + index * header.e_shentsize);
  };
  for (std::size_t i = 0; i < header.e_shnum; ++i) {
    if (!std::string_view(image + section(header.e_shstrndx).sh_offset + section(i).sh_name)
             .ends_with("nv_debug_ptx_txt"))
      continue;
    std::string text(image + section(i).sh_offset, section(i).sh_size);
    std::ranges::replace(text, '\0', '\n');
    return text;
  }
  return {};
}

/// What a GPU would report afterwards.
CUresult execute(const sim::Job& job) {
  CUresult result = CUDA_SUCCESS;
  const auto check = [&](const sim::Request& request) {
    sim::for_each_lane(request.lanes, [&](int lane) {
      const sim::Address address = request.addresses[lane];
      if (address % request.site.size != 0) result = CUDA_ERROR_MISALIGNED_ADDRESS;
      if (sim::space_of(address) == sim::Space::global && host_bytes(address, request.site.size) == nullptr)
        result = CUDA_ERROR_ILLEGAL_ADDRESS;
    });
  };
  return sim::simulate(job, memory, {.checked = false, .observer = {check}}).crash() != nullptr
             ? CUDA_ERROR_LAUNCH_FAILED
             : result;
}

}  // namespace

extern "C" {

int stand_in_refusals() { return refusals; }
int stand_in_launches() { return launches; }
int stand_in_live_objects() {
  return static_cast<int>(allocations.size() + modules.size() + events.size()) + context_references;
}

CUresult cuInit(unsigned flags) {
  ENTER(nothing);
  REQUIRE(flags == 0, INVALID_VALUE);
  initialised = true;
  return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult error, const char** name) {
  static const std::map<CUresult, const char*> names{{CUDA_ERROR_INVALID_VALUE, "CUDA_ERROR_INVALID_VALUE"},
                                                     {CUDA_ERROR_OUT_OF_MEMORY, "CUDA_ERROR_OUT_OF_MEMORY"},
                                                     {CUDA_ERROR_ILLEGAL_ADDRESS, "CUDA_ERROR_ILLEGAL_ADDRESS"}};
  *name = names.contains(error) ? names.at(error) : nullptr;
  return *name == nullptr ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* version) {
  *version = setting("STAND_IN_VERSION").empty() ? CUDA_VERSION : std::stoi(setting("STAND_IN_VERSION"));
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  ENTER(init);
  *count = 1;
  return CUDA_SUCCESS;
}

// A CUdevice is a handle, and need not equal its ordinal.
CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  ENTER(init);
  REQUIRE(ordinal == 0, INVALID_DEVICE);
  *device = 40;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  ENTER(init);
  REQUIRE(device == 40, INVALID_DEVICE);
  std::strncpy(name, "Stand-in GPU", length);
  return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(std::size_t* bytes, CUdevice device) {
  ENTER(init);
  REQUIRE(device == 40, INVALID_DEVICE);
  *bytes = memory_bytes;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  ENTER(init);
  const std::map<CUdevice_attribute, int> values{
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1024},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 1024},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, 1023},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 64},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 2147483647},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, 65535},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, 65534},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, most_shared_bytes},
      {CU_DEVICE_ATTRIBUTE_WARP_SIZE, 32},
      {CU_DEVICE_ATTRIBUTE_MAX_PITCH, static_cast<int>(max_pitch)},
      {CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT, 512},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 7},
      {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 1 << 22},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, capability() / 10},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, capability() % 10}};
  REQUIRE(device == 40 && values.contains(attribute), INVALID_VALUE);
  *value = values.at(attribute);
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  ENTER(init);
  REQUIRE(device == 40, INVALID_DEVICE);
  ++context_references;
  *context = &primary;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  ENTER(init);
  REQUIRE(device == 40 && context_references > 0, INVALID_CONTEXT);
  --context_references;
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
  ENTER(init);
  REQUIRE(context == nullptr || context == &primary, INVALID_CONTEXT);
  current = context;
  return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize() {
  ENTER(context);
  finished_launches = launches;
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr* address, std::size_t size) {
  ENTER(context);
  return allocate(address, size);
}

// One alignment more than needed, so that a caller which works the pitch out for itself is caught.
CUresult cuMemAllocPitch(CUdeviceptr* address, std::size_t* pitch, std::size_t row_bytes, std::size_t rows,
                         unsigned element_bytes) {
  ENTER(context);
  REQUIRE(row_bytes > 0 && (element_bytes == 4 || element_bytes == 8 || element_bytes == 16), INVALID_VALUE);
  *pitch = (row_bytes + 1023) / 512 * 512;
  return allocate(address, *pitch * rows);
}

CUresult cuMemFree(CUdeviceptr address) {
  ENTER(context);
  REQUIRE(allocations.erase(address) == 1, INVALID_VALUE);
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, std::size_t size) {
  ENTER(context);
  REQUIRE(host_bytes(to, size) != nullptr, INVALID_VALUE);
  std::memcpy(host_bytes(to, size), from, size);
  return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, std::size_t size) {
  ENTER(context);
  REQUIRE(host_bytes(from, size) != nullptr, INVALID_VALUE);
  std::memcpy(to, host_bytes(from, size), size);
  return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, std::size_t size, CUstream stream) {
  ENTER(context);
  REQUIRE(host_bytes(from, size) != nullptr && host_bytes(to, size) != nullptr && stream == nullptr, INVALID_VALUE);
  std::memcpy(host_bytes(to, size), host_bytes(from, size), size);
  ++launches;  // It takes as long as one.
  return CUDA_SUCCESS;
}

CUresult cuMemcpy2DUnaligned(const CUDA_MEMCPY2D* copy) {
  ENTER(context);
  REQUIRE(copy->WidthInBytes > 0 && copy->Height > 0, INVALID_VALUE);
  const char* from = side_of(*copy, copy->srcMemoryType, copy->srcHost, copy->srcDevice, copy->srcXInBytes, copy->srcY,
                             copy->srcPitch);
  char* to = side_of(*copy, copy->dstMemoryType, copy->dstHost, copy->dstDevice, copy->dstXInBytes, copy->dstY,
                     copy->dstPitch);
  REQUIRE(from != nullptr && to != nullptr, INVALID_VALUE);
  for (std::size_t y = 0; y < copy->Height; ++y)
    std::memcpy(to + y * copy->dstPitch, from + y * copy->srcPitch, copy->WidthInBytes);
  return CUDA_SUCCESS;
}

// A CUBIN is an ELF file. PTX must not be for a later GPU.
CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned count, CUjit_option* options, void** values) {
  ENTER(context);
  std::map<CUjit_option, void*> given;
  for (unsigned i = 0; i < count; ++i) given[options[i]] = values[i];
  const char* text = static_cast<const char*>(image);
  const bool cubin = std::strncmp(text, "\177ELF", 4) == 0;
  const char* target = cubin ? nullptr : std::strstr(text, ".target sm_");
  REQUIRE(cubin || target != nullptr, INVALID_IMAGE);
  if (!cubin && std::stoi(target + 11) > capability()) {
    std::snprintf(static_cast<char*>(given.at(CU_JIT_ERROR_LOG_BUFFER)),
                  reinterpret_cast<std::size_t>(given.at(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)),
                  "ptxas fatal: the target is higher than sm_%d", capability());
    return CUDA_ERROR_INVALID_PTX;
  }
  *module = new CUmod_st{{memory, {"the module", cubin ? ptx_in_cubin(text) : text}}};
  modules.insert(*module);
  return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
  ENTER(context);
  REQUIRE(modules.erase(module) == 1, INVALID_VALUE);
  delete module;
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  ENTER(context);
  REQUIRE(modules.contains(module), INVALID_VALUE);
  REQUIRE(module->loaded.source().text.find(std::string(".entry ") + name) != std::string::npos, NOT_FOUND);
  *function = &module->functions[name];
  (*function)->code = module->loaded.kernel(name);
  (*function)->max_dynamic_shared_bytes = usual_shared_bytes - (*function)->code->shared_bytes;
  return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal(CUdeviceptr* address, std::size_t* size, CUmodule module, const char* name) {
  ENTER(context);
  REQUIRE(modules.contains(module) && address != nullptr && size == nullptr, INVALID_VALUE);
  if (!module->loaded.variables().contains(name)) return CUDA_ERROR_NOT_FOUND;
  *address = module->loaded.variables().at(name)->address;
  return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
  ENTER(context);
  REQUIRE(attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK || attribute == CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
          INVALID_VALUE);
  *value = attribute == CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES ? static_cast<int>(function->code->shared_bytes) : 768;
  return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  ENTER(context);
  REQUIRE(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES &&
              function->code->shared_bytes + value <= most_shared_bytes,
          INVALID_VALUE);
  function->max_dynamic_shared_bytes = value;
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                        unsigned block_y, unsigned block_z, unsigned shared_bytes, CUstream stream, void** parameters,
                        void** extra) {
  ENTER(context);
  bool loaded = false;
  for (CUmodule module : modules) {
    for (auto& entry : module->functions) loaded = loaded || function == &entry.second;
  }
  REQUIRE(loaded && stream == nullptr, INVALID_HANDLE);
  REQUIRE(grid_x > 0 && grid_y > 0 && grid_z > 0 && grid_x <= 2147483647 && grid_y <= 65535 && grid_z <= 65534,
          INVALID_VALUE);
  REQUIRE(block_x * block_y * block_z > 0 && block_x * block_y * block_z <= 768 && block_z <= 64, INVALID_VALUE);
  REQUIRE(shared_bytes <= function->max_dynamic_shared_bytes && parameters != nullptr && extra == nullptr,
          INVALID_VALUE);
  // The built-in kernels start with an allocation's base, which the guard must have left aligned.
  const std::vector<sim::FramePart>& declared = function->code->routines[0].parameters;
  if (!declared.empty() && declared.front().size == sizeof(CUdeviceptr)) {
    const auto base = field_at<CUdeviceptr>(parameters[0], 0);
    REQUIRE(host_bytes(base, 1) != nullptr && base % 256 == 0, INVALID_VALUE);
  }
  sim::Job job{function->code,
               {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes},
               bufscope::Bytes(function->code->parameter_bytes)};
  for (const sim::FramePart& parameter : job.kernel->routines[0].parameters)
    std::memcpy(&job.parameters[parameter.offset], *parameters++, parameter.size);
  ruined = execute(job);
  ++launches;
  return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  ENTER(context);
  REQUIRE((flags & CU_EVENT_DISABLE_TIMING) == 0, INVALID_VALUE);
  events.insert(*event = new CUevent_st);
  return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent event) {
  ENTER(context);
  REQUIRE(events.erase(event) == 1, INVALID_HANDLE);
  delete event;
  return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  ENTER(context);
  REQUIRE(events.contains(event) && stream == nullptr, INVALID_HANDLE);
  event->recorded_after_launches = launches;
  return CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent event) {
  ENTER(context);
  REQUIRE(events.contains(event), INVALID_HANDLE);
  finished_launches = std::max(finished_launches, event->recorded_after_launches);
  return CUDA_SUCCESS;
}

// Each launch takes a quarter of a millisecond.
CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  ENTER(context);
  REQUIRE(events.contains(start) && events.contains(end), INVALID_HANDLE);
  REQUIRE(start->recorded_after_launches >= 0 && end->recorded_after_launches >= 0, INVALID_HANDLE);
  REQUIRE(end->recorded_after_launches <= finished_launches, NOT_READY);
  *milliseconds = 0.25F * static_cast<float>(end->recorded_after_launches - start->recorded_after_launches);
  return CUDA_SUCCESS;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

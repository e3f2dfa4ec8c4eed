// The part of the CUDA driver API that we call, declared here so that building needs no CUDA Toolkit.
// The tests' stand-in driver is compiled against the real cuda.h, and so checks these declarations.
#pragma once

#include <cstddef>
#include <string_view>

#include "core/geometry/cuda_textures.hpp"

namespace bufscope::cuda {

using Result = int;
using Address = unsigned long long;
using Opaque = void*;  ///< A context, module, function, event or stream.

enum class Attribute {
  max_threads_per_block = 1,
  max_block_x = 2,
  max_block_y = 3,
  max_block_z = 4,
  max_grid_x = 5,
  max_grid_y = 6,
  max_grid_z = 7,

  warp_size = 10,
  max_pitch = 11,
  texture_alignment = 14,
  multiprocessor_count = 16,
  l2_cache_size = 38,
  capability_major = 75,
  capability_minor = 76,
  max_shared_memory_per_block_optin = 97,
};

enum class FunctionAttribute { max_threads_per_block = 0, static_shared_bytes = 1, max_dynamic_shared_bytes = 8 };

inline constexpr Result not_found = 500;
inline constexpr Result too_many_cooperating = 720;

enum class JitOption { error_log = 5, error_log_bytes = 6 };

/// One side of a CUDA_MEMCPY2D.
struct CopySide {
  enum class Place { host = 1, device = 2, array = 3 };
  std::size_t x_bytes = 0;
  std::size_t y = 0;
  Place place = Place::host;
  const void* host = nullptr;
  Address device = 0;
  Opaque array = nullptr;
  std::size_t pitch_bytes = 0;
};

struct Copy2D {
  CopySide from;
  CopySide to;
  std::size_t row_bytes = 0;
  std::size_t rows = 0;
};

/// CUDA_MEMCPY3D
struct Copy3D {
  struct Side {
    std::array<std::size_t, 4> origin_and_level{};
    CopySide::Place place = CopySide::Place::host;
    void* host = nullptr;
    Address device = 0;
    Opaque array = nullptr;
    Opaque unused = nullptr;
    std::size_t pitch_bytes = 0;
    std::size_t rows = 0;
  };
  Side from;
  Side to;
  std::array<std::size_t, 3> size{};  ///< x counts bytes.
};

/// A driver function. Calling it throws DeviceError, or KernelFault for an error that ruins the context.
template <class... Args>
struct Call {
  const char* name;
  Result (*unchecked)(Args...) = nullptr;

  void operator()(Args... args) const;
};

// With dlsym a plain name is a function's oldest form, so those with 32-bit sizes are asked for as _v2.
struct Driver {
  Call<unsigned> init{"cuInit"};
  Call<Result, const char**> error_name{"cuGetErrorName"};
  Call<int*> version{"cuDriverGetVersion"};
  Call<int*> device_count{"cuDeviceGetCount"};
  Call<int*, int> device{"cuDeviceGet"};
  Call<char*, int, int> device_name{"cuDeviceGetName"};
  Call<std::size_t*, int> device_memory{"cuDeviceTotalMem_v2"};
  Call<int*, Attribute, int> device_attribute{"cuDeviceGetAttribute"};
  Call<Opaque*, int> retain_context{"cuDevicePrimaryCtxRetain"};
  Call<int> release_context{"cuDevicePrimaryCtxRelease_v2"};
  Call<Opaque> set_context{"cuCtxSetCurrent"};
  Call<> synchronize{"cuCtxSynchronize"};
  Call<Address*, std::size_t> allocate{"cuMemAlloc_v2"};
  Call<Address*, std::size_t*, std::size_t, std::size_t, unsigned> allocate_pitched{"cuMemAllocPitch_v2"};
  Call<Address> free{"cuMemFree_v2"};
  Call<Address, const void*, std::size_t> copy_to_device{"cuMemcpyHtoD_v2"};
  Call<void*, Address, std::size_t> copy_to_host{"cuMemcpyDtoH_v2"};
  Call<Address, Address, std::size_t, Opaque> copy_on_device{"cuMemcpyDtoDAsync_v2"};
  // cuMemcpy2D may refuse a pitch that cuMemAllocPitch did not make.
  Call<const Copy2D*> copy_2d{"cuMemcpy2DUnaligned_v2"};
  Call<Opaque*, const void*, unsigned, JitOption*, void**> load_module{"cuModuleLoadDataEx"};
  Call<Opaque> unload_module{"cuModuleUnload"};
  Call<Opaque*, Opaque, const char*> function{"cuModuleGetFunction"};
  Call<Address*, std::size_t*, Opaque, const char*> variable{"cuModuleGetGlobal_v2"};
  Call<int*, FunctionAttribute, Opaque> function_attribute{"cuFuncGetAttribute"};
  Call<Opaque, FunctionAttribute, int> set_function_attribute{"cuFuncSetAttribute"};
  Call<Opaque, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Opaque, void**, void**> launch{
      "cuLaunchKernel"};
  Call<Opaque*, unsigned> create_event{"cuEventCreate"};
  Call<Opaque> destroy_event{"cuEventDestroy_v2"};
  Call<Opaque, Opaque> record_event{"cuEventRecord"};
  Call<Opaque> wait_for_event{"cuEventSynchronize"};
  Call<float*, Opaque, Opaque> elapsed_ms{"cuEventElapsedTime"};
};

/// What only some kernels need.
struct DriverExtras {
  Call<Opaque*, const ArrayDescription*> create_array{"cuArray3DCreate_v2"};
  Call<Opaque> destroy_array{"cuArrayDestroy"};
  Call<const Copy3D*> copy_3d{"cuMemcpy3D_v2"};
  Call<Address*, const Resource*, const TextureDescription*, const void*> create_texture{"cuTexObjectCreate"};
  Call<Address> destroy_texture{"cuTexObjectDestroy"};
  Call<Address*, const Resource*> create_surface{"cuSurfObjectCreate"};
  Call<Address> destroy_surface{"cuSurfObjectDestroy"};
  Call<Opaque, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Opaque, void**> launch_cooperating{
      "cuLaunchCooperativeKernel"};
};

/// Loads libcuda.so.1, or the file that BUFSCOPE_CUDA_DRIVER names. Throws DeviceError with the reason.
[[nodiscard]] const Driver& driver();
[[nodiscard]] const DriverExtras& driver_extras();

/// Calls cuInit. Throws DeviceError that says in plain words what is missing.
void initialise();

void check(Result result, std::string_view call);

template <class... Args>
void Call<Args...>::operator()(Args... args) const {
  check(unchecked(args...), name);
}

}  // namespace bufscope::cuda

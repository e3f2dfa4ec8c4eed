#include "core/device/opencl/cl_calls.hpp"

#include <CL/cl_ext.h>

#include <algorithm>

#include "core/geometry/layout.hpp"
#include "core/support/cl_status.hpp"
#include "core/support/error.hpp"
#include "core/support/process.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

// From OpenCL 3.0; older drivers answer it with an error.
constexpr cl_device_info preferred_work_group_size_multiple = 0x1067;

/// 0 when the device does not know the query.
template <class T>
Int64 figure(cl_device_id device, cl_device_info query) {
  T value = 0;
  clGetDeviceInfo(device, query, sizeof value, &value, nullptr);
  return static_cast<Int64>(value);
}

/// OpenCL has no portable warp size; the preferred work-group multiple is the nearest thing.
Int64 warp_size(cl_device_id device) {
  for (const cl_device_info query : {CL_DEVICE_WARP_SIZE_NV, CL_DEVICE_WAVEFRONT_WIDTH_AMD}) {
    if (const Int64 size = figure<cl_uint>(device, query); size > 0) return size;
  }
  return figure<std::size_t>(device, preferred_work_group_size_multiple);
}

}  // namespace

void check_cl(cl_int status, std::string_view call) {
  if (status != CL_SUCCESS)
    throw DeviceError(fmt::format("{} failed with {} ({})", call, cl_status_name(status), status));
}

std::vector<cl_device_id> all_cl_devices() {
  cl_uint count = 0;
  const cl_int status = clGetPlatformIDs(0, nullptr, &count);
  if (status != CL_PLATFORM_NOT_FOUND_KHR) check_cl(status, "clGetPlatformIDs");
  if (count == 0) {
    throw DeviceError(
        "no OpenCL platform is installed. Install your GPU's driver, or pocl-opencl-icd to run on the CPU");
  }
  std::vector<cl_platform_id> platforms(count);
  check_cl(clGetPlatformIDs(count, platforms.data(), nullptr), "clGetPlatformIDs");

  std::vector<cl_device_id> devices;
  for (cl_platform_id platform : platforms) {
    // A platform that is installed without its hardware must not hide the others.
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) continue;
    devices.resize(devices.size() + count);
    check_cl(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, &*(devices.end() - count), nullptr), "clGetDeviceIDs");
  }
  if (devices.empty()) throw DeviceError("the OpenCL platforms that are installed have no device");
  return devices;
}

DeviceInfo describe_cl_device(cl_device_id device, int index) {
  const auto text = [&](cl_device_info query) { return std::string(trimmed(cl_text(clGetDeviceInfo, device, query))); };
  const Int64 type = figure<cl_device_type>(device, CL_DEVICE_TYPE);
  const Int64 alignment_bytes = std::max<Int64>(figure<cl_uint>(device, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8, 8);
  const Int64 max_allocation = figure<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  std::vector<std::size_t> items(std::max<Int64>(figure<cl_uint>(device, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS), 3));
  clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, items.size() * sizeof items[0], items.data(), nullptr);
  const auto [l1_bytes, l1_ways] = (type & CL_DEVICE_TYPE_CPU) != 0 ? host_l1_cache() : std::pair<Int64, Int64>();
  return {
      .id = fmt::format("opencl:{}", index),
      .backend = "opencl",
      .name = text(CL_DEVICE_NAME),
      .driver = fmt::format("{}, driver {}", text(CL_DEVICE_OPENCL_C_VERSION), text(CL_DRIVER_VERSION)),
      .kind = (type & CL_DEVICE_TYPE_GPU) != 0   ? "gpu"
              : (type & CL_DEVICE_TYPE_CPU) != 0 ? "cpu"
                                                 : "other",
      .compute_units = figure<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS),
      .memory_bytes = figure<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE),
      .max_allocation_bytes = max_allocation,
      .base_alignment_bytes = alignment_bytes,
      // OpenCL has no pitched allocation. At this alignment each row could start a sub-buffer.
      .pitch_alignment_bytes = alignment_bytes,
      .max_pitch_bytes = max_allocation,
      .warp_size = warp_size(device),
      .cache_line_bytes = figure<cl_uint>(device, CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE),
      .cache_bytes = figure<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE),
      .local_memory_bytes = figure<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE),
      .max_block_threads = figure<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE),
      .max_block = {static_cast<Int64>(items[0]), static_cast<Int64>(items[1]), static_cast<Int64>(items[2])},
      .max_grid = {max_side, max_side, max_side},
      .has_f64 = text(CL_DEVICE_EXTENSIONS).find("cl_khr_fp64") != std::string::npos,
      .l1_bytes = l1_bytes,
      .l1_ways = l1_ways,
  };
}

}  // namespace bufscope

// The simulator as an OpenCL 1.2 platform with one device.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl_icd.h>

namespace bufscope::cl {

inline constexpr size_t max_group_size = 1024;
inline constexpr cl_ulong local_memory_bytes = 48 << 10;
inline constexpr cl_uint base_alignment_bytes = 128;

/// Every object starts with its address.
[[nodiscard]] const cl_icd_dispatch& dispatch_table();

[[nodiscard]] cl_int list_platforms(cl_uint room, cl_platform_id* platforms, cl_uint* count);
[[nodiscard]] void* extension_function(const char* name);

[[nodiscard]] cl_device_id the_device();
/// These two refuse the call for any other device. An empty list stands for all.
void check_device(cl_device_id device);
void check_devices(cl_uint count, const cl_device_id* devices);

[[nodiscard]] size_t max_buffer_bytes();

}  // namespace bufscope::cl

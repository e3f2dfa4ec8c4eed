// The functions by which an OpenCL loader takes the simulator as an installable client driver.
#include "app/inject/opencl_driver/platform.hpp"

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

cl_int clIcdGetPlatformIDsKHR(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  return bufscope::cl::list_platforms(room, platforms, count);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info query, size_t room, void* value, size_t* size) {
  return bufscope::cl::dispatch_table().clGetPlatformInfo(platform, query, room, value, size);
}

void* clGetExtensionFunctionAddress(const char* name) { return bufscope::cl::extension_function(name); }

}  // extern "C"
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

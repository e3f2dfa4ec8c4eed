// Calling OpenCL, with errors as exceptions.
#pragma once

#include <bufscope/cl_handle.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "core/device/opencl/cl_text.hpp"
#include "core/recording/device_info.hpp"

namespace bufscope {

/// Throws DeviceError unless `status` is CL_SUCCESS.
void check_cl(cl_int status, std::string_view call);

/// Calls a function whose last parameter receives the status, and returns its result.
template <class Function, class... Args>
[[nodiscard]] auto create_cl(std::string_view call, Function function, Args... args) {
  cl_int status = CL_SUCCESS;
  const auto object = function(args..., &status);
  check_cl(status, call);
  return object;
}

/// Throws DeviceError with the reason when there is none.
[[nodiscard]] std::vector<cl_device_id> all_cl_devices();
[[nodiscard]] DeviceInfo describe_cl_device(cl_device_id device, int index);

}  // namespace bufscope

// What the functions of our libcuda share. They have the signatures of NVIDIA's cuda.h, in our own types.
#pragma once

#include "app/inject/gpu/operations.hpp"

namespace bufscope::gpu {

extern "C" CudaStatus cuCtxGetCurrent(Handle* context);

/// The driver has no codes for these.
[[nodiscard]] inline CudaStatus as_the_driver_says(CudaStatus status) {
  using enum CudaStatus;
  if (status == invalid_configuration || status == invalid_pitch || status == invalid_direction ||
      status == invalid_channels)
    return invalid_value;
  return status == invalid_function ? invalid_handle : status;
}

template <class Work>
CudaStatus driver_call(std::string_view function, Work work, Needs needs = Needs::device) {
  const std::string name(function.substr(0, function.find("_v")));
  return as_the_driver_says(carry_out(name.c_str(), needs, work));
}

/// For one that works after a kernel has crashed too.
template <class Work>
CudaStatus driver_query(std::string_view function, Work work) {
  return driver_call(function, work, Needs::nothing);
}

}  // namespace bufscope::gpu

// What the functions of our libcudart share. They have the signatures of NVIDIA's cuda_runtime_api.h, in our own types.
#pragma once

#include "app/inject/gpu/operations.hpp"

namespace bufscope::gpu {

/// 12 or 13. Each has a library of its own.
extern const int cuda_major;

/// What cudaGetLastError will return.
inline thread_local CudaStatus last_error = CudaStatus::success;

template <class Work>
CudaStatus runtime_call(const char* function, Work work, Needs needs = Needs::device, Int32 stack = 0) {
  const CudaStatus status = carry_out(function, needs, work, stack);
  if (status != CudaStatus::success) last_error = status;
  return status;
}

/// For one that works after a kernel has crashed too.
template <class Work>
CudaStatus runtime_query(const char* function, Work work) {
  return runtime_call(function, work, Needs::nothing);
}

}  // namespace bufscope::gpu

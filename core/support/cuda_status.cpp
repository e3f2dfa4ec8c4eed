#include "core/support/cuda_status.hpp"

#include <algorithm>
#include <array>

namespace bufscope {

const CudaStatusWords& words_for(CudaStatus status) {
  using enum CudaStatus;
  static constexpr auto known = std::to_array<CudaStatusWords>({
      {success, "cudaSuccess", "CUDA_SUCCESS", "no error"},
      {invalid_value, "cudaErrorInvalidValue", "CUDA_ERROR_INVALID_VALUE", "invalid argument"},
      {out_of_memory, "cudaErrorMemoryAllocation", "CUDA_ERROR_OUT_OF_MEMORY", "out of memory"},
      {not_initialised, "cudaErrorInitializationError", "CUDA_ERROR_NOT_INITIALIZED", "initialization error"},
      {invalid_configuration, "cudaErrorInvalidConfiguration", "CUDA_ERROR_INVALID_VALUE",
       "invalid configuration argument"},
      {invalid_pitch, "cudaErrorInvalidPitchValue", "CUDA_ERROR_INVALID_VALUE", "invalid pitch argument"},
      {invalid_symbol, "cudaErrorInvalidSymbol", "CUDA_ERROR_NOT_FOUND", "invalid device symbol"},
      {invalid_direction, "cudaErrorInvalidMemcpyDirection", "CUDA_ERROR_INVALID_VALUE", "invalid copy direction"},
      {invalid_function, "cudaErrorInvalidDeviceFunction", "CUDA_ERROR_INVALID_HANDLE", "invalid device function"},
      {invalid_device, "cudaErrorInvalidDevice", "CUDA_ERROR_INVALID_DEVICE", "invalid device ordinal"},
      {invalid_context, "cudaErrorDeviceUninitialized", "CUDA_ERROR_INVALID_CONTEXT", "invalid device context"},
      {unsupported_limit, "cudaErrorUnsupportedLimit", "CUDA_ERROR_UNSUPPORTED_LIMIT", "unsupported limit"},
      {file_not_found, "cudaErrorFileNotFound", "CUDA_ERROR_FILE_NOT_FOUND", "file not found"},
      {invalid_handle, "cudaErrorInvalidResourceHandle", "CUDA_ERROR_INVALID_HANDLE", "invalid resource handle"},
      {not_found, "cudaErrorSymbolNotFound", "CUDA_ERROR_NOT_FOUND", "named symbol not found"},
      {not_ready, "cudaErrorNotReady", "CUDA_ERROR_NOT_READY", "device not ready"},
      {assertion, "cudaErrorAssert", "CUDA_ERROR_ASSERT", "device-side assert triggered"},
      {already_registered, "cudaErrorHostMemoryAlreadyRegistered", "CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED",
       "memory is already registered"},
      {not_registered, "cudaErrorHostMemoryNotRegistered", "CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED",
       "memory is not registered"},
      {launch_failure, "cudaErrorLaunchFailure", "CUDA_ERROR_LAUNCH_FAILED", "unspecified launch failure"},
      {not_supported, "cudaErrorNotSupported", "CUDA_ERROR_NOT_SUPPORTED", "operation not supported"},
  });
  static constexpr CudaStatusWords unknown{CudaStatus{999}, "cudaErrorUnknown", "CUDA_ERROR_UNKNOWN", "unknown error"};
  const auto* found = std::ranges::find(known, status, &CudaStatusWords::status);
  return found == known.end() ? unknown : *found;
}

}  // namespace bufscope

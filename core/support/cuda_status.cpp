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
      {invalid_channels, "cudaErrorInvalidChannelDescriptor", "CUDA_ERROR_INVALID_VALUE", "invalid channel descriptor"},
      {invalid_filter, "cudaErrorInvalidFilterSetting", "CUDA_ERROR_INVALID_VALUE", "only floats can be filtered"},
      {illegal_state, "cudaErrorIllegalState", "CUDA_ERROR_ILLEGAL_STATE", "not possible in this state"},
      {too_many_cooperating, "cudaErrorCooperativeLaunchTooLarge", "CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE",
       "too many blocks in cooperative launch"},
      {unsupported_in_capture, "cudaErrorStreamCaptureUnsupported", "CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED",
       "not allowed during a capture"},
      {capture_invalidated, "cudaErrorStreamCaptureInvalidated", "CUDA_ERROR_STREAM_CAPTURE_INVALIDATED",
       "an earlier error has spoilt the capture"},
      {capture_merged, "cudaErrorStreamCaptureMerge", "CUDA_ERROR_STREAM_CAPTURE_MERGE", "it would join two captures"},
      {capture_unmatched, "cudaErrorStreamCaptureUnmatched", "CUDA_ERROR_STREAM_CAPTURE_UNMATCHED",
       "the capture began in another stream"},
      {capture_unjoined, "cudaErrorStreamCaptureUnjoined", "CUDA_ERROR_STREAM_CAPTURE_UNJOINED",
       "a forked stream has not joined the capture again"},
      {capture_isolated, "cudaErrorStreamCaptureIsolation", "CUDA_ERROR_STREAM_CAPTURE_ISOLATION",
       "it would wait for work outside the capture"},
      {capture_implicit, "cudaErrorStreamCaptureImplicit", "CUDA_ERROR_STREAM_CAPTURE_IMPLICIT",
       "the legacy stream would wait for a capture"},
      {captured_event, "cudaErrorCapturedEvent", "CUDA_ERROR_CAPTURED_EVENT", "the event was recorded in a capture"},
      {update_failed, "cudaErrorGraphExecUpdateFailure", "CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE",
       "the graph cannot be updated"},
  });
  static constexpr CudaStatusWords unknown{CudaStatus{999}, "cudaErrorUnknown", "CUDA_ERROR_UNKNOWN", "unknown error"};
  const auto* found = std::ranges::find(known, status, &CudaStatusWords::status);
  return found == known.end() ? unknown : *found;
}

}  // namespace bufscope

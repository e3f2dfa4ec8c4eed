// CUDA's error codes. The runtime and the driver give each of these the same number, if they have it.
#pragma once

namespace bufscope {

enum class CudaStatus : int {
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  not_initialised = 3,
  invalid_configuration = 9,
  invalid_pitch = 12,
  invalid_symbol = 13,
  invalid_channels = 20,
  invalid_direction = 21,
  invalid_filter = 26,
  invalid_function = 98,
  invalid_device = 101,
  invalid_context = 201,
  unsupported_limit = 215,
  file_not_found = 301,
  invalid_handle = 400,
  illegal_state = 401,
  not_found = 500,
  not_ready = 600,
  assertion = 710,
  already_registered = 712,
  not_registered = 713,
  launch_failure = 719,
  too_many_cooperating = 720,
  not_supported = 801,
  unsupported_in_capture = 900,
  capture_invalidated = 901,
  capture_merged = 902,
  capture_unmatched = 903,
  capture_unjoined = 904,
  capture_isolated = 905,
  capture_implicit = 906,
  captured_event = 907,
  update_failed = 910,
};

struct CudaStatusWords {
  CudaStatus status;
  const char* runtime_name;
  const char* driver_name;
  const char* meaning;
};

[[nodiscard]] const CudaStatusWords& words_for(CudaStatus status);

}  // namespace bufscope

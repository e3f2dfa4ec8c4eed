// The functions by which an OpenCL loader takes this library as a layer.
#include <algorithm>
#include <cstring>

#include "app/inject/opencl_layer/call.hpp"

using namespace bufscope::layer;

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

cl_int clGetLayerInfo(cl_layer_info query, size_t room, void* value, size_t* size) {
  static constexpr cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (query == CL_LAYER_API_VERSION) return answer(std::as_bytes(std::span(&version, 1)), room, value, size);
  return query == CL_LAYER_NAME ? answer(std::as_bytes(std::span("bufscope")), room, value, size) : CL_INVALID_VALUE;
}

cl_int clInitLayer(cl_uint count, const cl_icd_dispatch* next, cl_uint* own_count, const cl_icd_dispatch** own) {
  static cl_icd_dispatch table;
  static bool started = false;
  if (next == nullptr || own_count == nullptr || own == nullptr) return CL_INVALID_VALUE;
  // There is one table, so the layer can stand in the chain only once.
  if (std::exchange(started, true) || !start_state()) return CL_INVALID_OPERATION;
  *own_count = std::min<cl_uint>(count, sizeof table / sizeof(void*));
  std::memcpy(&driver, next, *own_count * sizeof(void*));
  table = driver;
  for (const auto add : {hook_plain_calls, hook_queues_and_events, hook_programs, hook_launches, hook_transfers})
    add(table);
  *own = &table;
  return CL_SUCCESS;
}

cl_int clInitLayerWithProperties(cl_uint count, const cl_icd_dispatch* next, cl_uint* own_count,
                                 const cl_icd_dispatch** own, const cl_properties* /*properties*/) {
  return clInitLayer(count, next, own_count, own);
}
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

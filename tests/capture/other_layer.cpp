// Somebody else's layer, which says when a queue is finished.
#include <CL/cl_layer.h>

#include <cstdio>

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
cl_int clGetLayerInfo(cl_layer_info query, size_t /*room*/, void* value, size_t* /*size*/) {
  if (query != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  *static_cast<cl_layer_api_version*>(value) = CL_LAYER_API_VERSION_100;
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint /*count*/, const cl_icd_dispatch* next, cl_uint* own_count, const cl_icd_dispatch** own) {
  static const cl_icd_dispatch* const below = next;
  static cl_icd_dispatch table{};
  table.clFinish = [](cl_command_queue queue) {
    std::puts("the other layer saw clFinish");
    return below->clFinish(queue);
  };
  *own_count = sizeof table / sizeof(void*);
  *own = &table;
  return CL_SUCCESS;
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

// Somebody else's layer. It writes a line to the file TALLY for each launch and each new object, or else says when a
// queue is finished.
#include <CL/cl_layer.h>

#include <cstdio>
#include <cstdlib>

namespace {

const cl_icd_dispatch* below;
cl_icd_dispatch table;
std::FILE* tally;

template <auto Slot>
void count_as(const char* name) {
  static const char* const line = name;
  table.*Slot = [](auto... arguments) {
    std::fprintf(tally, "%s\n", line);
    std::fflush(tally);
    return (below->*Slot)(arguments...);
  };
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
cl_int clGetLayerInfo(cl_layer_info query, size_t /*room*/, void* value, size_t* /*size*/) {
  if (query != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  *static_cast<cl_layer_api_version*>(value) = CL_LAYER_API_VERSION_100;
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint /*count*/, const cl_icd_dispatch* next, cl_uint* own_count, const cl_icd_dispatch** own) {
  using Table = cl_icd_dispatch;
  below = next;
  if (const char* path = std::getenv("TALLY")) {
    tally = std::fopen(path, "w");
    count_as<&Table::clEnqueueNDRangeKernel>("launch");
    count_as<&Table::clCreateContext>("cl_context");
    count_as<&Table::clCreateCommandQueue>("cl_command_queue");
    count_as<&Table::clCreateCommandQueueWithProperties>("cl_command_queue");
    count_as<&Table::clCreateBuffer>("cl_mem");
    count_as<&Table::clCreateImage>("cl_mem");
    count_as<&Table::clCreateProgramWithSource>("cl_program");
    count_as<&Table::clCreateProgramWithBinary>("cl_program");
    count_as<&Table::clCreateKernel>("cl_kernel");
  } else {
    table.clFinish = [](cl_command_queue queue) {
      std::puts("the other layer saw clFinish");
      return below->clFinish(queue);
    };
  }
  *own_count = sizeof table / sizeof(void*);
  *own = &table;
  return CL_SUCCESS;
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

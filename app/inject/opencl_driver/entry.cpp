#include "app/inject/opencl_driver/entry.hpp"

#include <algorithm>

#include "app/inject/gpu/gpu.hpp"

namespace bufscope::cl {
namespace {

/// Any of these ends the check with its name. They are of OpenCL 2 and 3, or of extensions that we do not list.
#define BUFSCOPE_LACKS(function) \
  table.function = reinterpret_cast<decltype(table.function)>(+[] { gpu::lack_function(#function); })

void add_lacking_calls(cl_icd_dispatch& table) {
  // For the slots without a name below.
  std::fill_n(
      reinterpret_cast<void (**)()>(&table), sizeof table / sizeof(void*),
      +[] { gpu::lack_function("this function of an OpenCL extension"); });
  BUFSCOPE_LACKS(clCloneKernel);
  BUFSCOPE_LACKS(clCreateBufferWithProperties);
  BUFSCOPE_LACKS(clCreateFromGLBuffer);
  BUFSCOPE_LACKS(clCreateFromGLTexture);
  BUFSCOPE_LACKS(clCreateImageWithProperties);
  BUFSCOPE_LACKS(clCreatePipe);
  BUFSCOPE_LACKS(clCreateProgramWithBuiltInKernels);
  BUFSCOPE_LACKS(clCreateProgramWithIL);
  BUFSCOPE_LACKS(clCreateSamplerWithProperties);
  BUFSCOPE_LACKS(clEnqueueNativeKernel);
  BUFSCOPE_LACKS(clGetDeviceAndHostTimer);
  BUFSCOPE_LACKS(clGetHostTimer);
  BUFSCOPE_LACKS(clGetKernelSubGroupInfo);
  BUFSCOPE_LACKS(clSVMAlloc);
  BUFSCOPE_LACKS(clSetContextDestructorCallback);
  BUFSCOPE_LACKS(clSetKernelArgSVMPointer);
  BUFSCOPE_LACKS(clSetKernelExecInfo);
}

cl_int note_refusal(Call& call, cl_int status, const std::string& rule) {
  layer::Log& log = call.gpu.recorder.log;
  log.write(logged::Failed{call.step(), status});
  log.write(logged::Noted{call.step(), log.text(rule)});
  return status;
}

}  // namespace

const cl_icd_dispatch& dispatch_table() {
  static const cl_icd_dispatch all = [] {
    cl_icd_dispatch table{};
    for (const auto add : {add_lacking_calls, add_platform_calls, add_queue_calls, add_buffer_calls, add_image_calls,
                           add_transfer_calls, add_map_calls, add_program_calls, add_kernel_calls, add_launch_calls})
      add(table);
    return table;
  }();
  return all;
}

cl_int attempt(const char* function, const std::function<void(Call&)>& work, Int32 stack) {
  Call call(function, stack);
  try {
    work(call);
    return CL_SUCCESS;
  } catch (const Refusal& refusal) {
    // Programs find out what a device has by asking, so that is no fault of theirs.
    const bool was_a_question = refusal.rule.empty() && !call.is_a_step();
    return was_a_question ? refusal.status : note_refusal(call, refusal.status, refusal.rule);
  } catch (const gpu::Refusal& refusal) {
    const bool lacks_room = refusal.status == CudaStatus::out_of_memory;
    return note_refusal(call, lacks_room ? CL_MEM_OBJECT_ALLOCATION_FAILURE : CL_INVALID_VALUE, refusal.rule);
  } catch (const std::exception& error) {
    call.step();
    gpu::lack(error.what());
  }
}

void Reply::bytes(ByteView given) const {
  if (value != nullptr && room < given.size())
    refuse_with(CL_INVALID_VALUE, "the answer takes {} B, and it gave room for {} B", given.size(), room);
  if (value != nullptr) std::ranges::copy(given, static_cast<std::byte*>(value));
  if (size != nullptr) *size = given.size();
}

void refuse_query(cl_uint /*query*/) { throw Refusal{CL_INVALID_VALUE}; }

}  // namespace bufscope::cl

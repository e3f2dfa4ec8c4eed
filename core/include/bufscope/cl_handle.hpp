// Handle for cl_mem, cl_program, cl_kernel, cl_command_queue, cl_context and cl_event. Link the OpenCL loader.
#ifndef BUFSCOPE_CL_HANDLE_HPP
#define BUFSCOPE_CL_HANDLE_HPP

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>

#include <bufscope/handle.hpp>
#include <stdexcept>
#include <string>

namespace bufscope {
namespace detail {

template <class T, auto Retain, auto Release, auto GetInfo, cl_uint CountQuery>
struct ClTraits {
  static void retain(T object) {
    const cl_int status = Retain(object);
    if (status != CL_SUCCESS) throw std::runtime_error("OpenCL refused a retain with error " + std::to_string(status));
  }
  static void release(T object) noexcept { Release(object); }
  static unsigned count(T object) noexcept {
    cl_uint references = 0;
    GetInfo(object, CountQuery, sizeof references, &references, nullptr);
    return references;
  }
};

}  // namespace detail

template <>
struct HandleTraits<cl_mem>
    : detail::ClTraits<cl_mem, clRetainMemObject, clReleaseMemObject, clGetMemObjectInfo, CL_MEM_REFERENCE_COUNT> {};
template <>
struct HandleTraits<cl_program>
    : detail::ClTraits<cl_program, clRetainProgram, clReleaseProgram, clGetProgramInfo, CL_PROGRAM_REFERENCE_COUNT> {};
template <>
struct HandleTraits<cl_kernel>
    : detail::ClTraits<cl_kernel, clRetainKernel, clReleaseKernel, clGetKernelInfo, CL_KERNEL_REFERENCE_COUNT> {};
template <>
struct HandleTraits<cl_command_queue> : detail::ClTraits<cl_command_queue, clRetainCommandQueue, clReleaseCommandQueue,
                                                         clGetCommandQueueInfo, CL_QUEUE_REFERENCE_COUNT> {};
template <>
struct HandleTraits<cl_context>
    : detail::ClTraits<cl_context, clRetainContext, clReleaseContext, clGetContextInfo, CL_CONTEXT_REFERENCE_COUNT> {};
template <>
struct HandleTraits<cl_event>
    : detail::ClTraits<cl_event, clRetainEvent, clReleaseEvent, clGetEventInfo, CL_EVENT_REFERENCE_COUNT> {};

}  // namespace bufscope

#endif

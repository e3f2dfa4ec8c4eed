#include "app/inject/opencl_layer/call.hpp"

namespace bufscope::layer {

namespace {

// The count changes before the driver's does: once that has freed an object, another thread can get its handle.
void change_count(Call& call, Int64 by) {
  if (!call.subject || call.is_misuse()) return;
  call.open();
  const Locked state;
  if (call.subject->count + by < 0 || !call.subject->alive()) return;  // Another thread was quicker.
  call.subject->count += by;
  state->settle(*call.subject);
}

void* log_extension(const char* name, void* address) {
  const Locked state;
  if (address != nullptr) state->log.write(logged::Extension{state->log.text(name)});
  return address;
}

}  // namespace

#define BUFSCOPE_PLAIN(function) \
  BUFSCOPE_HOOK(function, [](Call& call, auto... all) { return call.pass(driver.function, all...); })

#define BUFSCOPE_COUNTING(function, what, by)           \
  BUFSCOPE_HOOK(function, [](Call& call, auto handle) { \
    call.action = Action::what;                         \
    call.check(handle);                                 \
    change_count(call, by);                             \
    return call.pass(driver.function, handle);          \
  })

#define BUFSCOPE_COUNTED(type)                  \
  BUFSCOPE_COUNTING(clRetain##type, retain, 1); \
  BUFSCOPE_COUNTING(clRelease##type, release, -1)

void hook_plain_calls(cl_icd_dispatch& table) {
  BUFSCOPE_COUNTED(Context);
  BUFSCOPE_COUNTED(CommandQueue);
  BUFSCOPE_COUNTED(MemObject);
  BUFSCOPE_COUNTED(Sampler);
  BUFSCOPE_COUNTED(Program);
  BUFSCOPE_COUNTED(Kernel);
  BUFSCOPE_COUNTED(Event);

  BUFSCOPE_HOOK(clGetExtensionFunctionAddress, [](Call&, const char* name) {
    return log_extension(name, driver.clGetExtensionFunctionAddress(name));
  });
  BUFSCOPE_HOOK(clGetExtensionFunctionAddressForPlatform, [](Call&, cl_platform_id platform, const char* name) {
    return log_extension(name, driver.clGetExtensionFunctionAddressForPlatform(platform, name));
  });

  BUFSCOPE_PLAIN(clCreateContext);
  BUFSCOPE_PLAIN(clCreateContextFromType);
  BUFSCOPE_PLAIN(clGetContextInfo);
  BUFSCOPE_PLAIN(clSetCommandQueueProperty);
  BUFSCOPE_PLAIN(clCreateBuffer);
  BUFSCOPE_PLAIN(clCreateBufferWithProperties);
  BUFSCOPE_PLAIN(clCreateImage);
  BUFSCOPE_PLAIN(clCreateImageWithProperties);
  BUFSCOPE_PLAIN(clCreateImage2D);
  BUFSCOPE_PLAIN(clCreateImage3D);
  BUFSCOPE_PLAIN(clCreatePipe);
  BUFSCOPE_PLAIN(clCreateSampler);
  BUFSCOPE_PLAIN(clCreateSamplerWithProperties);
  BUFSCOPE_PLAIN(clCreateProgramWithIL);
  BUFSCOPE_PLAIN(clCreateProgramWithBuiltInKernels);

  BUFSCOPE_PLAIN(clCloneKernel);
  BUFSCOPE_PLAIN(clGetSupportedImageFormats);
  BUFSCOPE_PLAIN(clGetMemObjectInfo);
  BUFSCOPE_PLAIN(clGetImageInfo);
  BUFSCOPE_PLAIN(clGetPipeInfo);
  BUFSCOPE_PLAIN(clGetSamplerInfo);
  BUFSCOPE_PLAIN(clGetKernelInfo);
  BUFSCOPE_PLAIN(clGetKernelArgInfo);
  BUFSCOPE_PLAIN(clGetKernelWorkGroupInfo);
  BUFSCOPE_PLAIN(clGetKernelSubGroupInfo);
  BUFSCOPE_PLAIN(clGetEventInfo);
  BUFSCOPE_PLAIN(clSetKernelExecInfo);
  BUFSCOPE_PLAIN(clSetProgramSpecializationConstant);
  BUFSCOPE_PLAIN(clSetDefaultDeviceCommandQueue);
  BUFSCOPE_PLAIN(clWaitForEvents);
  BUFSCOPE_PLAIN(clFlush);
  BUFSCOPE_PLAIN(clFinish);
  BUFSCOPE_PLAIN(clEnqueueNativeKernel);
  BUFSCOPE_PLAIN(clEnqueueMarker);
  BUFSCOPE_PLAIN(clEnqueueMarkerWithWaitList);
  BUFSCOPE_PLAIN(clEnqueueBarrier);
  BUFSCOPE_PLAIN(clEnqueueBarrierWithWaitList);
  BUFSCOPE_PLAIN(clEnqueueWaitForEvents);
  BUFSCOPE_PLAIN(clEnqueueMigrateMemObjects);
  BUFSCOPE_PLAIN(clSVMAlloc);
  BUFSCOPE_PLAIN(clEnqueueSVMFree);
  BUFSCOPE_PLAIN(clEnqueueSVMMemcpy);
  BUFSCOPE_PLAIN(clEnqueueSVMMemFill);
  BUFSCOPE_PLAIN(clEnqueueSVMMap);
  BUFSCOPE_PLAIN(clEnqueueSVMUnmap);
  BUFSCOPE_PLAIN(clEnqueueSVMMigrateMem);
  BUFSCOPE_PLAIN(clCreateFromGLBuffer);
  BUFSCOPE_PLAIN(clCreateFromGLTexture);
  BUFSCOPE_PLAIN(clCreateFromGLTexture2D);
  BUFSCOPE_PLAIN(clCreateFromGLTexture3D);
  BUFSCOPE_PLAIN(clCreateFromGLRenderbuffer);
  BUFSCOPE_PLAIN(clCreateEventFromGLsyncKHR);
  BUFSCOPE_PLAIN(clGetGLObjectInfo);
  BUFSCOPE_PLAIN(clGetGLTextureInfo);
  BUFSCOPE_PLAIN(clEnqueueAcquireGLObjects);
  BUFSCOPE_PLAIN(clEnqueueReleaseGLObjects);
  BUFSCOPE_PLAIN(clCreateFromEGLImageKHR);
  BUFSCOPE_PLAIN(clCreateEventFromEGLSyncKHR);
  BUFSCOPE_PLAIN(clEnqueueAcquireEGLObjectsKHR);
  BUFSCOPE_PLAIN(clEnqueueReleaseEGLObjectsKHR);
  BUFSCOPE_PLAIN(clSetMemObjectDestructorCallback);
  BUFSCOPE_PLAIN(clSetContextDestructorCallback);
  BUFSCOPE_PLAIN(clSetProgramReleaseCallback);
  BUFSCOPE_PLAIN(clGetPlatformInfo);
  BUFSCOPE_PLAIN(clGetDeviceIDs);
  BUFSCOPE_PLAIN(clGetDeviceInfo);
  BUFSCOPE_PLAIN(clCreateSubDevices);
}

}  // namespace bufscope::layer

// The driver's calls for streams, events and callbacks.
#include "app/inject/cuda/driver_api/driver.hpp"
#include "app/inject/gpu/launches.hpp"

namespace bufscope::gpu {

extern "C" {

CudaStatus cuStreamCreate(Handle* stream, unsigned flags) {
  return driver_call(__func__, [&](Call& call) { answer(stream) = call.gpu.streams.create_stream(call, flags, 0); });
}
CudaStatus cuStreamCreateWithPriority(Handle* stream, unsigned flags, int priority) {
  return driver_call(__func__,
                     [&](Call& call) { answer(stream) = call.gpu.streams.create_stream(call, flags, priority); });
}
CudaStatus cuStreamDestroy_v2(Handle stream) {
  return driver_call(__func__, [&](Call& call) { call.gpu.streams.destroy_stream(call, stream); });
}
CudaStatus cuStreamGetFlags(Handle stream, unsigned* flags) {
  return driver_call(__func__,
                     [&](Call& call) { answer(flags) = call.gpu.streams.stream(call, stream).is_blocking ? 0 : 1; });
}
CudaStatus cuStreamGetPriority(Handle stream, int* priority) {
  return driver_call(__func__, [&](Call& call) { answer(priority) = call.gpu.streams.stream(call, stream).priority; });
}
CudaStatus cuStreamGetCtx(Handle /*stream*/, Handle* context) { return cuCtxGetCurrent(context); }
CudaStatus cuStreamGetCtx_v2(Handle /*stream*/, Handle* context, Handle* green_context) {
  if (green_context != nullptr) *green_context = 0;
  return cuCtxGetCurrent(context);
}
CudaStatus cuStreamSynchronize(Handle stream) {
  return driver_call(__func__, [&](Call& call) { wait_for_stream(call, stream, Waiting::call); });
}
CudaStatus cuStreamQuery(Handle stream) {
  return driver_call(__func__, [&](Call& call) { wait_for_stream(call, stream, Waiting::query); });
}
CudaStatus cuStreamWaitEvent(Handle stream, Handle event, unsigned /*flags*/) {
  return driver_call(__func__, [&](Call& call) { call.gpu.streams.make_wait(call, stream, event); });
}
CudaStatus cuStreamAddCallback(Handle stream, void (*callback)(Handle, CudaStatus, void*), void* data,
                               unsigned /*flags*/) {
  return driver_call(
      __func__, [&](Call& call) { run_callback(call, stream, [=] { callback(stream, CudaStatus::success, data); }); });
}
CudaStatus cuLaunchHostFunc(Handle stream, void (*function)(void*), void* data) {
  return driver_call(__func__, [&](Call& call) { run_callback(call, stream, [=] { function(data); }); });
}

CudaStatus cuEventCreate(Handle* event, unsigned flags) {
  return driver_call(__func__, [&](Call& call) { answer(event) = call.gpu.streams.create_event(call, flags); });
}
CudaStatus cuEventDestroy_v2(Handle event) {
  return driver_call(__func__, [&](Call& call) { call.gpu.streams.destroy_event(call, event); });
}
CudaStatus cuEventRecord(Handle event, Handle stream) {
  return driver_call(__func__, [&](Call& call) { call.gpu.streams.record(call, event, stream); });
}
CudaStatus cuEventSynchronize(Handle event) {
  return driver_call(__func__, [&](Call& call) { wait_for_event(call, event, Waiting::call); });
}
CudaStatus cuEventQuery(Handle event) {
  return driver_call(__func__, [&](Call& call) { wait_for_event(call, event, Waiting::query); });
}
CudaStatus cuEventElapsedTime(float* ms, Handle start, Handle end) {
  return driver_call(__func__, [&](Call& call) { answer(ms) = call.gpu.streams.elapsed_ms(call, start, end); });
}
CudaStatus cuEventElapsedTime_v2(float* ms, Handle start, Handle end) { return cuEventElapsedTime(ms, start, end); }

}  // extern "C"

BUFSCOPE_PER_THREAD(cuStreamSynchronize, _ptsz)
BUFSCOPE_PER_THREAD(cuStreamQuery, _ptsz)
BUFSCOPE_PER_THREAD(cuStreamWaitEvent, _ptsz)
BUFSCOPE_PER_THREAD(cuEventRecord, _ptsz)

}  // namespace bufscope::gpu

// The runtime's calls for streams, events and callbacks.
#include "app/inject/cuda/runtime_api/runtime.hpp"
#include "app/inject/gpu/launches.hpp"

namespace bufscope::gpu {
namespace {

CudaStatus new_stream(const char* function, Handle* stream, unsigned flags, int priority) {
  return runtime_call(function,
                      [&](Call& call) { answer(stream) = call.gpu.streams.create_stream(call, flags, priority); });
}

CudaStatus new_event(const char* function, Handle* event, unsigned flags) {
  return runtime_call(function, [&](Call& call) { answer(event) = call.gpu.streams.create_event(call, flags); });
}

}  // namespace

extern "C" {

CudaStatus cudaStreamCreate(Handle* stream) { return new_stream(__func__, stream, 0, 0); }
CudaStatus cudaStreamCreateWithFlags(Handle* stream, unsigned flags) { return new_stream(__func__, stream, flags, 0); }
CudaStatus cudaStreamCreateWithPriority(Handle* stream, unsigned flags, int priority) {
  return new_stream(__func__, stream, flags, priority);
}
CudaStatus cudaStreamDestroy(Handle stream) {
  return runtime_call(__func__, [&](Call& call) { call.gpu.streams.destroy_stream(call, stream); });
}
CudaStatus cudaStreamSynchronize(Handle stream) {
  return runtime_call(__func__, [&](Call& call) { wait_for_stream(call, stream, Waiting::call); });
}
CudaStatus cudaStreamQuery(Handle stream) {
  return runtime_call(__func__, [&](Call& call) { wait_for_stream(call, stream, Waiting::query); });
}
CudaStatus cudaStreamWaitEvent(Handle stream, Handle event, unsigned /*flags*/) {
  return runtime_call(__func__, [&](Call& call) { call.gpu.streams.make_wait(call, stream, event); });
}
CudaStatus cudaStreamGetFlags(Handle stream, unsigned* flags) {
  return runtime_call(__func__,
                      [&](Call& call) { answer(flags) = call.gpu.streams.stream(call, stream).is_blocking ? 0 : 1; });
}
CudaStatus cudaStreamGetPriority(Handle stream, int* priority) {
  return runtime_call(__func__, [&](Call& call) { answer(priority) = call.gpu.streams.stream(call, stream).priority; });
}
CudaStatus cudaStreamGetDevice(Handle /*stream*/, int* device) {
  return runtime_call(__func__, [&](Call&) { answer(device) = 0; });
}

// A stream's attributes only tune the cache and the scheduler.
CudaStatus cudaStreamSetAttribute(Handle stream, int /*attribute*/, const void* /*value*/) {
  return runtime_call(__func__, [&](Call& call) { static_cast<void>(call.gpu.streams.stream(call, stream)); });
}

CudaStatus cudaStreamAddCallback(Handle stream, void (*callback)(Handle, CudaStatus, void*), void* data,
                                 unsigned /*flags*/) {
  return runtime_call(
      __func__, [&](Call& call) { run_callback(call, stream, [=] { callback(stream, CudaStatus::success, data); }); });
}
CudaStatus cudaLaunchHostFunc(Handle stream, void (*function)(void*), void* data) {
  return runtime_call(__func__, [&](Call& call) { run_callback(call, stream, [=] { function(data); }); });
}

CudaStatus cudaEventCreate(Handle* event) { return new_event(__func__, event, 0); }
CudaStatus cudaEventCreateWithFlags(Handle* event, unsigned flags) { return new_event(__func__, event, flags); }
CudaStatus cudaEventDestroy(Handle event) {
  return runtime_call(__func__, [&](Call& call) { call.gpu.streams.destroy_event(call, event); });
}
CudaStatus cudaEventRecord(Handle event, Handle stream) {
  return runtime_call(__func__, [&](Call& call) { call.gpu.streams.record(call, event, stream); });
}
CudaStatus cudaEventRecordWithFlags(Handle event, Handle stream, unsigned /*flags*/) {
  return cudaEventRecord(event, stream);
}
CudaStatus cudaEventSynchronize(Handle event) {
  return runtime_call(__func__, [&](Call& call) { wait_for_event(call, event, Waiting::call); });
}
CudaStatus cudaEventQuery(Handle event) {
  return runtime_call(__func__, [&](Call& call) { wait_for_event(call, event, Waiting::query); });
}
CudaStatus cudaEventElapsedTime(float* ms, Handle start, Handle end) {
  return runtime_call(__func__, [&](Call& call) { answer(ms) = call.gpu.streams.elapsed_ms(call, start, end); });
}
CudaStatus cudaEventElapsedTime_v2(float* ms, Handle start, Handle end) { return cudaEventElapsedTime(ms, start, end); }

}  // extern "C"

BUFSCOPE_PER_THREAD(cudaStreamSynchronize, _ptsz)
BUFSCOPE_PER_THREAD(cudaStreamQuery, _ptsz)
BUFSCOPE_PER_THREAD(cudaStreamWaitEvent, _ptsz)
BUFSCOPE_PER_THREAD(cudaStreamGetFlags, _ptsz)
BUFSCOPE_PER_THREAD(cudaStreamGetPriority, _ptsz)

BUFSCOPE_PER_THREAD(cudaStreamAddCallback, _ptsz)
BUFSCOPE_PER_THREAD(cudaLaunchHostFunc, _ptsz)
BUFSCOPE_PER_THREAD(cudaEventRecord, _ptsz)
BUFSCOPE_PER_THREAD(cudaEventRecordWithFlags, _ptsz)

}  // namespace bufscope::gpu

// The driver's calls that capture a graph and launch it.
#include "app/inject/cuda/driver_api/driver.hpp"

namespace bufscope::gpu {

extern "C" {

CudaStatus cuStreamBeginCapture_v2(Handle stream, CaptureMode mode) {
  return driver_call(__func__, [&](Call& call) { call.gpu.captures.begin(call, stream, mode); });
}
CudaStatus cuThreadExchangeStreamCaptureMode(CaptureMode* mode) {
  return driver_query(__func__, [&](Call&) { std::swap(answer(mode), Captures::mode_of_thread()); });
}
CudaStatus cuStreamEndCapture(Handle stream, Handle* graph) {
  return driver_call(__func__, [&](Call& call) {
    answer(graph) = 0;
    *graph = call.gpu.captures.end(call, stream);
  });
}
CudaStatus cuStreamIsCapturing(Handle stream, CaptureStatus* status) {
  return driver_call(__func__, [&](Call& call) { answer(status) = Captures::status_of(call, stream); });
}

CudaStatus cuGraphInstantiateWithFlags(Handle* executable, Handle graph, std::uint64_t flags) {
  return driver_call(__func__,
                     [&](Call& call) { answer(executable) = call.gpu.graphs.instantiate(call, graph, flags); });
}
CudaStatus cuGraphLaunch(Handle executable, Handle stream) {
  return driver_call(__func__, [&](Call& call) { call.gpu.graphs.launch(call, executable, stream); });
}
CudaStatus cuGraphDestroy(Handle graph) {
  return driver_call(__func__, [&](Call& call) { call.gpu.graphs.destroy(call, graph, false); });
}
CudaStatus cuGraphExecDestroy(Handle executable) {
  return driver_call(__func__, [&](Call& call) { call.gpu.graphs.destroy(call, executable, true); });
}

}  // extern "C"

}  // namespace bufscope::gpu

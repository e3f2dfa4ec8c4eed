// The runtime's calls for whole graphs, and for stream capture.
#include "app/inject/cuda/runtime_api/runtime.hpp"
#include "app/inject/gpu/properties.hpp"

namespace bufscope::gpu {

/// cudaGraphExecUpdateResultInfo
struct UpdateResult {
  int result;
  std::array<Handle, 2> nodes;
};

namespace {

using Size = std::size_t;

/// Without a place for them it gives their number.
void hand_out(const std::vector<Handle>& handles, Handle* into, Size* count) {
  if (into != nullptr) {
    std::fill_n(into, answer(count), 0);
    std::copy_n(handles.begin(), std::min(*count, handles.size()), into);
  }
  answer(count) = into == nullptr ? handles.size() : std::min(*count, handles.size());
}

CudaStatus list_nodes(const char* function, Handle graph, Handle* into, Size* count, bool only_roots) {
  return runtime_call(function, [&](Call& call) {
    std::vector<Handle> handles;
    for (const Node& node : call.gpu.graphs.graph(call, graph).nodes) {
      if (!only_roots || node.after.empty()) handles.push_back(node.handle);
    }
    hand_out(handles, into, count);
  });
}

/// CUDA 13 has put the edges' data before the last argument of some calls, as their _v2 forms had it.
template <class Last>
Last last_argument(Last in_12, Last in_13) {
  return cuda_major == 12 ? in_12 : in_13;
}

}  // namespace

extern "C" {

CudaStatus cudaGraphCreate(Handle* graph, unsigned /*flags*/) {
  return runtime_call(__func__, [&](Call& call) { answer(graph) = call.gpu.graphs.create(call); });
}
CudaStatus cudaGraphClone(Handle* clone, Handle graph) {
  return runtime_call(__func__, [&](Call& call) { answer(clone) = call.gpu.graphs.clone(call, graph); });
}
CudaStatus cudaGraphDestroy(Handle graph) {
  return runtime_call(__func__, [&](Call& call) { call.gpu.graphs.destroy(call, graph, false); });
}
CudaStatus cudaGraphInstantiate(Handle* executable, Handle graph, std::uint64_t flags) {
  return runtime_call(__func__,
                      [&](Call& call) { answer(executable) = call.gpu.graphs.instantiate(call, graph, flags); });
}
CudaStatus cudaGraphInstantiateWithFlags(Handle* executable, Handle graph, std::uint64_t flags) {
  return cudaGraphInstantiate(executable, graph, flags);
}
CudaStatus cudaGraphExecDestroy(Handle executable) {
  return runtime_call(__func__, [&](Call& call) { call.gpu.graphs.destroy(call, executable, true); });
}
CudaStatus cudaGraphExecUpdate(Handle executable, Handle graph, UpdateResult* result) {
  return runtime_call(__func__, [&](Call& call) {
    answer(result) = {call.gpu.graphs.update(call, executable, graph)};
    if (result->result != 0)
      refuse_call(CudaStatus::update_failed, "the two graphs differ in their nodes or their dependencies");
  });
}
CudaStatus cudaGraphLaunch(Handle executable, Handle stream) {
  return runtime_call(__func__, [&](Call& call) { call.gpu.graphs.launch(call, executable, stream); });
}
// There is nowhere to upload it to.
CudaStatus cudaGraphUpload(Handle executable, Handle /*stream*/) {
  return runtime_call(__func__, [&](Call& call) { static_cast<void>(call.gpu.graphs.graph(call, executable, true)); });
}

CudaStatus cudaGraphGetNodes(Handle graph, Handle* nodes, Size* count) {
  return list_nodes(__func__, graph, nodes, count, false);
}
CudaStatus cudaGraphGetRootNodes(Handle graph, Handle* nodes, Size* count) {
  return list_nodes(__func__, graph, nodes, count, true);
}
CudaStatus cudaGraphNodeGetType(Handle node, NodeKind* kind) {
  return runtime_call(__func__, [&](Call& call) { answer(kind) = call.gpu.graphs.node(call, node).work.kind; });
}
CudaStatus cudaGraphNodeSetEnabled(Handle executable, Handle node, unsigned is_enabled) {
  return runtime_call(__func__, [&](Call& call) {
    call.gpu.graphs.node_in_executable(call, executable, node).is_enabled = is_enabled != 0;
  });
}
CudaStatus cudaGraphAddDependencies(Handle graph, const Handle* from, const Handle* to, Size fourth, Size fifth) {
  return runtime_call(__func__, [&](Call& call) {
    for (Size i = 0; i < last_argument(fourth, fifth); ++i) call.gpu.graphs.add_edge(call, graph, from[i], to[i]);
  });
}

CudaStatus cudaDeviceGetGraphMemAttribute(int device, int attribute, Int64* bytes) {
  enum Attribute { used_now, used_at_most, reserved_now, reserved_at_most };
  return runtime_call(__func__, [&](Call& call) {
    check_device(device);
    Graphs& graphs = call.gpu.graphs;
    answer(bytes) = attribute == used_now       ? graphs.allocated_bytes(call)
                    : attribute == reserved_now ? graphs.reserved_bytes
                                                : graphs.most_allocated_bytes;
  });
}
CudaStatus cudaDeviceGraphMemTrim(int device) {
  return runtime_call(__func__, [&](Call& call) {
    check_device(device);
    call.gpu.graphs.reserved_bytes = call.gpu.graphs.allocated_bytes(call);
  });
}

CudaStatus cudaStreamBeginCapture(Handle stream, CaptureMode mode) {
  return runtime_call(__func__, [&](Call& call) { call.gpu.captures.begin(call, stream, mode); });
}
CudaStatus cudaStreamBeginCaptureToGraph(Handle stream, Handle graph, const Handle* after, const void* /*edges*/,
                                         Size count, CaptureMode mode) {
  return runtime_call(__func__, [&](Call& call) {
    call.gpu.captures.begin(call, stream, mode, graph, {after, count});
  });
}
CudaStatus cudaStreamEndCapture(Handle stream, Handle* graph) {
  return runtime_call(__func__, [&](Call& call) {
    if (graph != nullptr) *graph = 0;
    const Handle made = call.gpu.captures.end(call, stream);
    if (graph != nullptr) *graph = made;
  });
}
CudaStatus cudaStreamIsCapturing(Handle stream, CaptureStatus* status) {
  return runtime_call(__func__, [&](Call& call) { answer(status) = Captures::status_of(call, stream); });
}
CudaStatus cudaStreamGetCaptureInfo_v3(Handle stream, CaptureStatus* status, std::uint64_t* id, Handle* graph,
                                       const Handle** after, const void** edges, Size* count) {
  return runtime_call("cudaStreamGetCaptureInfo", [&](Call& call) {
    answer(status) = Captures::status_of(call, stream);
    if (*status != CaptureStatus::active) return;
    const Captured& captured = call.gpu.streams.stream(call, stream).captured;
    if (id != nullptr) *id = captured.capture->graph;
    if (graph != nullptr) *graph = captured.capture->graph;
    if (after != nullptr) *after = captured.last_nodes.data();
    if (edges != nullptr) *edges = nullptr;
    if (count != nullptr) *count = captured.last_nodes.size();
  });
}
CudaStatus cudaStreamGetCaptureInfo_v2(Handle stream, CaptureStatus* status, std::uint64_t* id, Handle* graph,
                                       const Handle** after, Size* count) {
  return cudaStreamGetCaptureInfo_v3(stream, status, id, graph, after, nullptr, count);
}
// CUDA 12's header gives this name to the _v2 form.
CudaStatus cudaStreamGetCaptureInfo(Handle stream, CaptureStatus* status, std::uint64_t* id, Handle* graph,
                                    const Handle** after, const void** edges, Size* count) {
  return cudaStreamGetCaptureInfo_v3(stream, status, id, graph, after, edges, count);
}
CudaStatus cudaStreamUpdateCaptureDependencies(Handle stream, const Handle* after, Size third, Size fourth,
                                               unsigned fifth) {
  return runtime_call(__func__, [&](Call& call) {
    if (!Captures::has(call, stream)) refuse_call(CudaStatus::illegal_state, "the stream is not being captured");
    std::vector<Handle>& last = call.gpu.streams.stream(call, stream).captured.last_nodes;
    const std::vector<Handle> given(after, after + last_argument(third, fourth));
    const bool replaces = last_argument(static_cast<unsigned>(fourth), fifth) != 0;
    if (replaces) last.clear();
    last.insert(last.end(), given.begin(), given.end());
  });
}
CudaStatus cudaThreadExchangeStreamCaptureMode(CaptureMode* mode) {
  return runtime_query(__func__, [&](Call&) { std::swap(answer(mode), Captures::mode_of_thread()); });
}

}  // extern "C"

BUFSCOPE_PER_THREAD(cudaGraphLaunch, _ptsz)
BUFSCOPE_PER_THREAD(cudaGraphUpload, _ptsz)
BUFSCOPE_PER_THREAD(cudaStreamBeginCapture, _ptsz)
BUFSCOPE_PER_THREAD(cudaStreamEndCapture, _ptsz)
BUFSCOPE_PER_THREAD(cudaStreamIsCapturing, _ptsz)
BUFSCOPE_PER_THREAD(cudaStreamGetCaptureInfo, _ptsz)
BUFSCOPE_PER_THREAD(cudaStreamGetCaptureInfo_v2, _ptsz)

}  // namespace bufscope::gpu

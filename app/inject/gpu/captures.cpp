#include "app/inject/gpu/captures.hpp"

#include <algorithm>
#include <set>

#include "app/inject/gpu/gpu.hpp"

namespace bufscope::gpu {
namespace {

[[noreturn]] void spoil(Capture& capture, CudaStatus status, const char* rule) {
  capture.is_spoilt = true;
  refuse_call(status, "{}", rule);
}

/// Those nodes, and all that they depend on.
std::set<Handle> with_all_before(Call& call, std::vector<Handle> open) {
  std::set<Handle> found;
  while (!open.empty()) {
    const Handle next = open.back();
    open.pop_back();
    if (!found.insert(next).second) continue;
    const std::vector<Handle>& after = call.gpu.graphs.node(call, next).after;
    open.insert(open.end(), after.begin(), after.end());
  }
  return found;
}

}  // namespace

CaptureMode& Captures::mode_of_thread() {
  thread_local CaptureMode mode = CaptureMode::global;
  return mode;
}

void Captures::begin(Call& call, Handle stream, CaptureMode mode, Handle graph, std::span<const Handle> after) {
  Streams& streams = call.gpu.streams;
  Stream& origin = streams.stream(call, stream);
  if (&origin == &streams.stream(call, legacy_stream))
    refuse_call(CudaStatus::unsupported_in_capture, "the legacy stream cannot be captured. Create a stream for it");
  if (origin.captured.is_open()) refuse_call(CudaStatus::illegal_state, "the stream is being captured already");
  if (graph == 0) graph = call.gpu.graphs.create(call);
  static_cast<void>(call.gpu.graphs.graph(call, graph));
  origin.captured = {std::make_shared<Capture>(Capture{graph, origin.key}), {after.begin(), after.end()}};
  streams.capturing.push_back(&origin);
  if (mode != CaptureMode::relaxed) strict_[origin.captured.capture.get()] = std::this_thread::get_id();
}

Handle Captures::end(Call& call, Handle stream) {
  Streams& streams = call.gpu.streams;
  const Stream& origin = streams.stream(call, stream);
  if (!origin.captured.is_open()) refuse_call(CudaStatus::illegal_state, "the stream is not being captured");
  Capture& capture = *origin.captured.capture;
  if (capture.origin != origin.key)
    spoil(capture, CudaStatus::capture_unmatched, "the capture began in another stream");

  const std::set<Handle> joined = with_all_before(call, origin.captured.last_nodes);
  const auto is_joined = [&](Handle node) { return joined.contains(node); };
  bool are_all_joined = true;
  std::erase_if(streams.capturing, [&](const Stream* other) {
    if (other->captured.capture.get() != &capture) return false;
    are_all_joined = are_all_joined && std::ranges::all_of(other->captured.last_nodes, is_joined);
    return true;
  });
  strict_.erase(&capture);
  capture.has_ended = true;
  if (!capture.is_spoilt && are_all_joined) return capture.graph;

  carry_out(
      call.function(), Needs::nothing, [&](Call& own) { own.gpu.graphs.destroy(own, capture.graph, false); },
      call.stack());
  if (capture.is_spoilt)
    refuse_call(CudaStatus::capture_invalidated, "an earlier call that failed has spoilt the capture");
  refuse_call(CudaStatus::capture_unjoined, "another stream has captured work that this one has not waited for");
}

CaptureStatus Captures::status_of(Call& call, Handle stream) {
  if (call.gpu.streams.capturing.empty()) return CaptureStatus::none;
  const Captured& captured = call.gpu.streams.stream(call, stream).captured;
  return !captured.is_open()           ? CaptureStatus::none
         : captured.capture->is_spoilt ? CaptureStatus::spoilt
                                       : CaptureStatus::active;
}

void Captures::add(Call& call, Handle stream, Work work) {
  Captured& captured = call.gpu.streams.stream(call, stream).captured;
  if (captured.capture->is_spoilt)
    refuse_call(CudaStatus::capture_invalidated, "an earlier call that failed has spoilt the capture");
  captured.last_nodes = {call.gpu.graphs.add_node(call, captured.capture->graph, captured.last_nodes, std::move(work))};
}

void Captures::join(Call& call, Stream& waiting, const Event& awaited) {
  Captured& own = waiting.captured;
  if (!awaited.captured.is_open()) {
    if (awaited.recorded)
      spoil(*own.capture, CudaStatus::capture_isolated, "the event was recorded outside the capture");
    return;
  }
  Capture& capture = *awaited.captured.capture;
  if (&waiting == &call.gpu.streams.stream(call, legacy_stream))
    spoil(capture, CudaStatus::capture_implicit, "the legacy stream cannot join a capture");
  if (!own.is_open()) {
    own = awaited.captured;
    return call.gpu.streams.capturing.push_back(&waiting);
  }
  if (own.capture.get() != &capture)
    spoil(*own.capture, CudaStatus::capture_merged, "the event was recorded in another capture");
  for (const Handle node : awaited.captured.last_nodes) {
    if (std::ranges::count(own.last_nodes, node) == 0) own.last_nodes.push_back(node);
  }
}

void Captures::forbid(Call& call) {
  for (const auto& [capture, thread] : strict_) {
    if (thread != std::this_thread::get_id() || mode_of_thread() == CaptureMode::relaxed) continue;
    call.step();
    spoil(*capture, CudaStatus::unsupported_in_capture,
          "this thread is capturing a stream. Make the call before the capture, or use its Async form");
  }
}

}  // namespace bufscope::gpu

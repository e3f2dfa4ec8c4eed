#include "app/inject/gpu/streams.hpp"

#include "app/inject/gpu/gpu.hpp"

namespace bufscope::gpu {
namespace {

// A handle is a number from one of these on, so none is used twice and none is a pointer.
constexpr Handle first_stream = Handle{0x5} << 32;
constexpr Handle first_event = Handle{0xE} << 32;

constexpr unsigned non_blocking = 1;
constexpr unsigned without_timing = 2;

thread_local bool default_is_per_thread = false;
thread_local Stream* own_stream = nullptr;

ObjectId add_object(Call& call, ObjectKind kind, const char* type) {
  Recorder& recorder = call.gpu.recorder;
  return recorder.add_object({.kind = kind, .made = call.step(), .api_type = recorder.log.text(type)});
}

template <class Object>
Object& find_live(Call& call, std::deque<Object>& all, Handle number, const char* what, Action action) {
  if (number >= all.size()) refuse_call(CudaStatus::invalid_handle, "it was given no {} that was ever created", what);
  Object& object = all[number];
  if (object.is_destroyed) call.refuse_misuse(object.id, CudaStatus::invalid_handle, action);
  return object;
}

template <class Object>
void destroy(Call& call, Object& object) {
  if (object.id == ObjectId{}) refuse_call(CudaStatus::invalid_handle, "a default stream cannot be destroyed");
  call.step(Action::release, object.id);
  call.gpu.recorder.log.write(logged::Destroyed{object.id});
  object.is_destroyed = true;
  object.clock = {};
}

}  // namespace

PerThreadDefault::PerThreadDefault() { default_is_per_thread = true; }
PerThreadDefault::~PerThreadDefault() { default_is_per_thread = false; }

Stream& Streams::add_stream() { return streams_.emplace_back(Stream{.key = streams_.size()}); }

Handle Streams::create_stream(Call& call, unsigned flags, int priority) {
  if (flags > non_blocking) refuse_call(CudaStatus::invalid_value, "{} is no flag of a stream", flags);
  Stream& made = add_stream();
  made.id = add_object(call, ObjectKind::queue, "cudaStream_t");
  made.is_blocking = flags != non_blocking;
  made.priority = priority;
  return first_stream + made.key;
}

Handle Streams::create_event(Call& call, unsigned flags) {
  events_.push_back({add_object(call, ObjectKind::event, "cudaEvent_t"), (flags & without_timing) == 0});
  return first_event + events_.size() - 1;
}

void Streams::destroy_stream(Call& call, Handle handle) { destroy(call, stream(call, handle, Action::release)); }
void Streams::destroy_event(Call& call, Handle handle) { destroy(call, event(call, handle, Action::release)); }

Stream& Streams::stream(Call& call, Handle handle, Action action) {
  if (handle == 0) handle = default_is_per_thread ? per_thread_stream : legacy_stream;
  if (handle == legacy_stream) return streams_.front();
  if (handle != per_thread_stream) return find_live(call, streams_, handle - first_stream, "stream", action);
  if (own_stream == nullptr) own_stream = &add_stream();
  return *own_stream;
}

Event& Streams::event(Call& call, Handle handle, Action action) {
  return find_live(call, events_, handle - first_event, "event", action);
}

Stream& Streams::add_hidden() {
  Stream& hidden = add_stream();
  hidden.is_blocking = false;
  return hidden;
}

Handle Streams::side_of(Stream& stream, std::size_t number) {
  while (stream.sides.size() <= number) stream.sides.push_back(first_stream + add_hidden().key);
  return stream.sides[number];
}

void Streams::submit(Stream& stream, const sim::VectorClock& also) {
  const Stream& legacy = streams_.front();
  for (const Stream* other : capturing) {
    if (other != &stream && (&stream != &legacy || !other->is_blocking)) continue;
    other->captured.capture->is_spoilt = true;
    if (other == &stream)
      refuse_call(CudaStatus::unsupported_in_capture, "its stream is being captured, so no work in it runs now");
    refuse_call(CudaStatus::capture_implicit,
                "it works in the legacy stream, which would wait for a stream that is being captured");
  }
  stream.clock |= also;
  stream.clock |= host;
  if (stream.is_blocking) stream.clock |= &stream == &legacy ? blocking_ : legacy.clock;
  stream.clock |= sim::VectorClock(stream.key, ++now_);
  if (stream.is_blocking) blocking_ |= stream.clock;
  everything |= stream.clock;
}

void Streams::record(Call& call, Handle event_handle, Handle stream_handle) {
  Event& marked = event(call, event_handle);
  Stream& in = stream(call, stream_handle);
  call.step(Action::other, marked.id);
  marked.captured = in.captured;
  if (in.captured.is_open()) return;
  marked.captured = {};
  submit(in);
  marked.clock = in.clock;
  marked.recorded = std::chrono::steady_clock::now();
}

void Streams::make_wait(Call& call, Handle stream_handle, Handle event_handle) {
  const Event& awaited = event(call, event_handle);
  Stream& waiting = stream(call, stream_handle);
  call.step(Action::other, awaited.id);
  if (awaited.captured.is_open() || waiting.captured.is_open()) return call.gpu.captures.join(call, waiting, awaited);
  submit(waiting, awaited.clock);
}

float Streams::elapsed_ms(Call& call, Handle start_handle, Handle end_handle) {
  const Event& start = event(call, start_handle);
  const Event& end = event(call, end_handle);
  if (!start.recorded || !end.recorded) refuse_call(CudaStatus::invalid_handle, "one of the events was never recorded");
  if (!start.is_timed || !end.is_timed)
    refuse_call(CudaStatus::invalid_handle, "one of the events was created with cudaEventDisableTiming");
  // It succeeds only once both have happened.
  call.gpu.hazards.wait_for(*this, start.clock);
  call.gpu.hazards.wait_for(*this, end.clock);
  call.gpu.recorder.remark("The times between its events are the simulator's, and say nothing of a GPU.");
  return std::chrono::duration<float, std::milli>(*end.recorded - *start.recorded).count();
}

}  // namespace bufscope::gpu

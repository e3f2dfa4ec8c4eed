// The order that a program asks for. Its work runs at once, in the order of the calls; this tells what else is allowed.
#pragma once

#include <chrono>
#include <deque>
#include <memory>
#include <vector>

#include "app/inject/gpu/call.hpp"
#include "core/simulator/races/vector_clock.hpp"

namespace bufscope::gpu {

/// A cudaStream_t, a cudaEvent_t, or the driver's twin of one.
using Handle = std::uintptr_t;

inline constexpr Handle legacy_stream = 1;
inline constexpr Handle per_thread_stream = 2;

/// The recording of streams' work into a graph.
struct Capture {
  Handle graph = 0;
  sim::VectorClock::Key origin = 0;  ///< The stream that began it.
  bool is_spoilt = false;
  bool has_ended = false;
};

/// How far a stream or an event has got in a capture.
struct Captured {
  std::shared_ptr<Capture> capture;
  std::vector<Handle> last_nodes;

  [[nodiscard]] bool is_open() const { return capture && !capture->has_ended; }
};

struct Stream {
  ObjectId id{};
  sim::VectorClock::Key key = 0;
  sim::VectorClock clock;   ///< All that its latest work comes after, that work included.
  bool is_blocking = true;  ///< It takes turns with the legacy stream.
  int priority = 0;
  bool is_destroyed = false;
  Captured captured;
  std::vector<Handle> sides;  ///< Hidden streams, on which the branches of its graphs run.
};

struct Event {
  ObjectId id{};
  bool is_timed = true;
  sim::VectorClock clock;
  std::optional<std::chrono::steady_clock::time_point> recorded;
  bool is_destroyed = false;
  Captured captured;
};

/// The host's threads count as one party, since we cannot see how they order each other.
class Streams {
 public:
  [[nodiscard]] Handle create_stream(Call& call, unsigned flags, int priority);
  void destroy_stream(Call& call, Handle handle);
  [[nodiscard]] Handle create_event(Call& call, unsigned flags);
  void destroy_event(Call& call, Handle handle);
  /// These throw Refusal for a handle that is none, or no longer.
  [[nodiscard]] Stream& stream(Call& call, Handle handle, Action action = Action::other);
  [[nodiscard]] Event& event(Call& call, Handle handle, Action action = Action::other);

  /// One that the program has no handle of, and that takes no turns with the legacy stream.
  [[nodiscard]] Stream& add_hidden();
  /// One of the stream's hidden ones, from number 0 on.
  [[nodiscard]] Handle side_of(Stream& stream, std::size_t number);

  /// Puts new work at the stream's end, after `also`. Throws Refusal if a capture is in the way.
  void submit(Stream& stream, const sim::VectorClock& also = {});
  void record(Call& call, Handle event, Handle stream);
  void make_wait(Call& call, Handle stream, Handle event);
  [[nodiscard]] float elapsed_ms(Call& call, Handle start, Handle end);

  sim::VectorClock host;        ///< What the host has waited for.
  sim::VectorClock everything;  ///< All that has been submitted.
  std::vector<const Stream*> capturing;

 private:
  Stream& add_stream();

  std::deque<Stream> streams_{1};  ///< The legacy stream comes first.
  std::deque<Event> events_;
  sim::VectorClock blocking_;  ///< All work of the blocking streams.
  sim::Time now_ = 0;
};

/// While it lives, a null stream is this thread's own, as under `--default-stream per-thread`.
class PerThreadDefault {
 public:
  PerThreadDefault();
  PerThreadDefault(const PerThreadDefault&) = delete;
  PerThreadDefault& operator=(const PerThreadDefault&) = delete;
  ~PerThreadDefault();
};

}  // namespace bufscope::gpu

// Stream capture: while it lasts, a stream's work goes into a graph and does not run.
#pragma once

#include <map>
#include <thread>
#include <utility>

#include "app/inject/gpu/graphs.hpp"

namespace bufscope::gpu {

/// cudaStreamCaptureMode
enum class CaptureMode { global, own_thread, relaxed };
/// cudaStreamCaptureStatus
enum class CaptureStatus { none, active, spoilt };

class Captures {
 public:
  /// Without a graph it makes one.
  void begin(Call& call, Handle stream, CaptureMode mode, Handle graph = 0, std::span<const Handle> after = {});
  /// Returns the graph.
  [[nodiscard]] Handle end(Call& call, Handle stream);
  [[nodiscard]] static CaptureStatus status_of(Call& call, Handle stream);

  [[nodiscard]] static bool has(Call& call, Handle stream) { return status_of(call, stream) != CaptureStatus::none; }
  static void add(Call& call, Handle stream, Work work);
  /// For a stream that waits for an event, where either is in a capture.
  static void join(Call& call, Stream& waiting, const Event& awaited);

  /// For a call that waits for the whole device. Throws Refusal if this thread has begun a capture that forbids it.
  void forbid(Call& call);
  /// This thread's own mode, which can lift that.
  [[nodiscard]] static CaptureMode& mode_of_thread();

  /// Lifts it while it lives.
  class Relaxed {
   public:
    Relaxed() = default;
    Relaxed(const Relaxed&) = delete;
    Relaxed& operator=(const Relaxed&) = delete;
    ~Relaxed() { mode_of_thread() = before_; }

   private:
    CaptureMode before_ = std::exchange(mode_of_thread(), CaptureMode::relaxed);
  };

 private:
  std::map<Capture*, std::thread::id> strict_;
};

}  // namespace bufscope::gpu

// The order of commands. Each runs as soon as all that it waits for has, which is at once but for user events.
#pragma once

#include <memory>

#include "app/inject/gpu/streams.hpp"
#include "app/inject/opencl_driver/objects.hpp"

namespace bufscope::cl {

/// How far a command or a user event has got.
struct Progress {
  cl_int status = CL_QUEUED;
  sim::VectorClock clock;
  std::array<cl_ulong, 4> times_ns{};  ///< Queued, submitted, started and ended.
  std::vector<std::function<void(Call&)>> callbacks;

  [[nodiscard]] bool has_ended() const { return status <= CL_COMPLETE; }
};

using SharedProgress = std::shared_ptr<Progress>;

struct Queue : Object {
  using Handle = cl_command_queue;
  static constexpr cl_int invalid = CL_INVALID_COMMAND_QUEUE;
  static constexpr const char* noun = "queue";

  cl_command_queue_properties properties = 0;
  SharedProgress gate;               ///< What every later command comes after.
  std::vector<SharedProgress> open;  ///< Those that have not run.
  sim::VectorClock done;             ///< Those that have.
  std::vector<gpu::Stream*> lanes;   ///< Commands in no order take different ones.
};

struct Event : Object {
  using Handle = cl_event;
  static constexpr cl_int invalid = CL_INVALID_EVENT;
  static constexpr const char* noun = "event";

  Queue* queue = nullptr;  ///< Null for a user event.
  cl_command_type type = CL_COMMAND_USER;
  SharedProgress progress;
};

/// The last three arguments of a `clEnqueue…` function.
struct Waits {
  cl_uint count = 0;
  const cl_event* events = nullptr;
  cl_event* result = nullptr;
};

struct Command {
  cl_command_type type = CL_COMMAND_MARKER;
  cl_bool blocks = CL_FALSE;
  std::vector<Object*> uses;  ///< They live until it has run.
  std::function<void(Call&, const gpu::Stream&)> work;
};

/// Finds the queue, and makes the call a step on it.
[[nodiscard]] Queue& queue_for(Call& call, cl_command_queue handle);
void enqueue(Call& call, Queue& queue, Waits waits, Command command);

/// Gives it its last status, calls back, and runs the commands that waited for it.
void conclude(Call& call, Progress& progress, cl_int status);
/// Returns once it has ended. The host then comes after it.
void await(Call& call, const Progress& progress);

}  // namespace bufscope::cl

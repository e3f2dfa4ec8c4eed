#include "app/inject/opencl_driver/commands.hpp"

#include <algorithm>
#include <list>
#include <thread>

#include "app/inject/gpu/gpu.hpp"

namespace bufscope::cl {
namespace {

/// With more commands in no order, some count as ordered.
constexpr std::size_t max_lanes = 64;

struct Pending {
  Queue* queue;
  Command command;
  SharedProgress progress;
  std::vector<SharedProgress> awaited;
  sim::VectorClock after;
  const char* function = nullptr;
  Int32 stack = 0;

  [[nodiscard]] bool is_ready() const { return std::ranges::all_of(awaited, &Progress::has_ended); }
};

std::list<Pending>& held_back() {
  static auto* const commands = new std::list<Pending>;
  return *commands;
}

cl_ulong now_ns() { return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count(); }

/// One whose last command comes before `after` anyway.
gpu::Stream& lane_for(Call& call, Queue& queue, const sim::VectorClock& after) {
  for (gpu::Stream* lane : queue.lanes) {
    if (after.at(lane->key) >= lane->clock.at(lane->key)) return *lane;
  }
  if (queue.lanes.size() < max_lanes) return *queue.lanes.emplace_back(&call.gpu.streams.add_hidden());
  call.gpu.recorder.remark(fmt::format(
      "A queue had more than {} commands in no order. Some races among them were not looked for.", max_lanes));
  std::rotate(queue.lanes.begin(), queue.lanes.begin() + 1, queue.lanes.end());
  return *queue.lanes.back();
}

/// Returns its status.
cl_int run_command(Call& call, Pending& pending) {
  Progress& progress = *pending.progress;
  for (const SharedProgress& earlier : pending.awaited) {
    if (earlier->status < 0) return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    pending.after |= earlier->clock;
  }
  pending.after |= call.gpu.streams.host;
  gpu::Stream& lane = lane_for(call, *pending.queue, pending.after);
  call.gpu.streams.submit(lane, pending.after);
  progress.clock = lane.clock;
  pending.queue->done |= lane.clock;
  progress.times_ns[1] = progress.times_ns[2] = now_ns();
  if (pending.command.work) pending.command.work(call, lane);
  progress.times_ns[3] = now_ns();
  return CL_COMPLETE;
}

void end_with(Call& call, Progress& progress, cl_int status) {
  progress.status = status;
  for (const auto& callback : std::exchange(progress.callbacks, {})) callback(call);
}

/// Each is a step of its own, with the stack of the call that enqueued it.
void run_held_back() {
  std::list<Pending>& all = held_back();
  for (auto next = std::ranges::find_if(all, &Pending::is_ready); next != all.end();
       next = std::ranges::find_if(all, &Pending::is_ready)) {
    Pending pending = std::move(*next);
    all.erase(next);
    const auto work = [&](Call& call) {
      call.step(Action::other, pending.queue->id);
      const cl_int status = run_command(call, pending);
      std::erase(pending.queue->open, pending.progress);
      // A command that was called off does not take all later ones with it.
      if (status < 0 && pending.queue->gate == pending.progress) pending.queue->gate.reset();
      for (Object* used : pending.command.uses) {
        --used->holds;
        settle(call, *used);
      }
      end_with(call, *pending.progress, status);
    };
    attempt(pending.function, work, pending.stack);
  }
}

std::vector<SharedProgress> awaited_by(Call& call, const Queue& queue, Waits waits) {
  if ((waits.count == 0) != (waits.events == nullptr))
    refuse_with(CL_INVALID_EVENT_WAIT_LIST, "its list of events and their number disagree");
  std::vector<SharedProgress> awaited;
  for (cl_event handle : std::span(waits.events, waits.count)) {
    try {
      const auto& event = find<Event>(call, handle);
      check_same_context(event, queue);
      awaited.push_back(event.progress);
    } catch (Refusal& refusal) {
      if (refusal.status == CL_INVALID_EVENT) refusal.status = CL_INVALID_EVENT_WAIT_LIST;
      throw;
    }
  }
  if (queue.gate) awaited.push_back(queue.gate);
  return awaited;
}

cl_event event_for(Call& call, Queue& queue, const Pending& pending) {
  auto& event = make<Event>(&queue);
  event.queue = &queue;
  event.type = pending.command.type;
  event.progress = pending.progress;
  event.at_end = [&event](Call&) { event.progress.reset(); };
  log_object(call, event, {.kind = ObjectKind::event});
  return handle_of(&event);
}

}  // namespace

Queue& queue_for(Call& call, cl_command_queue handle) {
  auto& queue = find<Queue>(call, handle);
  call.step(Action::other, queue.id);
  return queue;
}

void enqueue(Call& call, Queue& queue, Waits waits, Command command) {
  for (const Object* used : command.uses) check_same_context(*used, queue);
  const bool is_barrier = command.type == CL_COMMAND_BARRIER;
  const bool waits_for_all = (is_barrier || command.type == CL_COMMAND_MARKER) && waits.count == 0;
  const bool blocks = command.blocks != CL_FALSE;
  const auto progress = std::make_shared<Progress>(Progress{.times_ns = {now_ns()}});
  Pending pending{&queue, std::move(command), progress, awaited_by(call, queue, waits)};
  if (waits_for_all) {
    pending.after = queue.done;
    pending.awaited.insert(pending.awaited.end(), queue.open.begin(), queue.open.end());
  }
  if (pending.is_ready()) progress->status = run_command(call, pending);
  if (waits.result != nullptr) *waits.result = event_for(call, queue, pending);
  if (progress->status >= 0 && (is_barrier || (queue.properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0))
    queue.gate = progress;
  if (!progress->has_ended()) {
    pending.command.uses.push_back(&queue);
    for (Object* used : pending.command.uses) ++used->holds;
    pending.function = call.function();
    pending.stack = call.stack();
    queue.open.push_back(progress);
    held_back().push_back(std::move(pending));
  }
  if (blocks) await(call, *progress);
  if (blocks && progress->status < 0) refuse_with(progress->status, "an event that it waited for has failed");
}

void conclude(Call& call, Progress& progress, cl_int status) {
  end_with(call, progress, status);
  run_held_back();
}

void await(Call& call, const Progress& progress) {
  // Only another thread can set the user event that holds it up.
  const std::chrono::milliseconds limit(call.gpu.recorder.timeout_ms());
  const auto deadline = std::chrono::steady_clock::now() + limit;
  while (!progress.has_ended()) {
    if (std::chrono::steady_clock::now() > deadline) {
      call.step();
      gpu::lack(
          fmt::format("{} waited {} ms for a user event that no clSetUserEventStatus has set. If it only needs longer, "
                      "raise --timeout",
                      call.function(), limit.count()));
    }
    call.run_unlocked([] { std::this_thread::sleep_for(std::chrono::milliseconds(1)); });
  }
  call.gpu.hazards.wait_for(call.gpu.streams, progress.clock);
}

}  // namespace bufscope::cl

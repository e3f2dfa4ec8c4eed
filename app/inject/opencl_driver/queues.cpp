// The calls for queues and events.
#include "app/inject/gpu/gpu.hpp"
#include "app/inject/opencl_driver/commands.hpp"

namespace bufscope::cl {
namespace {

cl_command_queue create_queue(Call& call, cl_context context, cl_device_id device, cl_command_queue_properties flags) {
  auto& owner = find<Context>(call, context);
  check_device(device);
  if (flags > (CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE))
    refuse_with(CL_INVALID_QUEUE_PROPERTIES, "{:#x} are no properties of a queue in OpenCL 1.2", flags);
  auto& queue = make<Queue>(&owner);
  queue.properties = flags;
  log_object(call, queue, {.kind = ObjectKind::queue});
  return handle_of(&queue);
}

// It is of OpenCL 2, but many programs call it whatever the platform's version.
cl_command_queue create_queue_with(Call& call, cl_context context, cl_device_id device,
                                   const cl_queue_properties* properties) {
  cl_command_queue_properties flags = 0;
  for (const cl_queue_properties* at = properties; at != nullptr && *at != 0; at += 2) {
    if (*at != CL_QUEUE_PROPERTIES) refuse_with(CL_INVALID_VALUE, "{:#x} is no property of a queue on the host", *at);
    flags = at[1];
  }
  return create_queue(call, context, device, flags);
}

void queue_info(Call& call, cl_command_queue handle, cl_uint query, Reply reply) {
  const auto& queue = find<Queue>(call, handle);
  switch (query) {
    case CL_QUEUE_CONTEXT: return reply.one<cl_context>(context_of(queue));
    case CL_QUEUE_DEVICE: return reply.one<cl_device_id>(the_device());
    case CL_QUEUE_REFERENCE_COUNT: return reply.one<cl_uint>(static_cast<cl_uint>(queue.count));
    case CL_QUEUE_PROPERTIES: return reply.one<cl_command_queue_properties>(queue.properties);
    default: refuse_query(query);
  }
}

void flush(Call& call, cl_command_queue handle) { static_cast<void>(find<Queue>(call, handle)); }

void finish(Call& call, cl_command_queue handle) {
  const Queue& queue = queue_for(call, handle);
  for (const SharedProgress& progress : std::vector(queue.open)) await(call, *progress);
  call.gpu.hazards.wait_for(call.gpu.streams, queue.done);
}

template <cl_command_type Type>
void enqueue_plain(Call& call, cl_command_queue queue, cl_uint count, const cl_event* awaited, cl_event* event) {
  enqueue(call, queue_for(call, queue), {count, awaited, event}, {Type});
}

void old_marker(Call& call, cl_command_queue queue, cl_event* event) {
  enqueue_plain<CL_COMMAND_MARKER>(call, queue, 0, nullptr, event);
}

void old_wait(Call& call, cl_command_queue queue, cl_uint count, const cl_event* awaited) {
  enqueue_plain<CL_COMMAND_BARRIER>(call, queue, count, awaited, nullptr);
}

void old_barrier(Call& call, cl_command_queue queue) { old_wait(call, queue, 0, nullptr); }

cl_event create_user_event(Call& call, cl_context context) {
  auto& event = make<Event>(&find<Context>(call, context));
  event.progress = std::make_shared<Progress>(Progress{CL_SUBMITTED});
  log_object(call, event, {.kind = ObjectKind::event});
  return handle_of(&event);
}

void set_user_event(Call& call, cl_event handle, cl_int status) {
  const auto& event = find<Event>(call, handle);
  call.step(Action::other, event.id);
  if (event.queue != nullptr) refuse_with(CL_INVALID_EVENT, "it is no user event");
  if (status > CL_COMPLETE)
    refuse_with(CL_INVALID_VALUE, "the status is {}, and neither CL_COMPLETE nor negative", status);
  if (event.progress->has_ended()) refuse_with(CL_INVALID_OPERATION, "the event's status was set before");
  event.progress->clock = call.gpu.streams.host;
  conclude(call, *SharedProgress(event.progress), status);
}

void wait_for_events(Call& call, cl_uint count, const cl_event* events) {
  if (count == 0 || events == nullptr) refuse_with(CL_INVALID_VALUE, "it was given no event");
  bool has_failed = false;
  for (cl_event handle : std::span(events, count)) {
    const auto& event = find<Event>(call, handle);
    call.step(Action::other, event.id);
    const SharedProgress progress = event.progress;
    await(call, *progress);
    has_failed = has_failed || progress->status < 0;
  }
  if (has_failed) refuse_with(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "one of the events has failed");
}

void event_info(Call& call, cl_event handle, cl_uint query, Reply reply) {
  const auto& event = find<Event>(call, handle);
  switch (query) {
    case CL_EVENT_COMMAND_QUEUE: return reply.one<cl_command_queue>(handle_of(event.queue));
    case CL_EVENT_CONTEXT: return reply.one<cl_context>(context_of(event));
    case CL_EVENT_COMMAND_TYPE: return reply.one<cl_command_type>(event.type);
    case CL_EVENT_REFERENCE_COUNT: return reply.one<cl_uint>(static_cast<cl_uint>(event.count));
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
      if (event.progress->has_ended()) await(call, *event.progress);
      return reply.one<cl_int>(event.progress->status);
    default: refuse_query(query);
  }
}

void event_times(Call& call, cl_event handle, cl_uint query, Reply reply) {
  const auto& event = find<Event>(call, handle);
  if (query < CL_PROFILING_COMMAND_QUEUED || query > CL_PROFILING_COMMAND_END) refuse_query(query);
  if (event.queue == nullptr || (event.queue->properties & CL_QUEUE_PROFILING_ENABLE) == 0)
    refuse_with(CL_PROFILING_INFO_NOT_AVAILABLE, "the event is of no queue with CL_QUEUE_PROFILING_ENABLE");
  if (event.progress->status != CL_COMPLETE) throw Refusal{CL_PROFILING_INFO_NOT_AVAILABLE};
  await(call, *event.progress);
  call.gpu.recorder.remark("The times of its events are the simulator's, and say nothing of a GPU.");
  reply.one<cl_ulong>(event.progress->times_ns.at(query - CL_PROFILING_COMMAND_QUEUED));
}

// A callback may tell the host's threads that it has run, so the host counts as having waited.
void set_event_callback(Call& call, cl_event handle, cl_int when, void(CL_CALLBACK* function)(cl_event, cl_int, void*),
                        void* data) {
  auto& event = find<Event>(call, handle);
  if (function == nullptr || when < CL_COMPLETE || when > CL_SUBMITTED)
    refuse_with(CL_INVALID_VALUE, "it takes a function, and CL_SUBMITTED, CL_RUNNING or CL_COMPLETE");
  call.step(Action::other, event.id);
  ++event.holds;
  const auto run = [=, &event](Call& own) {
    if (when == CL_COMPLETE) await(own, *event.progress);
    const cl_int status = event.progress->status < 0 ? event.progress->status : when;
    own.run_unlocked([&] { function(handle, status, data); });
    --event.holds;
    settle(own, event);
  };
  if (event.progress->has_ended()) return run(call);
  event.progress->callbacks.emplace_back(run);
}

}  // namespace

void add_queue_calls(cl_icd_dispatch& table) {
  BUFSCOPE_CL(clCreateCommandQueue, create_queue);
  BUFSCOPE_CL(clCreateCommandQueueWithProperties, create_queue_with);
  BUFSCOPE_CL(clGetCommandQueueInfo, query_of<cl_command_queue, queue_info>);
  BUFSCOPE_CL(clRetainCommandQueue, retain<Queue>);
  BUFSCOPE_CL(clReleaseCommandQueue, release<Queue>);
  BUFSCOPE_CL(clFlush, flush);
  BUFSCOPE_CL(clFinish, finish);
  BUFSCOPE_CL(clEnqueueMarkerWithWaitList, enqueue_plain<CL_COMMAND_MARKER>);
  BUFSCOPE_CL(clEnqueueBarrierWithWaitList, enqueue_plain<CL_COMMAND_BARRIER>);
  BUFSCOPE_CL(clEnqueueMarker, old_marker);
  BUFSCOPE_CL(clEnqueueWaitForEvents, old_wait);
  BUFSCOPE_CL(clEnqueueBarrier, old_barrier);
  BUFSCOPE_CL(clCreateUserEvent, create_user_event);
  BUFSCOPE_CL(clSetUserEventStatus, set_user_event);
  BUFSCOPE_CL(clWaitForEvents, wait_for_events);
  BUFSCOPE_CL(clGetEventInfo, query_of<cl_event, event_info>);
  BUFSCOPE_CL(clGetEventProfilingInfo, query_of<cl_event, event_times>);
  BUFSCOPE_CL(clSetEventCallback, set_event_callback);
  BUFSCOPE_CL(clRetainEvent, retain<Event>);
  BUFSCOPE_CL(clReleaseEvent, release<Event>);
}

}  // namespace bufscope::cl

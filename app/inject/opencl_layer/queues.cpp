#include <algorithm>

#include "app/inject/opencl_layer/call.hpp"

namespace bufscope::layer {

// Queues get profiling, for device times. A program that did not ask for it is not shown that they have it.
namespace {

using EventCallback = void(CL_CALLBACK*)(cl_event, cl_int, void*);

void hide_profiling(Call& call, std::vector<cl_queue_properties> asked) {
  if (!call.made) return;
  const Locked state;
  call.made->hides_profiling = true;
  call.made->details->asked_properties = std::move(asked);
}

cl_command_queue create_queue(Call& call, cl_context context, cl_device_id device, cl_command_queue_properties flags,
                              cl_int* status) {
  cl_command_queue queue =
      call.pass(driver.clCreateCommandQueue, context, device, flags | CL_QUEUE_PROFILING_ENABLE, status);
  if ((flags & CL_QUEUE_PROFILING_ENABLE) == 0) hide_profiling(call, {});
  return queue;
}

cl_command_queue create_queue_with(Call& call, cl_context context, cl_device_id device,
                                   const cl_queue_properties* properties, cl_int* status) {
  std::vector<cl_queue_properties> asked;
  std::size_t flags = 0;
  for (const cl_queue_properties* at = properties; at != nullptr && *at != 0; at += 2) {
    asked.insert(asked.end(), at, at + 2);
    if (*at == CL_QUEUE_PROPERTIES) flags = asked.size() - 1;
  }
  if (flags != 0 && (asked[flags] & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE)) != 0)
    return call.pass(driver.clCreateCommandQueueWithProperties, context, device, properties, status);
  std::vector<cl_queue_properties> ours = asked;
  if (flags == 0) ours.insert(ours.end(), {CL_QUEUE_PROPERTIES, 0});
  ours[flags == 0 ? ours.size() - 1 : flags] |= CL_QUEUE_PROFILING_ENABLE;
  ours.push_back(0);
  if (properties != nullptr) asked.push_back(0);
  cl_command_queue queue = call.pass(driver.clCreateCommandQueueWithProperties, context, device, ours.data(), status);
  hide_profiling(call, asked);
  return queue;
}

cl_int queue_info(Call& call, cl_command_queue queue, cl_command_queue_info query, std::size_t room, void* value,
                  std::size_t* size) {
  call.check(queue);
  const bool hides = call.subject && call.subject->hides_profiling;
  if (hides && query == CL_QUEUE_PROPERTIES_ARRAY &&
      driver.clGetCommandQueueInfo(queue, query, 0, nullptr, nullptr) == CL_SUCCESS)
    return call.conclude(answer(std::as_bytes(std::span(call.subject->details->asked_properties)), room, value, size));
  const cl_int status = call.pass(driver.clGetCommandQueueInfo, queue, query, room, value, size);
  if (hides && query == CL_QUEUE_PROPERTIES && status == CL_SUCCESS && value != nullptr)
    *static_cast<cl_command_queue_properties*>(value) &= ~cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE};
  return status;
}

cl_int profiling_info(Call& call, cl_event event, cl_profiling_info query, std::size_t room, void* value,
                      std::size_t* size) {
  call.check(event);
  if (call.subject && call.subject->parent && call.subject->parent->hides_profiling)
    return call.conclude(CL_PROFILING_INFO_NOT_AVAILABLE);
  return call.pass(driver.clGetEventProfilingInfo, event, query, room, value, size);
}

cl_event create_user_event(Call& call, cl_context context, cl_int* status) {
  cl_event event = call.pass(driver.clCreateUserEvent, context, status);
  const Locked state;
  if (call.made) call.made->is_open = true;
  return event;
}

cl_int set_user_event(Call& call, cl_event event, cl_int status) {
  const cl_int result = call.pass(driver.clSetUserEventStatus, event, status);
  const Locked state;
  if (result == CL_SUCCESS && call.subject && std::exchange(call.subject->is_open, false) && call.subject->is_awaited)
    --state->awaited_user_events;
  return result;
}

/// An event lives until its callbacks have run, even if the program has released it.
struct PendingCallback {
  EventCallback function;
  void* data;
  Tracked* event = nullptr;

  void let_go() const {
    const Locked state;
    --event->holds;
    state->settle(*event);
  }

  static void CL_CALLBACK run(cl_event event, cl_int status, void* self) {
    const std::unique_ptr<PendingCallback> pending(static_cast<PendingCallback*>(self));
    ++callback_depth;
    pending->function(event, status, pending->data);
    --callback_depth;
    pending->let_go();
  }
};

cl_int set_callback(Call& call, cl_event event, cl_int when, EventCallback function, void* data) {
  call.check(event);
  if (!call.subject || call.is_misuse() || function == nullptr)
    return call.pass(driver.clSetEventCallback, event, when, function, data);
  {
    const Locked state;
    ++call.subject->holds;
  }
  auto* pending = new PendingCallback{function, data, call.subject};
  const cl_int status = call.pass(driver.clSetEventCallback, event, when, PendingCallback::run, pending);
  if (status != CL_SUCCESS) std::unique_ptr<PendingCallback>(pending)->let_go();
  return status;
}

}  // namespace

void hook_queues_and_events(cl_icd_dispatch& table) {
  BUFSCOPE_HOOK(clCreateCommandQueue, Body<create_queue>{});
  BUFSCOPE_HOOK(clCreateCommandQueueWithProperties, Body<create_queue_with>{});
  BUFSCOPE_HOOK(clGetCommandQueueInfo, Body<queue_info>{});
  BUFSCOPE_HOOK(clGetEventProfilingInfo, Body<profiling_info>{});
  BUFSCOPE_HOOK(clCreateUserEvent, Body<create_user_event>{});
  BUFSCOPE_HOOK(clSetUserEventStatus, Body<set_user_event>{});
  BUFSCOPE_HOOK(clSetEventCallback, Body<set_callback>{});
}

}  // namespace bufscope::layer

#include "app/inject/opencl_layer/call.hpp"

namespace bufscope::layer {

namespace {

void CL_CALLBACK log_time(cl_event event, cl_int status, void* call) {
  const auto moment = [&](cl_profiling_info query) {
    return status < 0 ? 0 : static_cast<Int64>(figure_of<cl_ulong>(driver.clGetEventProfilingInfo, event, query));
  };
  const Int64 start = moment(CL_PROFILING_COMMAND_START);
  const Int64 end = moment(CL_PROFILING_COMMAND_END);
  Times* times = current_times();
  if (times == nullptr) return;
  const std::scoped_lock lock(times->mutex);
  if (start > 0 && end >= start)
    times->log.write(logged::Timed{static_cast<Int32>(reinterpret_cast<std::intptr_t>(call)), end - start});
  ++times->reported;
}

}  // namespace

Call::~Call() {
  if (own_event_ != nullptr) driver.clReleaseEvent(own_event_);
}

// Its frame is where the known stacks start, so it must be one of its own.
[[gnu::noinline]] Int32 Call::open() {
  if (number_) return *number_;
  const void* frame = __builtin_frame_address(0);
  Int32 stack = Locked()->stacks.find(frame);
  std::vector<ReturnAddress> addresses = stack == 0 ? unwind_from(frame) : std::vector<ReturnAddress>();
  const std::vector<ScriptFrame> script = script_frames();
  const Locked state;
  if (stack == 0) {
    stack = state->log.stack(addresses);
    state->stacks.add(frame, addresses, stack);
  }

  number_ = state->log.call(action, function_, subject ? subject->id : ObjectId{}, state->log.stack(stack, script));
  if (is_misuse()) state->log.write(logged::Misused{*number_, released});
  return *number_;
}

void Call::note(std::string_view text) {
  const Int32 number = open();
  const Locked state;
  state->log.write(logged::Noted{number, state->log.text(text)});
}

void Call::use(const Locked& state, Tracked* object, bool alone) {
  if (object == nullptr) return;
  if (subject == nullptr && alone) subject = object;
  if (!alone && object->is_open && !std::exchange(object->is_awaited, true)) ++state->awaited_user_events;
  const bool gone = action == Action::release ? object->count == 0 : !object->alive();
  if (gone && !is_misuse() && (object->kind != ObjectKind::program || state->linking == 0)) released = object->id;
}

void Call::finish() {
  if (failed()) {
    const Int32 number = open();
    return Locked()->log.write(logged::Failed{number, *status_});
  }
  if (event() == nullptr) return;
  if (event_ != &own_event_) adopt(event());
  if (!is_timed()) return;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  if (driver.clSetEventCallback(event(), CL_COMPLETE, log_time, reinterpret_cast<void*>(std::intptr_t{open()})) ==
      CL_SUCCESS)
    ++Locked()->awaited_times;
}

void Call::enter(NewObject& object, Tracked* same_handle) {
  // Asking for a device's default queue again returns it with one more reference.
  if (same_handle != nullptr && object.kind == ObjectKind::queue && same_handle->count > 0) {
    subject = same_handle;
    action = Action::retain;

    open();
    const Locked state;
    ++subject->count;
    return;
  }
  const Int32 number = open();
  made = Locked()->add(object, same_handle, number);
}

}  // namespace bufscope::layer

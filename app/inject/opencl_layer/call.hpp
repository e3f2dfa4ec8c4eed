// Logging one call of the program.
#pragma once

#include <tuple>

#include "app/inject/opencl_layer/new_objects.hpp"

namespace bufscope::layer {

/// One of the program's calls on its way to the driver. It gets into the log only if it does something worth keeping.
class Call {
 public:
  explicit Call(const char* function) : function_(function) {}
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  /// Logs the call unless it has been, and returns its number. Whatever could crash the driver is logged before.
  Int32 open();

  /// Looks up each handle and list of handles, and logs one that was released. Only the first check counts.
  template <class... Arguments>
  void check(Arguments... arguments) {
    if (std::exchange(checked_, true)) return;
    {
      const Locked state;
      (look_at(state, arguments), ...);
    }
    if (is_misuse()) open();
  }

  /// Calls the driver, and logs a failure and the objects that were made.
  template <class Result, class... Parameters>
  Result pass(Result (*function)(Parameters...), std::type_identity_t<Parameters>... arguments) {
    check(arguments...);
    const Result result = function(redirected(arguments)...);
    if constexpr (std::is_same_v<Result, cl_int>) *status_ = result;
    finish();
    if constexpr (Counted<Result>) adopt(result);
    return result;
  }

  /// For a call that is answered without pass().
  cl_int conclude(cl_int status) {
    *status_ = status;
    finish();
    return status;
  }

  template <Counted Handle>
  void adopt(Handle handle) {
    if (handle == nullptr) return;
    NewObject object{{.handle = handle, .parent = subject, .type = handle_type<Handle>}};
    examine(handle, object);
    Tracked* same_handle = Locked()->find(handle);
    enter(object, same_handle);
  }

  /// Adds a few words to the logged call.
  void note(std::string_view text);

  [[nodiscard]] bool is_misuse() const { return released != ObjectId{}; }
  [[nodiscard]] bool failed() const { return *status_ != CL_SUCCESS; }
  /// The command's, once it is enqueued: the program's own, or else ours if it is a launch or a transfer.
  [[nodiscard]] cl_event event() const { return failed() || event_ == nullptr ? nullptr : *event_; }

  Action action = Action::other;
  Tracked* subject = nullptr;  ///< The first object that it was given.
  ObjectId released{};         ///< One that it should not have been given.
  Tracked* made = nullptr;

 private:
  template <class Argument>
  void look_at(const Locked& state, Argument argument) {
    if constexpr (Counted<Argument>) {
      use(state, state->find(argument), true);
    } else if constexpr (std::is_same_v<Argument, cl_uint>) {
      list_length_ = argument;  // Each list follows its length.
    } else if constexpr (std::is_same_v<Argument, const cl_event*> || std::is_same_v<Argument, const cl_mem*> ||
                         std::is_same_v<Argument, const cl_program*>) {
      for (cl_uint i = 0; argument != nullptr && i < list_length_; ++i) use(state, state->find(argument[i]), false);
    }
  }

  template <class Argument>
  Argument redirected(Argument argument) {
    return argument;
  }
  /// A function with two such parameters needs a hook that keeps the first from here.
  cl_int* redirected(cl_int* status) { return status_ = status == nullptr ? &own_status_ : status; }
  cl_event* redirected(cl_event* event) { return event_ = event == nullptr && is_timed() ? &own_event_ : event; }

  [[nodiscard]] bool is_timed() const { return action == Action::launch || action == Action::transfer; }
  void use(const Locked& state, Tracked* object, bool alone);
  void finish();
  void enter(NewObject& object, Tracked* same_handle);

  const char* function_;
  std::optional<Int32> number_;
  bool checked_ = false;
  cl_uint list_length_ = 0;
  cl_int own_status_ = CL_SUCCESS;
  cl_int* status_ = &own_status_;
  cl_event own_event_ = nullptr;
  cl_event* event_ = nullptr;
};

/// Has `body(call, arguments...)` take the place of one function of `table`. `body` captures nothing.
template <auto Slot, class Callable>
void hook(cl_icd_dispatch& table, const char* name, Callable /*body*/) {
  static const char* const function = name;
  if (driver.*Slot == nullptr) return;
  table.*Slot = [](auto... arguments) {
    Call call(function);
    return Callable{}(call, arguments...);
  };
}

/// A function as a hook's body.
template <auto Function>
struct Body {
  auto operator()(Call& call, auto... arguments) const { return Function(call, arguments...); }
};

#define BUFSCOPE_HOOK(function, ...) hook<&cl_icd_dispatch::function>(table, #function, __VA_ARGS__)

// Each puts its functions into the layer's table.
void hook_plain_calls(cl_icd_dispatch& table);
void hook_queues_and_events(cl_icd_dispatch& table);
void hook_programs(cl_icd_dispatch& table);
void hook_launches(cl_icd_dispatch& table);
void hook_transfers(cl_icd_dispatch& table);

}  // namespace bufscope::layer

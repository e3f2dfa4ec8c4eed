// One call of a checked program into our CUDA libraries or our OpenCL driver.
#pragma once

#include <fmt/format.h>

#include <functional>
#include <mutex>

#include "app/inject/common/script_frames.hpp"
#include "core/recording/calls.hpp"
#include "core/support/cuda_status.hpp"

namespace bufscope::gpu {

struct Gpu;

/// Thrown when CUDA would refuse the call.
struct Refusal {
  CudaStatus status;
  std::string rule;  ///< Empty if a finding of another kind explains it.
};

template <class... Values>
[[noreturn]] void refuse_call(CudaStatus status, fmt::format_string<Values...> rule, Values&&... values) {
  throw Refusal{status, fmt::format(rule, std::forward<Values>(values)...)};
}

/// For an argument through which a call answers.
template <class T>
T& answer(T* pointer) {
  if (pointer == nullptr) refuse_call(CudaStatus::invalid_value, "the pointer for its result is null");
  return *pointer;
}

/// Ends the program, and has the check end with status 3 and this sentence.
[[noreturn]] void lack(const std::string& what);
/// The same for what only NVIDIA's runtime or machine code needs. A framework that carries those is named instead.
[[noreturn]] void lack_for_nvidias_code(const std::string& what);
/// For a function of NVIDIA's interface that we do not have.
[[noreturn]] void lack_function(const char* name);
/// Ends the program at once, but for writing out what it has printed.
[[noreturn]] void end_program(int status);

/// It holds the device's lock. It becomes a step when it does something or fails, so a query leaves none.
class Call {
 public:
  /// `stack` stands in for the caller's, if it is not 0.
  explicit Call(const char* function, Int32 stack = 0);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  /// Its number. The first use decides the action and the object.
  Int32 step(Action action = Action::other, ObjectId object = {});
  [[nodiscard]] bool is_a_step() const { return step_ != 0; }
  [[nodiscard]] Int32 stack();
  [[nodiscard]] const std::vector<layer::ScriptFrame>& script() const { return script_; }
  [[nodiscard]] const char* function() const { return function_; }
  /// Notes that the object had been released, and refuses the call.
  [[noreturn]] void refuse_misuse(ObjectId object, CudaStatus status, Action action = Action::other);
  /// Runs the program's own code, which may wait for its other threads.
  void run_unlocked(const std::function<void()>& callback);
  /// From within a handler of any exception.
  [[nodiscard]] CudaStatus fail();

  Gpu& gpu;

 private:
  std::vector<layer::ScriptFrame> script_;  ///< They are taken before the lock.
  std::unique_lock<std::recursive_mutex> lock_;
  const char* function_;
  Int32 stack_;
  Int32 step_ = 0;
};

/// What a crashed kernel has left, which every call that works on the device then returns.
[[nodiscard]] CudaStatus sticky_error(const Call& call);

/// Whether a call works after a kernel has crashed.
enum class Needs { device, nothing };

template <class Work>
CudaStatus carry_out(const char* function, Needs needs, Work work, Int32 stack = 0) {
  Call call(function, stack);
  if (needs == Needs::device && sticky_error(call) != CudaStatus::success) return sticky_error(call);
  try {
    work(call);
    return CudaStatus::success;
  } catch (...) {
    return call.fail();
  }
}

}  // namespace bufscope::gpu

// The exceptions that the project throws.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace bufscope {

/// A step's place in its experiment, counted from 1 as users see it. 0 means no step.
using StepNumber = int;

/// Something that the user can correct: a file, a step, an option.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
  StepNumber step = 0;
  std::string field;  ///< The key of the experiment file, if one is to blame.
};

/// The device is missing, or its driver failed.
struct DeviceError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A kernel left the device unusable for this process.
struct KernelFault : DeviceError {
  using DeviceError::DeviceError;
};

/// Work ended because its stop token asked for it.
struct Cancelled : std::runtime_error {
  Cancelled() : std::runtime_error("cancelled") {}
};

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> message, Args&&... args) {
  throw InputError(fmt::format(message, std::forward<Args>(args)...));
}

/// Runs `work`, and blames `field` for any InputError that names none yet.
template <class Work>
decltype(auto) in_field(std::string_view field, Work&& work) {
  try {
    return work();
  } catch (const InputError& cause) {
    if (!cause.field.empty()) throw;
    InputError error(fmt::format("{}: {}", field, cause.what()));
    error.field = field;
    throw InputError(error);
  }
}

/// Runs `work`, and puts the step's number and title in front of any InputError.
template <class Work>
decltype(auto) in_step(StepNumber step, std::string_view title, Work&& work) {
  try {
    return work();
  } catch (const InputError& cause) {
    const std::string named = title.empty() ? "" : fmt::format(" ({})", title);
    InputError error(fmt::format("step {}{}{} {}", step, named, cause.field.empty() ? ":" : ",", cause.what()));
    error.step = step;
    error.field = cause.field;
    throw InputError(error);
  }
}

}  // namespace bufscope

#pragma once

#include "core/recording/recording.hpp"

namespace bufscope {

// A captured program's calls and objects in words.

/// "main (leak.c:12)", or "libfoo.so+0x1f3a" where there are no symbols.
[[nodiscard]] std::string describe(const Capture& capture, const FrameRow& frame);
/// The innermost first.
[[nodiscard]] std::vector<std::string> stack_of(const Capture& capture, StepNumber step);
/// The innermost frame of a call outside the C library, system headers and OpenCL's C++ wrapper, with a name if its
/// module has one on the stack. Null without a stack.
[[nodiscard]] const FrameRow* site_frame(const Capture& capture, StepNumber step);
[[nodiscard]] std::string site_of(const Capture& capture, StepNumber step);

/// "clCreateBuffer → buffer3", "launch scale"
[[nodiscard]] std::string call_name(const Capture& capture, StepNumber step);
/// The same, with its error if it failed.
[[nodiscard]] std::string call_title(const Capture& capture, StepNumber step);
/// Its sizes, times and arguments, as pairs of label and value.
[[nodiscard]] std::vector<std::pair<std::string, std::string>> call_facts(const Capture& capture, StepNumber step);

/// Of an argument that is passed by value.
[[nodiscard]] Bytes bytes_of_argument(const Capture& capture, const ArgumentRow& argument);
/// Of an argument that is declared as one number.
[[nodiscard]] std::optional<Scalar> scalar_of(const Capture& capture, const ArgumentRow& argument);
/// As an experiment would write it, with an object's name for an object.
[[nodiscard]] std::string argument_value(const Capture& capture, const ArgumentRow& argument);
/// The parameter's name, or "arg3" if the driver gave none. `index` counts from 0.
[[nodiscard]] std::string argument_name(const Capture& capture, const ArgumentRow& argument, std::size_t index);
/// "int width"
[[nodiscard]] std::string argument_declaration(const Capture& capture, const ArgumentRow& argument, std::size_t index);
/// "global 640 × 480, block 16 × 16"
[[nodiscard]] std::string describe_sizes(const LaunchRow& launch);

/// "buffer3 (4.00 KiB)", "kernel2 (scale)"
[[nodiscard]] std::string describe_object(const Capture& capture, ObjectId id);
/// "argument names"
[[nodiscard]] std::string_view name_of(LayoutBasis basis);
/// "It ended with status 0."
[[nodiscard]] std::string describe_ending(const Capture& capture);

}  // namespace bufscope

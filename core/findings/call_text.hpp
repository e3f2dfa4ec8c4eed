// Calls, stacks and objects in words.
#pragma once

#include "core/recording/recording.hpp"

namespace bufscope {

// Steps, launches and objects in words.

/// "main (leak.c:12)", or "libfoo.so+0x1f3a" where there are no symbols.
[[nodiscard]] std::string describe(const Recording& recording, const StackFrame& frame);
/// The innermost first.
[[nodiscard]] std::vector<std::string> stack_of(const Recording& recording, StepNumber step);
/// The innermost frame of a call outside the C library, system headers and OpenCL's C++ wrapper, with a name if its
/// module has one on the stack. Null without a stack.
[[nodiscard]] const StackFrame* site_frame(const Recording& recording, StepNumber step);
/// That frame's file, without its folder, and its line. The line is 0 if it is not known.
[[nodiscard]] SourceLine host_line_of(const Recording& recording, StepNumber step);
/// That in words, or "step 3" for a step that no program made.
[[nodiscard]] std::string site_of(const Recording& recording, StepNumber step);

/// "clCreateBuffer → buffer3", "launch scale"
[[nodiscard]] std::string call_name(const Recording& recording, StepNumber step);
/// The same, with its error if it failed.
[[nodiscard]] std::string call_title(const Recording& recording, StepNumber step);
/// Its sizes, times and arguments, as pairs of label and value.
[[nodiscard]] std::vector<std::pair<std::string, std::string>> call_facts(const Recording& recording, StepNumber step);

/// Of an argument that is passed by value.
[[nodiscard]] Bytes bytes_of_argument(const Recording& recording, const LaunchArgument& argument);
/// Of an argument that is declared as one number.
[[nodiscard]] std::optional<Scalar> scalar_of(const Recording& recording, const LaunchArgument& argument);
/// As an experiment would write it, with an object's name for an object.
[[nodiscard]] std::string argument_value(const Recording& recording, const LaunchArgument& argument);
/// The parameter's name, or "arg3" if the driver gave none. `index` counts from 0.
[[nodiscard]] std::string argument_name(const Recording& recording, const LaunchArgument& argument, std::size_t index);
/// "int width"
[[nodiscard]] std::string argument_declaration(const Recording& recording, const LaunchArgument& argument,
                                               std::size_t index);
/// "global 640 × 480, block 16 × 16"
[[nodiscard]] std::string describe_sizes(const Launch& launch);

/// "buffer3 (4.00 KiB)", "kernel2 (scale)"
[[nodiscard]] std::string describe_object(const Recording& recording, ObjectId id);
/// "argument names"
[[nodiscard]] std::string_view name_of(LayoutBasis basis);
/// "It ended with status 0."
[[nodiscard]] std::string describe_ending(const ProgramRun& program);

/// "CL_INVALID_VALUE", or "left out".
[[nodiscard]] std::string status_name(int status);

}  // namespace bufscope

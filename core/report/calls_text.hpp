// The parts of the text report that tell of a program's calls.
#pragma once

#include "core/recording/recording.hpp"

namespace bufscope {

// The parts of the text report that sum up a program's many calls.

/// They may hold secrets, so a page that is made for passing on leaves them out.
enum class ProgramArguments { shown, hidden };

/// What the recording lacks.
[[nodiscard]] std::vector<std::string> notes_on(const Recording& recording);
/// The program's command, its ending, its counts and those notes. Nothing without a program.
[[nodiscard]] std::string program_summary(const Recording& recording, ProgramArguments arguments);
/// Objects by type, launches by kernel, transfers by function, and the first buffers.
[[nodiscard]] std::string call_tables(const Recording& recording);
/// Indented lines with the stacks that a finding cites, and the objects that it keeps alive.
[[nodiscard]] std::string finding_details(const Recording& recording, const Finding& finding);
/// The device times of every launch of the same kernel that has one, in order.
[[nodiscard]] std::vector<double> times_of_kernel(const Recording& recording, const Launch& launch);

}  // namespace bufscope

#pragma once

#include "core/recording/recording.hpp"

namespace bufscope {

// The parts of the text report that only a captured program has.

/// They may hold secrets, so a page that is made for passing on leaves them out.
enum class ProgramArguments { shown, hidden };

/// Its command, its ending, its counts and what the capture lacks.
[[nodiscard]] std::string capture_summary(const Recording& recording, ProgramArguments arguments);
/// Objects by type, launches by kernel, transfers by function, and the first buffers.
[[nodiscard]] std::string capture_tables(const Recording& recording);
/// Indented lines with the stacks that a finding cites, and the objects that it keeps alive.
[[nodiscard]] std::string finding_details(const Recording& recording, const Finding& finding);
/// The device times of every launch of the same kernel that has one, in order.
[[nodiscard]] std::vector<double> times_of_kernel(const Capture& capture, const LaunchRow& launch);

}  // namespace bufscope

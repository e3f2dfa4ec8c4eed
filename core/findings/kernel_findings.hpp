// The findings of launches that no layout has a say in: crashes, barriers, and shared and private memory.
#pragma once

#include "core/recording/recording.hpp"

namespace bufscope {

[[nodiscard]] std::vector<Finding> kernel_findings(const Recording& recording);

/// Gives the finding the incident's line and thread, with its other access or its use, and adds them to its message
/// after `lead`.
void name_the_thread(const Recording& recording, const Incident& incident, std::string_view lead, Finding& finding);

// These faults read the same in a buffer and in any other memory.
inline constexpr const char* misaligned_wording = "accessed at addresses that are no multiple of the access's size";
inline constexpr const char* misaligned_hint =
    "On a GPU this ends the kernel. Check the pitch, the view's origin and the pointer's type.";
inline constexpr const char* race_wording = "written by one thread and touched by another, in no order";
/// The incident may be null.
[[nodiscard]] std::string race_hint(const Incident* incident);

}  // namespace bufscope

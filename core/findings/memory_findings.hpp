// From the bytes that steps touched, and the layouts of their allocations, to findings.
#pragma once

#include "core/recording/recording.hpp"

namespace bufscope {

/// Those of one allocation, or of all. A step has at most one of each kind in an allocation.
[[nodiscard]] std::vector<Finding> memory_findings(const Recording& recording, ObjectId only = {});

/// Whether an allocation's findings of this kind are among those.
[[nodiscard]] bool depends_on_the_layout(FindingKind kind);

/// The bytes that make a finding of that kind; empty if there is none.
[[nodiscard]] ByteMask bytes_at_fault(const Recording& recording, const Effects& effects, const Finding& finding);

/// What a thread does to cause it. Nothing for a kind that no one thread causes.
[[nodiscard]] std::optional<FaultKind> fault_behind(const Finding& finding);

}  // namespace bufscope

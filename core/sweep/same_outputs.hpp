// Checks that a sweep's settings give the same results.
#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "core/arrays/compare.hpp"
#include "core/recording/recording.hpp"

namespace bufscope {

/// The allocations that a step changed after they were filled.
[[nodiscard]] std::vector<std::string> outputs_of(const Recording& recording);

/// How an allocation's last contents differ between two runs of one experiment, whatever their pitches; empty if they
/// agree. Integers must be equal, and floating-point values within `tolerance`. Bytes that neither run wrote agree.
/// Throws Cancelled.
[[nodiscard]] std::string output_difference(const Recording& run, const Recording& reference, const std::string& name,
                                            Tolerance tolerance, const std::stop_token& stop = {});

/// Whether it ends with the same elements in both, in whatever order.
[[nodiscard]] bool same_in_any_order(const Recording& run, const Recording& reference, const std::string& name);

/// Whether a user's kernel in it names an atomic operation, so that the order of its threads may show in its output.
[[nodiscard]] bool mentions_atomics(const Recording& recording);

}  // namespace bufscope

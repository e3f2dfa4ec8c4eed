// Runs what a simulated kernel has asked the device's runtime for, within its step.
#pragma once

#include <functional>

#include "core/device/device.hpp"
#include "core/simulator/runtime/simulation.hpp"

namespace bufscope {

using ChildListener = std::function<void(const sim::Job&, const sim::Outcome&)>;

/// Each child runs after its parent, with all of its own before the next. What they touch and print is added to
/// `family`, which starts as the parent's outcome; their counts are not. It stops at a crash, and returns whether there
/// was one. Throws InputError for a kernel that copies or sets memory.
[[nodiscard]] bool run_children(const SimulatedKernel& kernel, const sim::Job& parent, const sim::Settings& settings,
                                sim::Outcome& family, const ChildListener& done);

}  // namespace bufscope

#pragma once

#include "core/analysis/memory_checks.hpp"
#include "core/device/device.hpp"

namespace bufscope {

/// The likely cause of a launch's stray and missing writes, or nothing. Each known mistake predicts exactly which
/// bytes it would write. A cause is named only if its prediction is right to the byte, and no other's is.
[[nodiscard]] std::string hint_from_shape(const LaunchEffects& effects, const LaunchShape& shape);

}  // namespace bufscope

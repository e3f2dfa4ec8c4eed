// The pictures of the HTML report.
#pragma once

#include <string>

#include "core/recording/recording.hpp"

namespace bufscope {

/// A `<figure>` of an allocation after a step, with its padding, guards, findings and legend. Empty if it has no
/// contents by then.
[[nodiscard]] std::string buffer_figure(const SharedRecording& recording, const RecordedObject& allocation,
                                        StepNumber step);
[[nodiscard]] std::string bitmap_figure(const Recording& recording, const Tiling& tiling);

}  // namespace bufscope

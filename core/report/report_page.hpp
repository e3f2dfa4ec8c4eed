// The HTML report.
#pragma once

#include <string>

#include "core/recording/recording.hpp"

namespace bufscope {

/// One HTML page that needs no other file: findings, pictures, plots, the experiment and its sources.
/// `sweep` may be null. Of a long recording it pictures the first 24 findings, buffers and launches.
[[nodiscard]] std::string report_page(const SharedRecording& recording, const std::string& title, const Sweep* sweep);

}  // namespace bufscope

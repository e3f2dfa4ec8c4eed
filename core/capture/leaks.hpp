#pragma once

#include "core/recording/capture.hpp"
#include "core/recording/finding.hpp"

namespace bufscope {

/// One finding for each place that made objects of a kind which were still held in the end. It is an error where their
/// number kept growing. Unless the program `finished`, there are only those.
[[nodiscard]] std::vector<Finding> find_leaks(const Capture& capture, bool finished);

}  // namespace bufscope

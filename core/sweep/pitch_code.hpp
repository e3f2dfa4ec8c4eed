// A swept pitch as code to paste.
#pragma once

#include "core/recording/sweep.hpp"

namespace bufscope {

/// A line of C++ for each buffer whose pitch the setting chooses. None if pitches were not swept.
[[nodiscard]] std::vector<std::string> pitch_code(const Sweep& sweep, std::size_t point);

}  // namespace bufscope

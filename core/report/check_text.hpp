// The report of a check, which reads like a compiler's.
#pragma once

#include "core/recording/recording.hpp"

namespace bufscope {

[[nodiscard]] std::string check_text(const Recording& recording);

}  // namespace bufscope

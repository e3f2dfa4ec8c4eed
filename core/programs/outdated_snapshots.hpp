// A program's buffers are kept only at its launches, so a later call may have changed them unseen.
#pragma once

#include "core/recording/recording.hpp"

namespace bufscope {

/// Throws InputError if the buffer's last snapshot up to `after` may be outdated by then.
void check_current(const Recording& recording, std::string_view name, StepNumber after);

}  // namespace bufscope

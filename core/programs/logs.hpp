// Reading what the layer wrote while a program ran.
#pragma once

#include "core/recording/recording.hpp"

namespace bufscope {

/// Adds the logs in `folder` to a recording that has its `program`, in order of time and with their stacks named.
/// Returns how many processes loaded the layer.
Int64 read_logs(const Path& folder, Recording& recording, ContentsWriter& contents);

}  // namespace bufscope

// Works out how a checked program reads its buffers as rows.
#pragma once

#include "core/recording/recording.hpp"

namespace bufscope {

/// A buffer's type is that of the first parameter that took it. Its rows are those that it was allocated with; or else
/// those of a 2D copy, of the threads that touched it, or of two arguments whose product is its size.
void find_checked_layouts(Recording& recording);

}  // namespace bufscope

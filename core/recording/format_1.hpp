// The migration from format 1, which is the only code that knows that format.
#pragma once

#include "core/recording/recording.hpp"

namespace bufscope {

/// Fills an empty recording from its file. Format 1 kept no facts, so its findings stay as they were saved.
/// Throws InputError or Json::exception.
void read_format_1(Recording& recording);

}  // namespace bufscope

// Makes a list of findings short and readable: repeats are counted, and consequences follow their causes.
#pragma once

#include "core/recording/recording.hpp"

namespace bufscope {

/// Leaves the first of those with one kind, buffer and calling line, with a count. Buffers that one call makes in a
/// loop count as one.
void merge_repeats(const Recording& recording, std::vector<Finding>& findings);

/// Errors come first, in the order of their steps, but each is followed by its consequences.
void put_in_order(const Recording& recording, std::vector<Finding>& findings);

}  // namespace bufscope

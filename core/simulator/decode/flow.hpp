// Finds where lanes rejoin after a branch.
#pragma once

#include "core/simulator/executable.hpp"

namespace bufscope::sim {

/// Sets `rejoin` in one routine's blocks, which are those from `first` on. Paths that end in a trap or never end
/// post-dominate nothing and keep no other from doing so.
void find_rejoins(std::vector<BasicBlock>& blocks, int first);

}  // namespace bufscope::sim

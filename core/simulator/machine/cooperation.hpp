// Runs the blocks of a cooperative launch, which may wait for each other.
#pragma once

#include "core/simulator/machine/grid.hpp"

namespace bufscope::sim {

/// All blocks take turns on the calling thread. A block's turn ends when it waits for another.
void run_together(Grid& grid);

}  // namespace bufscope::sim

// Follows undefined bits from an op's sources to its result.
#pragma once

#include "core/simulator/machine/warp.hpp"

namespace bufscope::sim {

/// Before the op runs. `lanes` are those of its path, of which `running` pass its guard.
void propagate(const Op& op, Warp& warp, Lanes lanes, Lanes running);

/// Reports where the register's undefined bits came from, if it has any in these lanes.
void report_use(Warp& warp, Slot slot, Lanes lanes, Use use);

}  // namespace bufscope::sim

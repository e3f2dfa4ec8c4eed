// Lays a launch's threads over a buffer.
#pragma once

#include "core/recording/recording.hpp"

namespace bufscope {

/// Where a launch's positions, its threads and predicates, lie among an allocation's cells.
struct Placement {
  Region region;
  bool transposed = false;

  [[nodiscard]] Index<2> position_of(Index<2> cell) const { return turned(cell - region.origin); }
  [[nodiscard]] Index<2> cell_of(Index<2> position) const { return turned(position) + region.origin; }
  template <class Pair>
  [[nodiscard]] Pair turned(Pair pair) const {
    return transposed ? Pair(pair[1], pair[0]) : pair;
  }
};

/// Prefers the launch's output. Nothing if no operand in that allocation follows the launch's positions.
[[nodiscard]] std::optional<Placement> place_launch(const Recording& recording, const Tiling& tiling,
                                                    ObjectId allocation);

}  // namespace bufscope

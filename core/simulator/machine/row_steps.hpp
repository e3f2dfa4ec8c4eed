// How far apart a kernel takes the rows of an allocation to be.
#pragma once

#include <map>

#include "core/simulator/executable.hpp"

namespace bufscope::sim {

/// Compares, for each instruction, the first access of one thread with those of its neighbours to the right and below.
/// The larger step is a row's, since a kernel may run x down a column.
class RowSteps {
 public:
  /// `x` and `y` count threads across the grid. Blocks may come in any order.
  void note(const Site& site, Int64 x, Int64 y, Address address);
  /// The step that most instructions have; 0 for none.
  [[nodiscard]] Int64 most_common() const;

  /// Only the threads this near to the grid's corner count.
  static constexpr Int64 reach = 6;

 private:
  std::map<const Site*, std::map<std::pair<Int64, Int64>, Address>> first_accesses_;
};

}  // namespace bufscope::sim

#include "core/simulator/machine/row_steps.hpp"

#include <algorithm>

namespace bufscope::sim {

void RowSteps::note(const Site& site, Int64 x, Int64 y, Address address) {
  first_accesses_[&site].try_emplace({x, y}, address);
}

Int64 RowSteps::most_common() const {
  std::map<Int64, int> votes;
  for (const auto& of_site : first_accesses_) {
    const auto& addresses = of_site.second;
    for (const auto& [thread, address] : addresses) {
      const auto right = addresses.find({thread.first + 1, thread.second});
      const auto below = addresses.find({thread.first, thread.second + 1});
      if (right == addresses.end() || below == addresses.end()) continue;
      const Int64 across = std::abs(static_cast<Int64>(right->second - address));
      const Int64 down = std::abs(static_cast<Int64>(below->second - address));
      const Int64 step = std::max(across, down);
      if (step > 2 * of_site.first->size) ++votes[step];
    }
  }
  const auto best = std::ranges::max_element(votes, {}, [](const auto& entry) { return entry.second; });
  return best == votes.end() ? 0 : best->first;
}

}  // namespace bufscope::sim

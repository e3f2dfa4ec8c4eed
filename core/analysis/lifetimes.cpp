#include "core/analysis/lifetimes.hpp"

namespace bufscope {

std::vector<std::string> holders_after(const RecordedObject& object, std::size_t changes) {
  std::vector<std::string> holders;
  for (const CountChanged& change : std::span(object.counts).first(changes)) {
    if (change.taken) {
      holders.push_back(change.holder);
    } else if (const auto held = std::find(holders.rbegin(), holders.rend(), change.holder); held != holders.rend()) {
      holders.erase(held.base() - 1);
    }
  }
  return holders;
}

std::map<std::string, ObjectTally> tally_objects(const Recording& recording) {
  std::map<std::string, ObjectTally> tallies;
  for (const RecordedObject& object : recording.objects()) {
    ObjectTally& tally = tallies[object.type];
    ++tally.created;
    if (!object.counts.empty() && object.counts.back().count > 0) ++tally.live;
  }
  return tallies;
}

}  // namespace bufscope

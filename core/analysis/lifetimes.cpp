#include "core/analysis/lifetimes.hpp"

#include "core/support/text.hpp"

namespace bufscope {

std::vector<std::string> holders_after(const RecordedObject& object, StepNumber step) {
  std::vector<std::string> holders;
  for (const CountChanged& change : object.counts) {
    if (change.step > step) break;
    if (change.taken) {
      holders.push_back(change.holder);
    } else if (const auto held = std::find(holders.rbegin(), holders.rend(), change.holder); held != holders.rend()) {
      holders.erase(held.base() - 1);
    }
  }
  return holders;
}

std::string describe_references(const RecordedObject& object, StepNumber step) {
  const CountChanged* change = object.change_up_to(step);
  if (change == nullptr) return fmt::format("It is made in step {}.", object.step);
  if (change->count == 0) return fmt::format("It was destroyed in step {}.", change->step);
  constexpr std::size_t most_named = 4;
  std::vector<std::string> holders = holders_after(object, step);
  if (holders.size() > most_named) {
    holders.resize(most_named);
    holders.back() = "…";
  }
  const std::string drivers = change->driver_count ? std::to_string(*change->driver_count) : "it keeps none";
  return fmt::format("Our count: {} ({}). The driver's: {}.", change->count, join(holders), drivers);
}

std::map<std::string, ObjectTally> tally_objects(const Recording& recording) {
  std::map<std::string, ObjectTally> tallies;
  for (const RecordedObject& object : recording.objects()) {
    ObjectTally& tally = tallies[object.type];
    ++tally.created;
    const Capture* capture = recording.capture();
    if (capture != nullptr ? capture->object(object.object).destroyed == 0
                           : !object.counts.empty() && object.counts.back().count > 0)
      ++tally.live;
  }
  return tallies;
}

}  // namespace bufscope

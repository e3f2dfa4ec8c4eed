#include "core/findings/references.hpp"

#include "core/support/text.hpp"

namespace bufscope {

std::vector<const CountChanged*> references_after(const RecordedObject& object, StepNumber step) {
  std::vector<const CountChanged*> held;
  for (const CountChanged& change : object.counts) {
    if (change.step > step) break;
    const auto has_its_holder = [&](const CountChanged* taken) { return taken->holder == change.holder; };
    if (change.taken) {
      held.push_back(&change);
    } else if (const auto latest = std::find_if(held.rbegin(), held.rend(), has_its_holder); latest != held.rend()) {
      held.erase(latest.base() - 1);
    }
  }
  return held;
}

std::vector<std::string> holders_after(const RecordedObject& object, StepNumber step) {
  std::vector<std::string> holders;
  for (const CountChanged* reference : references_after(object, step)) holders.push_back(reference->holder);
  return holders;
}

std::string describe_references(const RecordedObject& object, StepNumber step) {
  const CountChanged* change = object.change_up_to(step);
  if (change == nullptr) return fmt::format("It is made in step {}.", object.made);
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
  for (const RecordedObject& object : recording.objects) {
    ObjectTally& tally = tallies[object.type];
    ++tally.created;
    if (object.destroyed == 0) ++tally.live;
  }
  return tallies;
}

}  // namespace bufscope

#include "core/programs/call_search.hpp"

#include <algorithm>
#include <cmath>

#include "core/findings/call_text.hpp"
#include "core/support/text.hpp"

namespace bufscope {

namespace {

bool is_chosen(const RecordedStep& call, CallChoice choice) {
  switch (choice) {
    case CallChoice::launches: return call.action == Action::launch;
    case CallChoice::transfers: return call.action == Action::transfer;
    case CallChoice::failed: return call.status != 0 || call.released != ObjectId{};
    case CallChoice::all: break;
  }
  return true;
}

bool has_all(const std::vector<std::string>& words, const std::string& text) {
  const std::string lower = lower_case(text);
  return std::ranges::all_of(words, [&](const std::string& word) { return lower.find(word) != std::string::npos; });
}

}  // namespace

std::vector<StepNumber> calls_matching(const Recording& recording, CallChoice choice, std::string_view filter,
                                       const std::stop_token& stop) {
  const std::vector<std::string> words = split(lower_case(filter), " ");
  std::vector<StepNumber> steps;
  for (StepNumber step = 1; step <= recording.step_count(); ++step) {
    if (stop.stop_requested()) throw Cancelled();
    const RecordedStep& call = *recording.step_at(step);
    if (is_chosen(call, choice) &&
        (words.empty() || has_all(words, call_title(recording, step) + ' ' + site_of(recording, step))))
      steps.push_back(step);
  }
  return steps;
}

std::string describe_life(const Recording& recording, ObjectId id) {
  const RecordedObject& object = recording.object(id);
  return fmt::format(
      "{} · {}",
      object.destroyed == 0 ? "alive in the end" : fmt::format("steps {} to {}", object.made, object.destroyed),
      site_of(recording, object.made));
}

std::vector<ObjectId> objects_matching(const Recording& recording, std::string_view filter,
                                       const std::stop_token& stop) {
  const std::vector<std::string> words = split(lower_case(filter), " ");
  std::vector<ObjectId> found;
  for (Int64 number = 1; number <= std::ssize(recording.objects); ++number) {
    if (stop.stop_requested()) throw Cancelled();
    const ObjectId id{number};
    if (words.empty() || has_all(words, fmt::format("{} {} {}", describe_object(recording, id),
                                                    recording.object(id).type, describe_life(recording, id))))
      found.push_back(id);
  }
  return found;
}

std::vector<StepNumber> history_of(const Recording& recording, ObjectId id) {
  std::vector<StepNumber> steps;
  for (StepNumber step = recording.object(id).made; step <= recording.step_count(); ++step) {
    const RecordedStep& call = *recording.step_at(step);
    const bool has_more = call.action == Action::launch || call.action == Action::transfer;
    if (call.object == id || call.made == id || call.released == id || step == recording.object(id).destroyed ||
        (has_more && std::ranges::count(recording.objects_in(step), id) > 0))
      steps.push_back(step);
  }
  return steps;
}

std::vector<LiveSeries> live_over_time(const Recording& recording, const std::vector<ObjectId>& objects,
                                       LiveAxes axes) {
  std::map<ObjectKind, std::vector<std::pair<StepNumber, Int64>>> changes;
  for (const ObjectId id : objects) {
    const RecordedObject& object = recording.object(id);
    const Int64 amount = axes.bytes ? object.footprint.size_bytes : 1;
    if (amount > 0) changes[object.kind].emplace_back(object.made, amount);
    if (amount > 0 && object.destroyed != 0) changes[object.kind].emplace_back(object.destroyed, -amount);
  }
  std::vector<LiveSeries> all;
  for (auto& [kind, list] : changes) {
    std::ranges::stable_sort(list, {}, &std::pair<StepNumber, Int64>::first);
    const double end = std::max(axes.moment_of(recording, recording.step_count()), 1e-9);
    LiveSeries& series = all.emplace_back(LiveSeries{kind, {0}, {0}});
    double last_slot = -1;
    double live = 0;
    for (const auto& [step, amount] : list) {
      const double moment = axes.moment_of(recording, step);
      live += static_cast<double>(amount);
      if (const double slot = std::floor(moment / end * 1000); std::exchange(last_slot, slot) != slot) {
        series.moments.insert(series.moments.end(), 2, moment);
        series.amounts.insert(series.amounts.end(), 2, live);
      }
      series.moments.back() = moment;
      series.amounts.back() = live;
      series.amounts.end()[-2] = std::max(series.amounts.end()[-2], live);
    }
  }
  return all;
}

double LiveAxes::moment_of(const Recording& recording, StepNumber step) const {
  const RecordedStep* call = recording.step_at(step);
  return by_step || call == nullptr ? step : static_cast<double>(call->time_ns) / 1e6;
}

StepNumber LiveAxes::step_at(const Recording& recording, double moment) const {
  const auto later = std::ranges::partition_point(
      recording.steps, [&](const RecordedStep& call) { return moment_of(recording, call.step) <= moment; });
  return std::max(static_cast<StepNumber>(later - recording.steps.begin()), 1);
}

ObjectId buffer_of_step(const Recording& recording, StepNumber step) {
  const std::span<const Effects> effects = all_at(recording.effects, step);
  const auto written = std::ranges::find_if(effects, [](const Effects& one) { return !one.written.empty(); });
  if (written != effects.end()) return written->allocation;
  if (const Launch* launch = recording.launch_at(step)) {
    for (const LaunchArgument& argument : recording.arguments_of(*launch)) {
      if (argument.after != ContentsId{} && argument.after != argument.before) return object_of(argument);
    }
  }
  for (const ObjectId id : recording.objects_in(step)) {
    if (recording.object(id).layout) return id;
  }
  return {};
}

}  // namespace bufscope

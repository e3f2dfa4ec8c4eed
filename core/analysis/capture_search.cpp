#include "core/analysis/capture_search.hpp"

#include <algorithm>
#include <cmath>

#include "core/analysis/call_text.hpp"
#include "core/support/text.hpp"

namespace bufscope {

namespace {

bool has_all(const std::vector<std::string>& words, const std::string& text) {
  const std::string lower = lower_case(text);
  return std::ranges::all_of(words, [&](const std::string& word) { return lower.find(word) != std::string::npos; });
}

}  // namespace

std::vector<StepNumber> calls_matching(const Capture& capture, CallChoice choice, std::string_view filter,
                                       const std::stop_token& stop) {
  const std::vector<std::string> words = split(lower_case(filter), " ");
  std::vector<StepNumber> steps;
  for (StepNumber step = 1; step <= capture.step_count(); ++step) {
    if (stop.stop_requested()) throw Cancelled();
    const CallRow& call = *capture.call_at(step);
    const bool chosen = std::array{true, call.action == Action::launch, call.action == Action::transfer,
                                   call.status != 0 || call.released != ObjectId{}}[static_cast<int>(choice)];
    if (chosen && (words.empty() || has_all(words, call_title(capture, step) + ' ' + site_of(capture, step))))
      steps.push_back(step);
  }
  return steps;
}

std::string describe_life(const Capture& capture, ObjectId id) {
  const ObjectRow& object = capture.object(id);
  return fmt::format(
      "{} · {}",
      object.destroyed == 0 ? "alive in the end" : fmt::format("steps {} to {}", object.made, object.destroyed),
      site_of(capture, object.made));
}

std::vector<ObjectId> objects_matching(const Capture& capture, std::string_view filter, const std::stop_token& stop) {
  const std::vector<std::string> words = split(lower_case(filter), " ");
  std::vector<ObjectId> found;
  for (Int64 number = 1; number <= std::ssize(capture.objects); ++number) {
    if (stop.stop_requested()) throw Cancelled();
    const ObjectId id{number};
    if (words.empty() ||
        has_all(words, fmt::format("{} {} {}", describe_object(capture, id), handle_type_of(capture.object(id).kind),
                                   describe_life(capture, id))))
      found.push_back(id);
  }
  return found;
}

std::vector<StepNumber> history_of(const Capture& capture, ObjectId id) {
  std::vector<StepNumber> steps;
  for (StepNumber step = capture.object(id).made; step <= capture.step_count(); ++step) {
    const CallRow& call = *capture.call_at(step);
    const bool has_more = call.action == Action::launch || call.action == Action::transfer;
    if (call.object == id || call.made == id || call.released == id || step == capture.object(id).destroyed ||
        (has_more && std::ranges::count(capture.objects_in(step), id) > 0))
      steps.push_back(step);
  }
  return steps;
}

std::vector<LiveSeries> live_over_time(const Capture& capture, const std::vector<ObjectId>& objects, LiveAxes axes) {
  std::map<ObjectKind, std::vector<std::pair<StepNumber, Int64>>> changes;
  for (const ObjectId id : objects) {
    const ObjectRow& object = capture.object(id);
    const Int64 amount = axes.bytes ? object.size_bytes : 1;
    if (amount > 0) changes[object.kind].emplace_back(object.made, amount);
    if (amount > 0 && object.destroyed != 0) changes[object.kind].emplace_back(object.destroyed, -amount);
  }
  std::vector<LiveSeries> all;
  for (auto& [kind, list] : changes) {
    std::ranges::stable_sort(list, {}, &std::pair<StepNumber, Int64>::first);
    const double end = std::max(axes.moment_of(capture, capture.step_count()), 1e-9);
    LiveSeries& series = all.emplace_back(LiveSeries{kind, {0}, {0}});
    double last_slot = -1;
    double live = 0;
    for (const auto& [step, amount] : list) {
      const double moment = axes.moment_of(capture, step);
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

double LiveAxes::moment_of(const Capture& capture, StepNumber step) const {
  const CallRow* call = capture.call_at(step);
  return by_step || call == nullptr ? step : static_cast<double>(call->time_ns) / 1e6;
}

StepNumber LiveAxes::step_at(const Capture& capture, double moment) const {
  const auto later = std::ranges::partition_point(capture.calls, [&](const CallRow& call) {
    return moment_of(capture, static_cast<StepNumber>(&call - capture.calls.data()) + 1) <= moment;
  });
  return std::max(static_cast<StepNumber>(later - capture.calls.begin()), 1);
}

ObjectId buffer_of_step(const Capture& capture, StepNumber step) {
  if (const LaunchRow* launch = capture.launch_at(step)) {
    for (const ArgumentRow& argument : capture.arguments_of(*launch)) {
      if (argument.after != ContentsId{} && argument.after != argument.before) return object_of(argument);
    }
  }
  for (const ObjectId id : capture.objects_in(step)) {
    if (layout_of(capture.object(id))) return id;
  }
  return {};
}

}  // namespace bufscope

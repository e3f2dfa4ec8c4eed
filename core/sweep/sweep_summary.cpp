#include "core/sweep/sweep_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "core/support/text.hpp"

namespace bufscope {
namespace {

bool changes_work(const SweepAxis& axis) { return axis.key() == "width" || axis.key() == "density"; }

/// The axis each of whose values has a group, or null.
const SweepAxis* grouping_axis(const Sweep& sweep) {
  if (!sweep.has_series()) return nullptr;
  for (const SweepAxis* axis : {&sweep.series, &sweep.over}) {
    if (changes_work(*axis)) return axis;
  }
  return sweep.series.key() == "device" ? &sweep.series : sweep.over.key() == "device" ? &sweep.over : nullptr;
}

std::size_t index_on(const Sweep& sweep, const SweepAxis& axis, std::size_t point) {
  return &axis == &sweep.over ? sweep.over_index(point) : sweep.series_index(point);
}

/// The axis along which a group's points differ, where that is one alone.
const SweepAxis& axis_within_groups(const Sweep& sweep) {
  return grouping_axis(sweep) == &sweep.over ? sweep.series : sweep.over;
}

class GroupJudge {
 public:
  GroupJudge(const Sweep& sweep, SweepSummary& summary) : sweep_(sweep), summary_(summary) {}

  void judge_group(SweepGroup& group) {
    std::vector<std::size_t> sound;
    std::optional<std::size_t> first;
    for (const std::size_t i : group.points) {
      if (!has_figure(i)) continue;
      if (!first) first = i;
      summary_.points[i].against_first = i == first ? Judgement{Verdict::same} : against(i, *first);
      if (sweep_.points[i].fault.empty()) sound.push_back(i);
    }
    if (sound.empty()) {
      const bool timed =
          std::ranges::any_of(group.points, [&](std::size_t i) { return sweep_.points[i].first_ms > 0; });
      group.sentence = first   ? "No setting gives a right result."
                       : timed ? "Single launches are too few for a verdict."
                               : "Nothing was measured.";
    } else if (!sweep_.by_counts() && sweep_.points[sound.front()].rounds_ms.size() < rounds_for_a_verdict(standard_)) {
      summary_.decided = false;
      group.sentence = "There are too few rounds for a verdict.";
    } else {
      conclude(group, sound);
    }
  }

 private:
  [[nodiscard]] bool has_figure(std::size_t i) const {
    return sweep_.by_counts() ? sweep_.points[i].counts.has_value() : !sweep_.points[i].rounds_ms.empty();
  }
  /// Widths are compared for each element.
  [[nodiscard]] double work_of(std::size_t i) const {
    return per_element_ ? static_cast<double>(sweep_.points[i].elements) : 1;
  }
  [[nodiscard]] double cost_of(std::size_t i) const {
    return (sweep_.by_counts() ? static_cast<double>(sweep_.points[i].counts->cost)
                               : summary_.points[i].time_ms->median) /
           work_of(i);
  }
  [[nodiscard]] Judgement against(std::size_t i, std::size_t other) const {
    if (sweep_.by_counts()) return judge_exact(cost_of(i), cost_of(other), sweep_.least_difference);
    return judge(sweep_.points[i].rounds_ms, sweep_.points[other].rounds_ms, standard_, work_of(i) / work_of(other));
  }

  void conclude(SweepGroup& group, const std::vector<std::size_t>& sound) {
    const auto by_cost = [&](std::size_t i) { return cost_of(i); };
    const std::size_t fastest = std::ranges::min(sound, {}, by_cost);
    std::vector<std::size_t> slower;
    std::vector<std::size_t> as_fast;
    bool unclear = false;
    for (const std::size_t i : sound) {
      const Verdict verdict = against(i, fastest).verdict;
      if (verdict == Verdict::slower) {
        slower.push_back(i);
      } else {
        as_fast.push_back(i);
      }
      unclear = unclear || verdict == Verdict::unclear;
      summary_.decided =
          summary_.decided && summary_.points[i].against_first.verdict != Verdict::unclear && is_tight(i);
    }
    summary_.decided = summary_.decided && !unclear;
    // Among equals in memory the first setting stays, since nothing speaks for a change.
    const std::size_t best = std::ranges::min(as_fast, {}, [&](std::size_t i) {
      return std::tuple(sweep_.points[i].memory_bytes, i != sound.front(), cost_of(i), i);
    });
    if (recommends_) {
      group.recommended = best;
      summary_.points[best].recommended = true;
    }
    if (sound.size() == 1) {
      group.sentence = fmt::format("Only {} {}, so there is nothing to compare.", name(best),
                                   group.points.size() == 1 ? "was tried" : "gives a right result");
    } else if (slower.empty()) {
      group.sentence = unclear ? "No difference could be shown: the times are too noisy, or too close."
                               : fmt::format("Nothing differs by more than {:.3g}%.", 100 * sweep_.least_difference);
      if (recommends_)
        group.sentence +=
            fmt::format(" Use {}{}.", name(best), saves_memory(best, sound) ? ", which takes the least memory" : "");
    } else {
      const std::size_t base = slower.front() == sound.front() ? slower.front() : std::ranges::max(slower, {}, by_cost);
      const bool best_wins = recommends_ && against(base, best).verdict == Verdict::slower;
      group.sentence = gain(best_wins ? best : fastest, base);
      if (recommends_ && !best_wins)
        group.sentence += fmt::format(" Use {}, which could not be told from it.", name(best));
    }
  }

  [[nodiscard]] bool is_tight(std::size_t i) const {
    const auto& time = summary_.points[i].time_ms;
    return !time || time->high - time->low <= 2 * sweep_.least_difference * time->median;
  }
  [[nodiscard]] bool saves_memory(std::size_t best, const std::vector<std::size_t>& all) const {
    return std::ranges::any_of(
        all, [&](std::size_t i) { return sweep_.points[i].memory_bytes > sweep_.points[best].memory_bytes; });
  }
  [[nodiscard]] std::string name(std::size_t i) const { return describe_setting(sweep_, i); }

  [[nodiscard]] std::string gain(std::size_t winner, std::size_t base) const {
    const double factor = against(base, winner).ratio;
    const Int64 memory = sweep_.points[base].memory_bytes;
    const Int64 more = sweep_.points[winner].memory_bytes - memory;
    const double percent = 100 * static_cast<double>(std::abs(more)) / static_cast<double>(memory);
    const std::string how = !sweep_.by_counts() ? fmt::format("is {} faster", format_factor(factor))
                            : sweep_.points[winner].counts->cost == 0
                                ? "touches fewer sectors"
                                : fmt::format("touches {} fewer sectors", format_factor(factor));
    return fmt::format("{} {}{} than {}{}.", name(winner), how, per_element_ ? " for each element" : "", name(base),
                       more == 0 || !recommends_
                           ? ""
                           : fmt::format(", {} {:.{}f}% {} memory", more > 0 ? "for" : "with", percent,
                                         percent < 0.1  ? 3
                                         : percent < 10 ? 1
                                                        : 0,
                                         more > 0 ? "more" : "less"));
  }

  const Sweep& sweep_;
  SweepSummary& summary_;
  Standard standard_ = standard_of(sweep_);
  bool recommends_ = !changes_work(axis_within_groups(sweep_));
  bool per_element_ = axis_within_groups(sweep_).key() == "width";
};

/// A few groups each get their sentence. Of many, it counts what they recommend.
std::string sentence_of(const Sweep& sweep, const std::vector<SweepGroup>& groups) {
  const SweepAxis& within = axis_within_groups(sweep);
  std::map<std::size_t, int> wins;
  std::vector<std::string> parts;
  for (const SweepGroup& group : groups) {
    if (group.recommended) ++wins[index_on(sweep, within, *group.recommended)];
    const std::string subject = groups.size() == 1 ? "" : describe_value(*grouping_axis(sweep), parts.size());
    parts.push_back(group.sentence.find(subject) == std::string::npos
                        ? fmt::format("At {}: {}", subject, group.sentence)
                        : group.sentence);
  }
  if (groups.size() <= 3 || wins.empty())
    return join({parts.begin(), parts.begin() + std::min<Int64>(std::ssize(parts), 3)}, " ");
  parts.clear();
  for (const auto& [index, count] : wins)
    parts.push_back(fmt::format("{} at {}", describe_value(within, index), count));
  return fmt::format("Of {} values of {}, the recommendation is {}.", groups.size(), grouping_axis(sweep)->name,
                     join(parts));
}

}  // namespace

Standard standard_of(const Sweep& sweep) { return standard_for(sweep.points.size(), sweep.least_difference); }

SweepSummary summarise(const Sweep& sweep) {
  SweepSummary summary;
  const SweepAxis* grouping = grouping_axis(sweep);
  summary.groups.resize(grouping == nullptr ? 1 : grouping->values.size());
  for (const SweepPoint& point : sweep.points) {
    const std::size_t i = summary.points.size();
    summary.groups[grouping == nullptr ? 0 : index_on(sweep, *grouping, i)].points.push_back(i);
    std::optional<MedianInterval>& time = summary.points.emplace_back().time_ms;
    if (!point.rounds_ms.empty()) {
      time = median_interval(point.rounds_ms);
    } else if (point.first_ms > 0) {
      time = median_interval({point.first_ms});
    }
  }
  GroupJudge judge(sweep, summary);
  for (SweepGroup& group : summary.groups) judge.judge_group(group);
  summary.sentence = sentence_of(sweep, summary.groups);
  return summary;
}

std::string setting_of(const Sweep& sweep, std::size_t point) {
  const std::string& value = sweep.over.values[sweep.over_index(point)];
  if (!sweep.has_series()) return value;
  return fmt::format("{}={} {}={}", sweep.over.name, value, sweep.series.name,
                     sweep.series.values[sweep.series_index(point)]);
}

std::string describe_value(const SweepAxis& axis, std::size_t index) {
  const std::string& value = axis.values[index];
  const std::string key = axis.key();
  if (const std::size_t at = value.find('@'); key == "pitch" && at != std::string::npos)
    return fmt::format("{} for {} alone", value.substr(0, at), value.substr(at + 1));
  const std::string unit = key == "density" ? "%" : key == "pitch" && parse_number(value) ? " B" : "";
  const bool speaks_for_itself = axis.name == "pitch" || key == "variant" || key == "device";
  return (speaks_for_itself ? "" : axis.name + " ") + value + unit;
}

std::string describe_setting(const Sweep& sweep, std::size_t point) {
  std::string text = describe_value(sweep.over, sweep.over_index(point));
  if (sweep.over.key() == "pitch" && !text.ends_with(" B") && sweep.points[point].has_run()) {
    std::vector<Int64> pitches{sweep.points[point].pitch_bytes};
    for (const SweptBuffer& buffer : sweep.points[point].buffers) {
      const bool swept =
          sweep.over.name == "pitch" && (sweep.buffers.empty() || std::ranges::count(sweep.buffers, buffer.name) > 0);
      if (swept && pitches.size() < 3 && std::ranges::count(pitches, buffer.layout.pitch_bytes) == 0)
        pitches.push_back(buffer.layout.pitch_bytes);
    }
    text += fmt::format(" ({} B)", fmt::join(pitches, ", "));
  }
  return sweep.has_series() ? fmt::format("{} at {}", text, describe_value(sweep.series, sweep.series_index(point)))
                            : text;
}

std::string format_factor(double factor) {
  return fmt::format("{:.{}f}×", factor, factor < 1.995 ? 2 : factor < 9.95 ? 1 : 0);
}

}  // namespace bufscope

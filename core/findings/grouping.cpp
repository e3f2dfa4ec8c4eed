#include "core/findings/grouping.hpp"

#include "core/findings/call_text.hpp"

namespace bufscope {
namespace {

/// Past this many errors, the later ones are not searched for causes.
constexpr std::size_t max_causes = 200;

bool leaves_bytes_unwritten(FindingKind kind) {
  using enum FindingKind;
  return std::ranges::count(std::array{padding_write, out_of_bounds_write, invalid_launch, invalid_copy, host_pointer,
                                       use_after_release},
                            kind) > 0;
}

bool is_cause_of(const Recording& recording, const Finding& cause, const Finding& effect) {
  if (!cause.is_error() || (effect.kind != FindingKind::uninitialized_read && effect.kind != FindingKind::unwritten))
    return false;
  if (cause.kind == FindingKind::race)
    return effect.kind == FindingKind::uninitialized_read && cause.step == effect.step &&
           cause.allocation == effect.allocation;
  if (!recording.is_check() || cause.step >= effect.step || !leaves_bytes_unwritten(cause.kind)) return false;
  const bool is_of_one_buffer =
      cause.kind == FindingKind::padding_write || cause.kind == FindingKind::out_of_bounds_write;
  return is_of_one_buffer ? cause.allocation == effect.allocation
                          : std::ranges::count(recording.objects_in(cause.step), effect.allocation) > 0;
}

}  // namespace

void merge_repeats(const Recording& recording, std::vector<Finding>& findings) {
  std::ranges::stable_sort(findings, {}, &Finding::step);
  using Key = std::tuple<FindingKind, bool, std::string, int, FrameId, std::string>;
  std::map<std::pair<Key, int>, std::size_t> places;
  std::map<std::pair<Key, StepNumber>, int> seen_in_step;
  std::vector<Finding> merged;
  for (Finding& finding : findings) {
    const SourceLine line = host_line_of(recording, finding.step);
    const RecordedObject* buffer = finding.allocation == ObjectId{} ? nullptr : &recording.object(finding.allocation);
    const Launch* launch = recording.launch_at(finding.step);
    const Key key{finding.kind,
                  finding.is_error(),
                  line.file,
                  line.line,
                  buffer == nullptr ? FrameId{} : recording.step_at(buffer->made)->stack,
                  launch == nullptr || finding.is_error() ? std::string_view() : recording.kernel_of(*launch)};
    finding.count = std::max<Int64>(finding.count, 1);
    const auto [place, is_new] = places.try_emplace({key, seen_in_step[{key, finding.step}]++}, merged.size());
    if (is_new) {
      merged.push_back(std::move(finding));
    } else {
      merged[place->second].count += finding.count;
    }
  }
  for (Finding& finding : merged) {
    if (finding.count > 1) finding.message += fmt::format(" ({} times)", finding.count);
  }
  findings = std::move(merged);
}

void put_in_order(const Recording& recording, std::vector<Finding>& findings) {
  std::ranges::stable_sort(findings, {}, [](const Finding& finding) {
    return std::tuple(!finding.is_error(), finding.step, finding.kind, finding.allocation);
  });
  const std::size_t searched = std::min(findings.size(), max_causes);
  std::vector<std::pair<std::size_t, std::size_t>> order;  // Each one's cause, or itself; and itself.
  for (std::size_t i = 0; i < findings.size(); ++i) {
    std::size_t cause = 0;
    while (cause < searched && !(findings[i].is_error() && is_cause_of(recording, findings[cause], findings[i])))
      ++cause;
    findings[i].is_consequence = cause < searched;
    order.emplace_back(cause < searched ? cause : i, i);
  }
  std::ranges::stable_sort(order, {}, [](const auto& one) { return std::pair(one.first, one.first != one.second); });
  std::vector<Finding> ordered;
  ordered.reserve(findings.size());
  for (const auto& one : order) ordered.push_back(std::move(findings[one.second]));
  findings = std::move(ordered);
}

}  // namespace bufscope

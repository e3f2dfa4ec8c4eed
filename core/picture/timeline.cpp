#include "core/picture/timeline.hpp"

#include <fmt/format.h>

#include <set>
#include <unordered_map>

#include "core/findings/call_text.hpp"
#include "core/support/error.hpp"

namespace bufscope {
namespace {

class TimelineMaker {
 public:
  explicit TimelineMaker(const Recording& recording)
      : recording_(recording), column_at_(recording.steps.size() + 2, none) {
    for (std::size_t i = 0; i < recording.findings.size(); ++i) {
      const Finding& finding = recording.findings[i];
      findings_.try_emplace(finding.cited.empty() ? finding.step : finding.cited.front().step, i);
    }
  }

  void add(const RecordedStep& call) {
    const Launch* launch = call.action == Action::launch ? recording_.launch_at(call.step) : nullptr;
    if (call.action == Action::end || (recording_.program && launch == nullptr && !matters(call))) return;
    // Without a stack, only repeats in a row are known to be a loop.
    const auto [place, is_new] = places_.try_emplace(place_of(call, launch), timeline_.columns.size());
    if (is_new || (!recording_.program && place->second + 1 != timeline_.columns.size())) {
      place->second = timeline_.columns.size();
      timeline_.columns.push_back({title_of(call, launch)});
    }
    Timeline::Column& column = timeline_.columns[column_at_[call.step] = place->second];
    column.steps.push_back(call.step);
    if (const auto found = findings_.find(call.step); found != findings_.end())
      column.finding = std::min(column.finding.value_or(found->second), found->second);
  }

  Timeline finish() {
    mark_loops();
    add_lives();
    return std::move(timeline_);
  }

 private:
  static constexpr std::size_t none = ~std::size_t{0};
  using Place = std::tuple<TextId, TextId, TextId, Int64>;

  [[nodiscard]] bool matters(const RecordedStep& call) const {
    const ObjectId id = call.made != ObjectId{} ? call.made : call.object;
    const bool is_about_memory = id != ObjectId{} && is_memory(recording_.object(id).kind);
    return call.action == Action::transfer || is_about_memory || call.status != 0 || findings_.contains(call.step);
  }

  Place place_of(const RecordedStep& call, const Launch* launch) {
    const TextId kernel = launch == nullptr ? TextId{} : launch->name;
    if (!recording_.program)
      return {call.function, kernel, {}, static_cast<Int64>(call.made != ObjectId{} ? call.made : call.object)};
    const auto [site, is_new] = sites_.try_emplace(call.stack);
    if (is_new) site->second = site_frame(recording_, call.step);
    if (site->second == nullptr) return {call.function, kernel, {}, 0};
    // Calls that share a line, as in `cudaMalloc(&a, n); cudaMalloc(&b, n);`, differ in their variables.
    const StackFrame& frame = *site->second;
    return {call.function, kernel, frame.file, frame.line > 0 ? frame.line : frame.offset};
  }

  [[nodiscard]] std::string title_of(const RecordedStep& call, const Launch* launch) const {
    if (launch != nullptr) return std::string(recording_.kernel_of(*launch));
    const ObjectId id = call.made != ObjectId{} ? call.made : call.object;
    std::string title(recording_.text(call.function));
    return recording_.program || id == ObjectId{} ? title : title + ' ' + recording_.name(id);
  }

  void mark_loops() {
    std::vector<Timeline::Column>& columns = timeline_.columns;
    for (std::size_t first = 0, end = 0; first < columns.size(); first = end) {
      StepNumber last = columns[first].steps.back();
      for (end = first + 1; end < columns.size() && columns[end].steps.front() < last; ++end)
        last = std::max(last, columns[end].steps.back());
      if (end - first == 1) continue;
      columns[first].starts_a_loop = true;
      for (std::size_t i = first; i < end; ++i) columns[i].is_in_a_loop = true;
    }
  }

  /// The buffers that one call makes in a loop share a life, but those with labels of their own do not.
  void add_lives() {
    std::map<std::pair<std::size_t, std::string>, std::size_t> known;
    std::vector<std::size_t> life_of(recording_.objects.size() + 1, none);
    std::vector<Int64> counts;
    for (const RecordedObject& object : recording_.objects) {
      const std::size_t made = column_of(object.made);
      if (!is_memory(object.kind) || made == none) continue;
      const auto [entry, is_new] = known.try_emplace({made, object.label}, counts.size());
      if (is_new) {
        timeline_.lives.push_back({object.called(), object.id, made, made});
        counts.push_back(0);
      }
      Timeline::Life& life = timeline_.lives[life_of[static_cast<Int64>(object.id)] = entry->second];
      ++counts[entry->second];
      const std::size_t freed = column_of(object.destroyed);
      life.freed = life.freed && freed != none ? std::optional(std::max(*life.freed, freed)) : std::nullopt;
    }
    for (std::size_t i = 0; i < counts.size(); ++i) {
      if (counts[i] > 1) timeline_.lives[i].title += fmt::format(" × {}", counts[i]);
    }
    for (const Finding& finding : recording_.findings) {
      const std::size_t life = life_of[static_cast<Int64>(finding.object)];
      if (finding.kind == FindingKind::leak && life != none) timeline_.lives[life].leaks = true;
    }
    add_uses(life_of);
  }

  void add_uses(const std::vector<std::size_t>& life_of) {
    std::set<std::pair<std::size_t, std::size_t>> uses;
    for (const RecordedStep& call : recording_.steps) {
      if ((call.action != Action::launch && call.action != Action::transfer) || column_of(call.step) == none) continue;
      for (const ObjectId id : recording_.objects_in(call.step)) {
        const std::size_t life = life_of[static_cast<Int64>(recording_.object(id).allocation)];
        if (life != none) uses.emplace(life, column_of(call.step));
      }
    }
    for (const auto& [life, column] : uses) timeline_.lives[life].uses.push_back(column);
  }

  [[nodiscard]] std::size_t column_of(StepNumber step) const {
    return step >= 1 && step <= recording_.step_count() ? column_at_[step] : none;
  }

  const Recording& recording_;
  Timeline timeline_;
  std::vector<std::size_t> column_at_;  ///< By step.
  std::map<Place, std::size_t> places_;
  std::unordered_map<FrameId, const StackFrame*> sites_;
  std::unordered_map<StepNumber, std::size_t> findings_;
};

}  // namespace

std::optional<std::size_t> Timeline::column_of(StepNumber step) const {
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (std::ranges::binary_search(columns[i].steps, step)) return i;
  }
  return std::nullopt;
}

Timeline make_timeline(const Recording& recording, const std::stop_token& stop) {
  TimelineMaker maker(recording);
  for (const RecordedStep& call : recording.steps) {
    if (stop.stop_requested()) throw Cancelled();
    maker.add(call);
  }
  return maker.finish();
}

}  // namespace bufscope

#include "core/findings/leaks.hpp"

#include <algorithm>
#include <set>

#include "core/findings/call_text.hpp"
#include "core/findings/references.hpp"
#include "core/support/text.hpp"

namespace bufscope {

namespace {

/// More than this many from one call stack can be growth.
constexpr Int64 a_few = 8;
constexpr std::size_t most_listed = 8;

/// Pairs an object's releases with its references. Which belong together is not recorded, so it goes by their stacks.
class Pairing {
 public:
  explicit Pairing(const Recording& recording) : recording_(recording) {}

  /// `changes` are the steps of its retains and releases. Returns those of the references that are left, its creation
  /// among them.
  std::vector<StepNumber> unmatched(StepNumber made, const std::vector<StepNumber>& changes) {
    constexpr Int64 searched = 16;
    std::vector<StepNumber> retains;
    std::vector<StepNumber> releases;
    for (const StepNumber step : changes) {
      if (count_change_of(*recording_.step_at(step)) > 0) {
        retains.push_back(step);
        continue;
      }
      // A release belongs to a retain that shares more of its callers than the creation does.
      Int64 best = kinship(made, step);
      std::optional<Int64> partner;
      for (Int64 i = std::ssize(retains) - 1; i >= std::max<Int64>(std::ssize(retains) - searched, 0); --i) {
        if (const Int64 shared = kinship(retains[i], step); shared > best)
          std::tie(best, partner) = std::pair(shared, i);
      }
      if (partner) {
        retains.erase(retains.begin() + *partner);
      } else {
        releases.push_back(step);
      }
    }
    // Of the others, the last is the owner's, and each of the rest belongs to the latest retain before it.
    std::vector<StepNumber> left;
    if (releases.empty())
      left.push_back(made);
    else
      releases.pop_back();
    auto retain = retains.begin();
    for (const StepNumber release : releases) {
      for (; retain != retains.end() && (*retain < release || left.empty()); ++retain) left.push_back(*retain);
      if (!left.empty()) left.pop_back();
    }
    left.insert(left.end(), retain, retains.end());
    return left;
  }

 private:
  /// How many functions two stacks share, from their outer ends.
  Int64 kinship(StepNumber a, StepNumber b) {
    const std::vector<TextId>& one = functions_of(a);
    const std::vector<TextId>& other = functions_of(b);
    return std::mismatch(one.rbegin(), one.rend(), other.rbegin(), other.rend()).first - one.rbegin();
  }

  const std::vector<TextId>& functions_of(StepNumber step) {
    const FrameId stack = recording_.step_at(step)->stack;
    const auto [entry, is_new] = functions_.try_emplace(stack);
    for (FrameId id = stack; is_new && id != FrameId{}; id = recording_.frame(id).caller)
      entry->second.push_back(recording_.frame(id).function);
    return entry->second;
  }

  const Recording& recording_;
  std::map<FrameId, std::vector<TextId>> functions_;
};

/// The objects that one call stack made in one process. Programs and kernels count apart unless they are the same,
/// since a cache of different ones does not grow without end.
using Series = std::tuple<Int32, FrameId, ObjectKind, TextId, TextId, TextId>;

class LeakFinder {
 public:
  explicit LeakFinder(const Recording& recording) : recording_(recording) {
    if (std::ranges::none_of(recording.objects, [&](const ObjectRow& object) { return is_leaked(object.id); })) return;
    for (StepNumber step = 1; step <= recording.step_count(); ++step) {
      const RecordedStep& call = *recording.step_at(step);
      steps_of_process_[call.process].push_back(step);
      if (count_change_of(call) != 0 && is_leaked(call.object)) changes_[call.object].push_back(step);
    }
    for (const RecordedObject& object : recording.objects) {
      if (!object.counts.empty() && object.made > 0) series_[series_of(object.id)].push_back(object.id);
    }
  }

  std::vector<Finding> find() {
    const bool finished = recording_.ran_to_its_end();
    std::vector<Finding> findings;
    std::map<std::pair<ObjectKind, std::string>, std::vector<ObjectId>> by_site;
    std::map<FrameId, std::string> sites;
    for (Int64 number = 1; number <= std::ssize(recording_.objects); ++number) {
      if (!is_leaked(ObjectId{number})) continue;
      const RecordedObject& object = recording_.object(ObjectId{number});
      if (!object.counts.front().holder.empty()) {
        if (finished) add_leak_of_known_holders(object, findings);
        continue;
      }
      std::string& site = sites[recording_.step_at(object.made)->stack];
      if (site.empty()) site = site_of(recording_, object.made);
      by_site[{object.kind, site}].push_back(ObjectId{number});
    }
    for (const auto& [key, objects] : by_site) {
      Finding finding = describe_group(key.second, objects);
      // A script has no call that frees CUDA's memory, and its libraries leave the last of it to the exit.
      const bool is_usual = finding.site.find(".py:") != std::string::npos && !recording_.is_opencl_call(finding.step);
      if (!finding.minor || (finished && !is_usual)) findings.push_back(std::move(finding));
    }
    return findings;
  }

 private:
  [[nodiscard]] bool is_leaked(ObjectId id) const { return recording_.object(id).count_after(last_step) > 0; }

  /// What only a leaked view holds is no leak of its own.
  void add_leak_of_known_holders(const RecordedObject& object, std::vector<Finding>& findings) const {
    std::vector<std::string> retains;
    for (const CountChanged* reference : references_after(object, last_step)) {
      if (recording_.step_at(reference->step)->action == Action::retain)
        retains.push_back(std::to_string(reference->step));
    }
    if (retains.empty() || !object.layout) return;
    findings.push_back({.step = recording_.step_count(),
                        .kind = FindingKind::leak,
                        .allocation = object.allocation,
                        .object = object.id,
                        .message = fmt::format("{}: {} never released, keeping {} B alive", object.name,
                                               counted(std::ssize(retains), "reference"),
                                               recording_.object(object.allocation).footprint.size_bytes),
                        .hint = fmt::format("No release matches the retain in step {}.", join(retains)),
                        .count = std::ssize(retains)});
  }

  [[nodiscard]] Series series_of(ObjectId id) const {
    const RecordedObject& object = recording_.object(id);
    const RecordedStep& call = *recording_.step_at(object.made);
    const ProgramCode* program = recording_.program_of(id);
    // Programs from binaries cannot be told apart, except by their kernels' names.
    return {call.process,
            call.stack,
            object.kind,
            object.title,
            program == nullptr                                       ? TextId{}
            : program->source == TextId{} && program == &object.code ? TextId{-object.made}
                                                                     : program->source,
            program == nullptr ? TextId{} : program->options};
  }

  /// Why they do not count as growing; null if they do. Nobody fills a pool with events.
  [[nodiscard]] const char* excuse_for(const Series& key) const {
    const std::vector<ObjectId>& made = series_.at(key);
    const auto live_after = [&](StepNumber step) {
      return std::ranges::count_if(made, [&](ObjectId id) {
        const RecordedObject& object = recording_.object(id);
        return object.made <= step && (is_leaked(id) || object.destroyed > step);
      });
    };
    const Int64 left = live_after(recording_.step_count());
    const std::vector<StepNumber>& steps = steps_of_process_.at(std::get<0>(key));
    if (left <= a_few) return "";
    if (left <= live_after(recording_.object(made[(made.size() - 1) / 2]).made))
      return " Their number had stopped growing.";
    const bool is_pool = std::get<ObjectKind>(key) != ObjectKind::event &&
                         recording_.object(made.back()).made < steps[steps.size() / 10];
    return is_pool ? " All were made at the start, as a pool is." : nullptr;
  }

  /// Those above `objects` that the program has released, and that live on for their sake.
  [[nodiscard]] std::set<ObjectId> kept_by(const std::vector<ObjectId>& objects) const {
    std::set<ObjectId> kept;
    for (const ObjectId id : objects) {
      for (ObjectId above = recording_.object(id).parent;
           above != ObjectId{} && !is_leaked(above) && kept.insert(above).second;)
        above = recording_.object(above).parent;
    }
    return kept;
  }

  /// Returns whether one object has more than a few of one retain.
  bool cite_unmatched(const std::vector<ObjectId>& objects, Finding& finding) {
    std::map<FrameId, std::pair<StepNumber, Int64>> retains;
    bool piles_up = false;
    for (const ObjectId id : objects) {
      const auto changes = changes_.find(id);
      if (changes == changes_.end()) continue;
      std::map<FrameId, Int64> own;
      for (const StepNumber step : pairing_.unmatched(recording_.object(id).made, changes->second)) {
        if (step == recording_.object(id).made) continue;
        const FrameId stack = recording_.step_at(step)->stack;
        ++retains.try_emplace(stack, step, 0).first->second.second;
        piles_up = ++own[stack] > a_few || piles_up;
      }
    }
    std::vector<std::string> places;
    for (const auto& [stack, first_and_count] : retains) {
      const auto [step, count] = first_and_count;
      if (places.size() == most_listed) break;
      places.push_back(fmt::format("{} in {}", counted(count, "retain"), site_of(recording_, step)));
      finding.cited.push_back({"Retained, and never released", step});
    }
    finding.hint = places.empty() ? (recording_.is_opencl_call(finding.step) ? "No release matches the creation."
                                                                             : "Nothing frees or destroys it.")
                                  : fmt::format("No release matches {}.", join(places, ", or "));
    return piles_up;
  }

  Finding describe_group(const std::string& site, const std::vector<ObjectId>& objects) {
    const RecordedObject& first = recording_.object(objects.front());
    Finding finding{.step = first.made,
                    .kind = FindingKind::leak,
                    .allocation = is_memory(first.kind) ? objects.front() : ObjectId{},
                    .object = objects.front(),
                    .count = std::ssize(objects),
                    .site = site,
                    .cited = {{"Made", first.made}}};
    std::set<Series> series;
    for (const ObjectId id : objects) {
      series.insert(series_of(id));
      finding.bytes += recording_.object(id).footprint.size_bytes;
    }
    const bool piles_up = cite_unmatched(objects, finding);
    const auto growing = std::ranges::find_if(series, [&](const Series& one) { return excuse_for(one) == nullptr; });
    if (growing != series.end()) finding.cited.front().step = recording_.object(series_.at(*growing).front()).made;
    finding.minor = !piles_up && growing == series.end();
    finding.message = fmt::format(
        "{}{} made in {} {}",
        objects.size() == 1 ? first.called()
                            : counted(finding.count, first.type == "cudaStream_t" ? "stream" : name_of(first.kind)),
        finding.bytes > 0 ? fmt::format(" ({})", format_size(finding.bytes)) : "", site,
        finding.minor             ? (objects.size() == 1 ? "was held until exit" : "were held until exit")
        : growing != series.end() ? "were never released, and their number kept growing"
                                  : "kept gaining references that were never released");
    if (finding.minor && finding.count > a_few)
      finding.hint += series.size() == 1
                          ? excuse_for(*series.begin())
                          : " They differ in their callers or their sources, and no one sort kept growing.";
    const std::set<ObjectId> kept = kept_by(objects);
    finding.kept.assign(kept.begin(), std::next(kept.begin(), static_cast<Int64>(std::min(kept.size(), most_listed))));
    if (!kept.empty())
      finding.hint += fmt::format(" That keeps {} alive.", counted(std::ssize(kept), "released object"));
    return finding;
  }

  const Recording& recording_;
  Pairing pairing_{recording_};

  std::map<ObjectId, std::vector<StepNumber>> changes_;
  std::map<Series, std::vector<ObjectId>> series_;
  std::map<Int32, std::vector<StepNumber>> steps_of_process_;
};

}  // namespace

std::vector<Finding> find_leaks(const Recording& recording) { return LeakFinder(recording).find(); }

}  // namespace bufscope

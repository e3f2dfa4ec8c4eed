#include "core/lab/runner/trial.hpp"

#include <algorithm>
#include <set>

#include "core/arrays/median.hpp"
#include "core/support/stopwatch.hpp"

namespace bufscope {
namespace {

constexpr int repeats_of_each_poison = 3;
// A byte that varies by itself can follow the poison by chance, at most once in four pairs of runs. So many quiet
// pairs leave one in 16 million.
constexpr int repeats_after_variation = 12;
constexpr int max_repeats_of_each_poison = 60;
/// Each byte of poison has at least five random bits.
constexpr Int64 least_sure_stretch_bytes = 8;

constexpr double timing_budget_ms = 300;

ByteMask whole_scalars(const ByteMask& bytes, const LaunchEffects& effects) {
  ByteMask whole(bytes.size());
  const Int64 size = effects.layout.type.scalar_bytes();
  const auto scalar_start = [&](Int64 position) {
    return position - effects.layout.locate(position - effects.footprint.front_bytes).byte % size;
  };
  bytes.for_each_run(0, bytes.size(), [&](Int64 begin, Int64 end) {
    whole.add(std::max<Int64>(scalar_start(begin), 0), std::min(scalar_start(end - 1) + size, bytes.size()));
  });
  return whole;
}

/// A value that follows the poison can equal the output's own poison in one byte, in both runs. That byte was written
/// too.
void complete_poisoned_scalars(LaunchEffects& effects) {
  if (effects.must_write.empty() || effects.written.empty()) return;
  effects.written |= whole_scalars(
      effects.changed_with_poison & effects.written & elements_of_all(effects.footprint, effects.must_write), effects);
}

}  // namespace

void check_unwatched(const LiveBuffer& buffer, CopyStore& store, Journal& journal) {
  LiveAllocation& allocation = *buffer.allocation;
  if (allocation.contents.empty()) return;
  const HostCopy now = store.download(*buffer.memory, allocation.footprint, {&allocation.contents});
  if (now == allocation.contents) return;
  ByteMask written(allocation.footprint.total_bytes());
  store.add_differences(allocation.contents, now, written);
  allocation.contents = now;
  buffer.record_snapshot(written, store, journal);
  journal.add(Effects{.allocation = allocation.id,
                      .written = journal.contents().add(written),
                      .unwatched_from = allocation.unwatched_from});
}

Trial::Trial(CopyStore& store, const std::vector<LiveBuffer>& live, const StepBuffers& buffers,
             std::function<double()> run)
    : store_(store), buffers_(buffers), run_(std::move(run)) {
  for (const LiveBuffer& buffer : live) {
    buffer.keep_copy(store);
    const LiveAllocation& allocation = *buffer.allocation;
    const ByteMask none(allocation.footprint.total_bytes());
    const LaunchEffects effects{allocation.name,
                                allocation.footprint,
                                allocation.layout,
                                layouts_in(allocation, buffers.passed),
                                layouts_in(allocation, buffers.must_write),
                                none,
                                none};
    subjects_.push_back({buffer.allocation, buffer.memory, effects, allocation.contents, allocation.contents});
  }
  const auto others = std::stable_partition(subjects_.begin(), subjects_.end(),
                                            [](const Subject& subject) { return !subject.effects.passed.empty(); });
  passed_count_ = others - subjects_.begin();
}

void Trial::upload(Subject& subject, const HostCopy& wanted) {
  store_.upload(*subject.memory, subject.allocation->footprint, wanted, subject.on_device);
}

HostCopy Trial::collect(Subject& subject) {
  HostCopy result =
      store_.download(*subject.memory, subject.allocation->footprint, {&subject.on_device, &subject.after});
  store_.add_differences(subject.on_device, result, subject.effects.written);
  subject.on_device = result;
  return result;
}

void Trial::run_ordinary() {
  run_();
  for (Subject& subject : subjects_) subject.after = collect(subject);
}

ByteMask Trial::never_to_be_read(const Subject& subject) {
  ByteMask mask = subject.allocation->poisoned_bytes();
  mask |= elements_of_all(subject.allocation->footprint, subject.effects.must_write);
  return mask;
}

ByteMask Trial::beside_views(const Subject& subject) {
  const LaunchEffects& effects = subject.effects;
  return ByteMask::elements_of(effects.footprint, effects.layout) - elements_of_all(effects.footprint, effects.passed);
}

ByteMask Trial::around_floats(const Subject& subject) {
  const LaunchEffects& effects = subject.effects;
  return is_integer(effects.layout.type.scalar) ? ByteMask(effects.footprint.total_bytes())
                                                : subject.allocation->surroundings();
}

std::vector<HostCopy> Trial::run_under(Poison::Side side, ByteMask (*where)(const Subject&), bool repeat) {
  std::vector<HostCopy> copies;
  bool as_ordinary = !repeat;
  for (const Subject& subject : std::span(subjects_).first(passed_count_)) {
    const LiveAllocation& allocation = *subject.allocation;
    const ByteMask mask = where(subject);
    const Poison poison = allocation.poison(side);
    copies.push_back(store_.replaced(allocation.contents, mask, [&](Int64 position, ByteSpan into) {
      poison.fill(position - allocation.footprint.front_bytes, into);
    }));
    as_ordinary = as_ordinary && copies.back() == allocation.contents;
  }
  if (!as_ordinary) {
    for (std::size_t i = 0; i < passed_count_; ++i) upload(subjects_[i], copies[i]);
    run_();
  }
  for (std::size_t i = 0; i < passed_count_; ++i) copies[i] = as_ordinary ? subjects_[i].after : collect(subjects_[i]);
  return copies;
}

void Trial::run_under_poisons() {
  const std::vector<HostCopy> high = run_under(Poison::Side::high, never_to_be_read);
  const std::vector<HostCopy> low = run_under(Poison::Side::low, never_to_be_read);
  for (std::size_t i = 0; i < passed_count_; ++i) {
    LaunchEffects& effects = subjects_[i].effects;
    if (!effects.written.empty()) store_.add_differences(high[i], low[i], effects.changed_with_poison);
  }
  drop_unrepeatable(high, low);
  for (Subject& subject : std::span(subjects_).first(passed_count_)) complete_poisoned_scalars(subject.effects);
  find_writes_beside_views();
}

// Float atomics, for one, give another result each time, whatever the poison.
void Trial::drop_unrepeatable(const std::vector<HostCopy>& high, const std::vector<HostCopy>& low) {
  const auto suspects_in = [](const Subject& subject) {
    const LaunchEffects& effects = subject.effects;
    return effects.changed_with_poison & effects.written & ByteMask::elements_of(effects.footprint, effects.layout);
  };
  const auto has_suspects = [&](const Subject& subject) {
    return !subject.effects.written.empty() && !suspects_in(subject).empty();
  };
  std::set<std::string> varying_buffers;
  int pairs = repeats_of_each_poison;
  for (int run = 0; run < 2 * pairs && std::ranges::any_of(subjects_, has_suspects); ++run) {
    // Not in turns, since a kernel's own state may alternate too.
    const bool is_high = (scramble(run / 2 + 1) + run) % 2 == 0;
    const std::vector<HostCopy> again =
        run_under(is_high ? Poison::Side::high : Poison::Side::low, never_to_be_read, true);
    for (std::size_t i = 0; i < passed_count_; ++i) {
      LaunchEffects& effects = subjects_[i].effects;
      ByteMask varying(effects.written.size());
      store_.add_differences((is_high ? high : low)[i], again[i], varying);
      if (varying.empty()) continue;
      varying = whole_scalars(varying, effects);
      const bool is_news =
          varying_buffers.insert(effects.name).second || !(varying & suspects_in(subjects_[i])).empty();
      if (is_news) pairs = std::min(run / 2 + 1 + repeats_after_variation, max_repeats_of_each_poison);
      effects.changed_with_poison -= varying;
    }
  }
  for (const std::string& name : varying_buffers)
    not_checked_.push_back(fmt::format("whether poison reaches the elements of {} that vary from run to run", name));
}

void Trial::settle_for_one_run() {
  for (Subject& subject : std::span(subjects_).first(passed_count_)) {
    LaunchEffects& effects = subject.effects;
    const ByteMask still_poison =
        (elements_of_all(effects.footprint, effects.passed) & subject.allocation->uninitialised) - effects.written;
    ByteMask perhaps_written = elements_of_all(effects.footprint, effects.must_write);
    if (!effects.written.empty()) perhaps_written |= still_poison;
    ByteMask untouched(still_poison.size());
    still_poison.for_each_run(0, still_poison.size(), [&](Int64 begin, Int64 end) {
      if (end - begin >= least_sure_stretch_bytes) untouched.add(begin, end);
    });
    effects.written |= perhaps_written - untouched;
  }
  not_checked_.push_back(
      fmt::format("whether poison reaches an output, and unwritten bytes other than {} or more uninitialised ones in a "
                  "row (--once)",
                  least_sure_stretch_bytes));
}

// A stencil may well read around its view, so these runs tell only what is written there.
void Trial::find_writes_beside_views() {
  const auto has_surroundings = [](const Subject& subject) {
    return std::ranges::find(subject.effects.passed, subject.effects.layout) == subject.effects.passed.end();
  };
  if (std::ranges::none_of(std::span(subjects_).first(passed_count_), has_surroundings)) return;
  find_writes_in(beside_views, {Poison::Side::high, Poison::Side::low});
}

// What only this run shows was arithmetic on a scalar, which wrote all of it.
void Trial::find_added_writes() {
  std::vector<ByteMask> known;
  for (const Subject& subject : std::span(subjects_).first(passed_count_)) known.push_back(subject.effects.written);
  find_writes_in(around_floats, {Poison::Side::tiny});
  for (std::size_t i = 0; i < passed_count_; ++i)
    subjects_[i].effects.written |= whole_scalars(subjects_[i].effects.written - known[i], subjects_[i].effects);
}

void Trial::find_writes_in(ByteMask (*where)(const Subject&), std::initializer_list<Poison::Side> sides) {
  std::vector<ByteMask> written;
  for (const Subject& subject : std::span(subjects_).first(passed_count_)) written.push_back(subject.effects.written);
  for (const Poison::Side side : sides) run_under(side, where);
  for (std::size_t i = 0; i < passed_count_; ++i) {
    subjects_[i].effects.written &= where(subjects_[i]);
    subjects_[i].effects.written |= written[i];
  }
}

std::vector<double> Trial::run_for_timing(bool restore, int max_samples) {
  std::vector<double> samples;
  const Stopwatch watch;
  // The first run only warms the caches after the uploads.
  for (int run = 0; run <= max_samples && (run <= min_samples_for_interval || watch.elapsed_ms() < timing_budget_ms);
       ++run) {
    for (Subject& subject : subjects_) upload(subject, restore ? subject.allocation->contents : subject.after);
    const double milliseconds = run_();
    if (run > 0) samples.push_back(milliseconds);
    if (!restore) continue;
    for (Subject& subject : subjects_) {
      for (std::size_t i = 0; i < subject.after.size(); ++i) {
        if (subject.after[i] != subject.on_device[i]) subject.on_device[i] = nullptr;
      }
    }
  }
  return samples;
}

void Trial::finish(Journal& journal) {
  for (const std::string& what : not_checked_) journal.add(NotChecked{.what = what});
  for (Subject& subject : subjects_) {
    LiveAllocation& allocation = *subject.allocation;
    const LiveBuffer buffer{.memory = subject.memory, .allocation = &allocation};
    const ByteMask& written = subject.effects.written;
    upload(subject, subject.after);
    if (!written.empty()) {
      allocation.contents = subject.after;
      buffer.record_snapshot(written, store_, journal);
      buffer.update_defined_bytes();
    }
    Effects effects = buffers_.effects_on(allocation);
    effects.written = journal.contents().add(written, buffers_.likely_runs(allocation));
    effects.poisoned = journal.contents().add(subject.effects.changed_with_poison & written);
    if (!effects.written.empty() || !effects.outputs.empty()) journal.add(effects);
    subject.effects = {};
  }
}

}  // namespace bufscope

#include "core/runner/journal.hpp"

#include <algorithm>

namespace bufscope {

void Journal::report(std::string activity, bool in_kernel) {
  flush();
  if (listener_) listener_({step_, std::move(activity), in_kernel});
}

void Journal::add(Event event) {
  flush();
  std::visit([&](auto& what) { what.step = step_; }, event);
  sink_.add_event(event);
}

void Journal::add_finding(Finding finding, const std::vector<FindingKind>& allowed, const ByteMask& bytes) {
  finding.allowed = finding.kind != FindingKind::crash && std::ranges::count(allowed, finding.kind) > 0;
  if (!finding.allowed && finding.allocation != ObjectId{}) finding.mask = add_mask(bytes);
  add(std::move(finding));
}

ContentsId Journal::add_mask(const ByteMask& mask) { return mask.empty() ? ContentsId{} : contents_.add(mask.bits()); }

Journal::Object Journal::add_object(ObjectCreated created, bool driver_counts) {
  created.object = ObjectId{std::ssize(counters_) + 1};
  add(created);
  return {created.object, &counters_.emplace_back(*this, created.object, driver_counts)};
}

void Journal::flush() {
  for (const CountChanged& change : std::exchange(queued_, {})) sink_.add_event(change);
}

void Journal::Counter::changed(const HandleChange& change) noexcept {
  const bool taken = change.kind != HandleChange::Kind::released;
  count_ += taken ? 1 : -1;
  journal_.queued_.push_back({journal_.step_, id_, taken, std::string(change.holder), count_,
                              driver_counts_ ? std::optional<Int64>(change.count) : std::nullopt});
}

}  // namespace bufscope

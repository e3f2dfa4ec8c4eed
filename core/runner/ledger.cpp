#include "core/runner/ledger.hpp"

#include <algorithm>
#include <set>

namespace bufscope {

ByteMask LiveAllocation::surroundings() const {
  ByteMask data = ByteMask::elements_of(footprint, layout);
  if (keeps_padding) data.add(footprint.front_bytes, footprint.front_bytes + footprint.size_bytes);
  return data.complement();
}

ByteMask LiveAllocation::poisoned_bytes() const {
  ByteMask mask = surroundings();
  mask |= uninitialised;
  return mask;
}

void Usable::read(const CopyStore& store, Int64 position, ByteSpan into) const {
  if (allocation->contents.empty()) return memory->read(position - allocation->footprint.front_bytes, into);
  store.read(allocation->contents, position, into);
}

void Usable::keep_copy(CopyStore& store) const {
  if (allocation->contents.empty()) allocation->contents = store.download(*memory, allocation->footprint, {});
}

void Usable::record_snapshot(const CopyStore& store, Journal& journal) const {
  const ContentsId contents = journal.contents().add(
      allocation->footprint.total_bytes(), [&](Int64 position, ByteSpan into) { read(store, position, into); });
  journal.add(Snapshot{.allocation = allocation->id,
                       .contents = contents,
                       .uninitialised = journal.add_mask(allocation->uninitialised)});
}

Usable Ledger::Entry::usable() const {
  const Reference& any = references.front();
  return {id, layout, any.view ? any.view.get()->memory.get() : any.memory.get(), allocation.get()};
}

Usable Ledger::allocate(const PlannedBuffer& planned) {
  const BackendTraits traits = device_.traits();
  const Journal::Object object = journal_.add_object({.role = ObjectCreated::Role::allocation,
                                                      .name = planned.name,
                                                      .type = traits.memory_type,
                                                      .footprint = planned.footprint},
                                                     traits.driver_counts);
  journal_.add(LayoutSet{.object = object.id, .allocation = object.id, .layout = planned.layout});
  Entry& entry = entries_[planned.name] = {object.id, object.id, planned.layout};
  order_.push_back(planned.name);
  entry.references.push_back({journal_.step(), device_.allocate(planned.footprint, planned.name, object.observer)});
  entry.allocation = std::make_shared<LiveAllocation>(LiveAllocation{
      object.id, planned.name, planned.layout, planned.footprint, {}, ByteMask(planned.footprint.total_bytes())});
  entry.allocation->keeps_padding = planned.keeps_padding;
  return entry.usable();
}

void Ledger::make_view(const PlannedBuffer& planned, const std::string& parent) {
  const Entry& from = entries_.at(parent);
  Entry& entry = entries_[planned.name] = {
      .allocation_id = from.allocation_id, .layout = planned.layout, .released_in = from.released_in};
  order_.push_back(planned.name);
  const std::optional<Usable> source = use(parent, "makes a view of");
  if (!source) return;
  const Journal::Object object =
      journal_.add_object({.role = ObjectCreated::Role::view, .name = planned.name, .type = "view"}, false);
  journal_.add(LayoutSet{.object = object.id, .allocation = from.allocation_id, .layout = planned.layout});
  entry.id = object.id;
  entry.allocation = from.allocation;
  auto* view = new View(source->memory->share(planned.name));
  entry.references.push_back({journal_.step(), nullptr, Handle<View*>::adopt(view, planned.name, object.observer)});
}

void Ledger::retain(const std::string& name) {
  if (!use(name, "retains")) return;
  std::vector<Reference>& references = entries_.at(name).references;
  const Reference& own = references.front();
  const std::string holder = fmt::format("step {}", journal_.step());
  references.push_back({journal_.step(), own.memory ? own.memory->share(holder) : nullptr, own.view.share(holder)});
}

void Ledger::release(const std::string& name) {
  Entry& entry = entries_.at(name);
  if (entry.references.empty()) {
    return add_finding(
        FindingKind::double_release, entry,
        fmt::format("{}: released again, after step {} released its last reference", name, entry.released_in),
        "Each release needs a reference of its own: the first, or one from a retain.");
  }
  caught_up(entry.usable());
  entry.references.pop_back();
  if (!entry.references.empty()) return;
  entry.released_in = journal_.step();
  entry.allocation.reset();
}

std::optional<Usable> Ledger::use(const std::string& name, std::string_view action) {
  const Entry& entry = entries_.at(name);
  if (!entry.references.empty()) return caught_up(entry.usable());
  add_finding(FindingKind::use_after_release, entry,
              fmt::format("{}: step {} {} it, after step {} released its last reference", name, journal_.step(), action,
                          entry.released_in),
              "The step was skipped. Move it before the release, or retain the buffer first.");
  return std::nullopt;
}

std::optional<std::vector<Usable>> Ledger::use_all(const std::vector<std::string>& names, std::string_view action) {
  std::map<std::string, std::optional<Usable>> used;
  std::vector<Usable> buffers;
  for (const std::string& name : names) {
    if (!used.contains(name)) used[name] = use(name, action);
    if (used[name]) buffers.push_back(*used[name]);
  }
  return buffers.size() == names.size() ? std::optional(buffers) : std::nullopt;
}

std::vector<Usable> Ledger::live_allocations() const {
  std::vector<Usable> live;
  std::set<ObjectId> seen;
  for (const std::string& name : order_) {
    const Entry& entry = entries_.at(name);
    if (!entry.references.empty() && seen.insert(entry.allocation_id).second) live.push_back(entry.usable());
  }
  return live;
}

std::vector<Usable> Ledger::allocations_to_watch(const std::vector<Usable>& passed) {
  constexpr std::size_t most_others = 8;
  const std::vector<Usable> live = live_allocations();
  std::vector<Usable> watched;
  std::size_t others = 0;
  for (auto buffer = live.rbegin(); buffer != live.rend(); ++buffer) {
    if (std::ranges::count(passed, buffer->allocation, &Usable::allocation) > 0 || ++others <= most_others) {
      watched.insert(watched.begin(), caught_up(*buffer));
    } else if (buffer->allocation->unwatched_from == 0) {
      buffer->allocation->unwatched_from = journal_.step();
    }
  }
  return watched;
}

Usable Ledger::caught_up(const Usable& buffer) {
  if (buffer.allocation->unwatched_from != 0) catch_up_(buffer);
  buffer.allocation->unwatched_from = 0;
  return buffer;
}

void Ledger::finish() {
  for (const Usable& buffer : live_allocations()) caught_up(buffer);
  for (auto name = order_.rbegin(); name != order_.rend(); ++name) {
    std::vector<Reference>& references = entries_.at(*name).references;
    if (!references.empty()) references.front() = {};
  }
  for (const std::string& name : order_) {
    const Entry& entry = entries_.at(name);
    if (entry.references.size() < 2) continue;
    std::vector<std::string> steps;
    for (const Reference& retained : std::span(entry.references).subspan(1))
      steps.push_back(std::to_string(retained.step));
    add_finding(FindingKind::leak, entry,
                fmt::format("{}: {} never released, keeping {} B alive", name, counted(std::ssize(steps), "reference"),
                            entry.allocation->footprint.size_bytes),
                fmt::format("No release matches the retain in step {}.", join(steps)), std::ssize(steps));
  }
}

void Ledger::add_finding(FindingKind kind, const Entry& entry, std::string message, std::string hint, Int64 count) {
  journal_.add(Finding{.kind = kind,
                       .allocation = entry.allocation_id,
                       .object = entry.id,
                       .message = std::move(message),
                       .hint = std::move(hint),
                       .count = count});
}

}  // namespace bufscope

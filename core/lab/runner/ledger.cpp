#include "core/lab/runner/ledger.hpp"

#include <algorithm>
#include <set>

namespace bufscope {

LiveBuffer Ledger::Entry::buffer() const {
  const Reference& any = references.front();
  return {id, layout, any.view ? any.view.get()->memory.get() : any.memory.get(), allocation.get()};
}

LiveBuffer Ledger::add_allocation(const ObjectRow& row, const Layout& layout, LayoutBasis basis, const Opener& open) {
  const Journal::Object object = journal_.add_object(row, device_.traits().driver_counts);
  journal_.add(LayoutSet{object.id, object.id, layout, basis});
  Entry& entry = entries_[row.name] = {object.id, object.id, layout};
  order_.push_back(row.name);
  entry.references.push_back({open(row.name, object.observer)});
  entry.allocation = std::make_shared<LiveAllocation>(
      LiveAllocation{object.id, row.name, layout, row.footprint, {}, ByteMask(row.footprint.total_bytes())});
  return entry.buffer();
}

LiveBuffer Ledger::allocate(const PlannedBuffer& planned) {
  const LiveBuffer buffer =
      add_allocation({.name = planned.name, .type = device_.traits().memory_type, .footprint = planned.footprint},
                     planned.layout, planned.keeps_padding ? LayoutBasis::guessed : LayoutBasis::stated,
                     [&](const std::string& holder, HandleObserver* observer) {
                       return device_.allocate(planned.footprint, holder, observer);
                     });
  buffer.allocation->keeps_padding = planned.keeps_padding;
  return buffer;
}

LiveBuffer Ledger::add_variable(const std::string& name, const Layout& layout, const Opener& open) {
  return add_allocation(
      {.kind = ObjectKind::variable, .name = name, .type = "variable", .footprint = {0, layout.size_bytes(), 0}},
      layout, LayoutBasis::stated, open);
}

void Ledger::make_view(const PlannedBuffer& planned, const std::string& parent) {
  const Entry& from = entries_.at(parent);
  // If the parent is gone, each use of the view is one of the parent.
  Entry& entry = entries_[planned.name] = {from.id, from.allocation_id, planned.layout};
  order_.push_back(planned.name);
  const std::optional<LiveBuffer> source = use(parent);
  if (!source) return;

  const Journal::Object object = journal_.add_object(
      {.kind = ObjectKind::view, .name = planned.name, .type = "view", .parent = from.allocation_id}, false);
  journal_.add(LayoutSet{object.id, from.allocation_id, planned.layout});
  entry.id = object.id;
  entry.allocation = from.allocation;
  auto* view = new View(source->memory->share(planned.name));
  entry.references.push_back({nullptr, Handle<View*>::adopt(view, planned.name, object.observer)});
}

void Ledger::retain(const std::string& name) {
  if (!use(name)) return;
  std::vector<Reference>& references = entries_.at(name).references;
  const Reference& own = references.front();
  const std::string holder = fmt::format("step {}", journal_.step());
  references.push_back({own.memory ? own.memory->share(holder) : nullptr, own.view.share(holder)});
}

void Ledger::release(const std::string& name) {
  if (!use(name)) return;
  Entry& entry = entries_.at(name);
  entry.references.pop_back();
  if (entry.references.empty()) entry.allocation.reset();
}

ObjectId Ledger::id_of(const std::string& name) const {
  return entries_.contains(name) ? entries_.at(name).id : ObjectId{};
}

std::optional<LiveBuffer> Ledger::use(const std::string& name) {
  const Entry& entry = entries_.at(name);
  if (!entry.references.empty()) return caught_up(entry.buffer());
  journal_.leave_out();
  journal_.add(Misuse{.object = entry.id});
  return std::nullopt;
}

std::optional<StepBuffers> Ledger::use_all(const std::vector<std::string>& passed,
                                           const std::vector<std::string>& must_write) {
  std::map<std::string, std::optional<LiveBuffer>> used;
  const auto buffers_for = [&](const std::vector<std::string>& names) {
    std::vector<LiveBuffer> buffers;
    for (const std::string& name : names) {
      if (!used.contains(name)) used[name] = use(name);
      if (used[name]) buffers.push_back(*used[name]);
    }
    return buffers;
  };
  const StepBuffers buffers{buffers_for(passed), buffers_for(must_write)};
  if (buffers.passed.size() < passed.size() || buffers.must_write.size() < must_write.size()) return std::nullopt;
  return buffers;
}

std::vector<LiveBuffer> Ledger::live_allocations() const {
  std::vector<LiveBuffer> live;
  std::set<ObjectId> seen;
  for (const std::string& name : order_) {
    const Entry& entry = entries_.at(name);
    if (!entry.references.empty() && seen.insert(entry.allocation_id).second) live.push_back(entry.buffer());
  }
  return live;
}

std::vector<LiveBuffer> Ledger::allocations_to_watch(const std::vector<LiveBuffer>& passed) {
  constexpr std::size_t most_others = 8;
  const std::vector<LiveBuffer> live = live_allocations();
  std::vector<LiveBuffer> watched;
  std::size_t others = 0;
  for (auto buffer = live.rbegin(); buffer != live.rend(); ++buffer) {
    if (std::ranges::count(passed, buffer->allocation, &LiveBuffer::allocation) > 0 || ++others <= most_others) {
      watched.insert(watched.begin(), caught_up(*buffer));
    } else if (buffer->allocation->unwatched_from == 0) {
      buffer->allocation->unwatched_from = journal_.step();
    }
  }
  return watched;
}

LiveBuffer Ledger::caught_up(const LiveBuffer& buffer) {
  if (buffer.allocation->unwatched_from != 0) catch_up_(buffer);
  buffer.allocation->unwatched_from = 0;
  return buffer;
}

void Ledger::finish() {
  for (const LiveBuffer& buffer : live_allocations()) caught_up(buffer);
  for (auto name = order_.rbegin(); name != order_.rend(); ++name) {
    std::vector<Reference>& references = entries_.at(*name).references;
    if (!references.empty()) references.front() = {};
  }
}

}  // namespace bufscope

#include "core/simulator/decode/purposes.hpp"

#include "core/geometry/byte_mask.hpp"

namespace bufscope::sim {

namespace {

std::vector<Slot> results_of_an_exchange() {
  std::vector<Slot> slots{fixed::staged_result.slot, fixed::staged_flag.slot};
  for (int i = 0; i < fixed::fragment_registers; ++i)
    slots.push_back(fixed::fragment(fixed::fragment_count - 1, i).slot);
  return slots;
}

}  // namespace

Purposes::Purposes(const Executable& kernel)
    : kernel_(kernel), loads_(kernel.sites.size()), purposes_(kernel.sites.size()) {
  // Only its own block leads to the one after a collective or a barrier, and that one has a higher number.
  std::map<int, Latest> handed_on;
  for (int number = 0; number < std::ssize(kernel.blocks); ++number) {
    const BasicBlock& block = kernel.blocks[number];
    Latest latest = std::move(handed_on[number]);
    for (const Op& op : block.ops) add_op(latest, op, number);
    if (block.end == BasicBlock::End::branch) {
      const int condition = use(latest, block.condition);
      values_[condition].branches.push_back(number);
    }
    if (block.end == BasicBlock::End::call) use(latest, kernel.calls[block.action.extra].target);
    if (block.end == BasicBlock::End::collective || block.end == BasicBlock::End::barrier) {
      add_exchange(latest);
      for (const Slot staged : results_of_an_exchange()) handed_on[block.next][staged] = latest.at(staged);
    }
    for (const auto& [slot, value] : latest) {
      const int later = at_start(slot);
      values_[value].feeds.push_back(later);
    }
  }
}

int Purposes::new_value() {
  values_.emplace_back();
  return static_cast<int>(values_.size()) - 1;
}

int Purposes::at_start(Slot slot) {
  if (!at_start_.contains(slot)) at_start_[slot] = new_value();
  return at_start_[slot];
}

int Purposes::read(const Latest& latest, Slot slot) { return latest.contains(slot) ? latest.at(slot) : at_start(slot); }

int Purposes::use(const Latest& latest, Slot slot) {
  const int value = read(latest, slot);
  values_[value].is_used = true;
  return value;
}

int Purposes::define(Latest& latest, Slot slot, bool guarded) {
  const int value = new_value();
  if (guarded) {
    const int before = read(latest, slot);
    values_[before].feeds.push_back(value);
  }
  return latest[slot] = value;
}

void Purposes::add_op(Latest& latest, const Op& op, int block) {
  if (op.guarded) use(latest, fixed::guard.slot);
  if (op.flow == Flow::none) return;
  if (op.flow == Flow::access) return add_access(latest, op, block);
  if (op.flow == Flow::texels) return add_texels(latest, kernel_.texel_accesses[op.extra]);
  std::vector<int> sources;
  for (std::size_t i = 0; i < op.sources.size() && op.source_bits[i] > 0; ++i)
    sources.push_back(read(latest, op.sources[i]));
  const int result = define(latest, op.result, op.guarded);
  values_[result].steers = op.result_bits == 1;
  for (const int source : sources) values_[source].feeds.push_back(result);
}

void Purposes::add_access(Latest& latest, const Op& op, int block) {
  const Site& site = kernel_.sites[op.extra];
  const int address = use(latest, site.address);
  values_[address].steers = true;
  if (site.kind == AccessKind::store) {
    for (int i = 0; i < site.count; ++i) {
      const int stored = use(latest, site.elements[i]);
      values_[stored].stores.push_back(&site);
    }
    return;
  }
  if (site.kind == AccessKind::atomic) {
    const int first = use(latest, op.sources[0]);
    use(latest, op.sources[1]);
    if (site.atomic == AtomicKind::compare_and_swap) values_[first].is_expected = true;
  }
  loads_[op.extra].block = block;
  for (int i = 0; i < site.count; ++i)
    loads_[op.extra].elements.push_back(define(latest, i == 0 ? op.result : site.elements[i], false));
}

void Purposes::add_texels(Latest& latest, const TexelAccess& access) {
  for (const Slot input : access.inputs) {
    const int coordinate = use(latest, input);
    values_[coordinate].steers = true;
  }
  for (const Slot stored : access.stored) use(latest, stored);
  for (const Slot result : access.results) define(latest, result, false);
}

void Purposes::add_exchange(Latest& latest) {
  const int result = new_value();
  for (const Register staged :
       {fixed::staged_value, fixed::staged_flag, fixed::staged_index, fixed::staged_limit, fixed::members}) {
    if (latest.contains(staged.slot)) values_[read(latest, staged.slot)].feeds.push_back(result);
  }
  for (const auto& [slot, value] : latest) {
    if (slot >= fixed::fragment(0, 0).slot && slot < fixed::fragment(fixed::fragment_count - 1, 0).slot)
      values_[value].feeds.push_back(result);
  }
  for (const Slot staged : results_of_an_exchange()) latest[staged] = result;
}

// A loop that waits comes round before its lanes rejoin. An `if` inside another loop does not.
bool Purposes::may_repeat(int branch, int block) const {
  const BasicBlock& from = kernel_.blocks[branch];
  std::set<int> seen{-1, from.rejoin};
  for (std::vector<int> open{from.next, from.taken}; !open.empty();) {
    const int at = open.back();
    open.pop_back();
    if (!seen.insert(at).second) continue;
    if (at == block) return true;
    open.insert(open.end(), {kernel_.blocks[at].next, kernel_.blocks[at].taken});
  }
  return false;
}

Purpose Purposes::follow(const Site& site) const {
  const Load& load = loads_[&site - kernel_.sites.data()];
  Purpose purpose{.used_bytes = site.is_texel ? static_cast<std::uint32_t>(bits_between(0, site.size)) : 0};
  for (int element = 0; element < std::ssize(load.elements); ++element) {
    std::set<int> seen;
    bool is_used = false;
    for (std::vector<int> open{load.elements[element]}; !open.empty();) {
      const int number = open.back();
      open.pop_back();
      if (!seen.insert(number).second) continue;
      const Value& value = values_[number];
      open.insert(open.end(), value.feeds.begin(), value.feeds.end());
      is_used = is_used || value.is_used;
      purpose.is_checked = purpose.is_checked || value.is_expected;
      purpose.decides = purpose.decides || value.steers;
      purpose.stores.insert(value.stores.begin(), value.stores.end());
      for (const int branch : value.branches) {
        purpose.decides = true;
        purpose.polls = purpose.polls || may_repeat(branch, load.block);
      }
    }
    const Int64 size = site.element_bytes();
    if (is_used) purpose.used_bytes |= static_cast<std::uint32_t>(bits_between(element * size, (element + 1) * size));
  }
  // One thread often reads a flag and hands it to its block, or a function returns it.
  for (const Site* store : purpose.stores) {
    const bool hands_on = store->space == Space::shared && site.space != Space::shared;
    if (hands_on || store->space == Space::parameter || store->space == Space::local) purpose.decides = true;
  }
  return purpose;
}

const Purpose& Purposes::of(const Site& site) {
  std::optional<Purpose>& known = purposes_[&site - kernel_.sites.data()];
  if (!known) known = follow(site);
  return *known;
}

}  // namespace bufscope::sim

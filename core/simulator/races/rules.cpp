#include "core/simulator/races/rules.hpp"

namespace bufscope::sim {

bool agree(const WordAccess& a, const WordAccess& b) {
  if (a.site->kind == AccessKind::atomic || b.site->kind == AccessKind::atomic) return false;
  for (int i = 0; i < word_bytes; ++i) {
    const bool is_shared = ((a.bytes & b.bytes) >> i & 1) != 0;
    if (is_shared && ((a.value ^ b.value) >> (8 * i) & 0xFF) != 0) return false;
  }
  return true;
}

// Either a compare-and-swap expects the value, or the load only spares an atomic that would change nothing.
bool RaceRules::is_checked_later(const Site& load, const Site& write) {
  if (load.kind != AccessKind::load || write.kind != AccessKind::atomic) return false;
  const Purpose& use = purpose(load);
  const bool compares = write.atomic == AtomicKind::compare_and_swap || write.atomic == AtomicKind::extreme;
  return use.is_checked || (compares && use.decides && use.stores.empty());
}

bool RaceRules::is_computed_from_old(const WordAccess& store) {
  return store.read_before != nullptr && purpose(*store.read_before).stores.contains(store.site);
}

Harm RaceRules::worst_between(const Site& a, const Site& b) {
  if (a.kind == AccessKind::load && b.kind == AccessKind::load) return Harm::none;
  if (!a.is_coherent() || !b.is_coherent())
    return is_checked_later(a, b) || is_checked_later(b, a) ? Harm::warning : Harm::error;
  if (a.block_scope || b.block_scope) return Harm::error;
  if (a.kind != AccessKind::store && b.kind != AccessKind::store) return Harm::none;
  const auto is_a_flag = [&](const Site& site) { return site.kind == AccessKind::load && purpose(site).decides; };
  return is_a_flag(a) || is_a_flag(b) ? Harm::none : Harm::error;
}

std::optional<RaceKind> RaceRules::judge(const WordAccess& a, const WordAccess& b) {
  const bool out_of_scope = (a.site->block_scope || b.site->block_scope) && a.moment.block != b.moment.block;
  if (out_of_scope && a.site->is_coherent() && b.site->is_coherent()) return RaceKind::narrow_scope;
  if (a.site->kind == AccessKind::load) return judge_load(a, b);
  if (b.site->kind == AccessKind::load) return judge_load(b, a);
  return judge_writes(a, b);
}

// Two threads that each add 1 to the same old value store equal values, and still lose an update.
std::optional<RaceKind> RaceRules::judge_writes(const WordAccess& a, const WordAccess& b) {
  const bool is_update = a.read_before != nullptr || b.read_before != nullptr;
  if (is_computed_from_old(a) || is_computed_from_old(b) || (is_update && !agree(a, b))) return RaceKind::lost_update;
  if (a.site->is_coherent() && b.site->is_coherent()) {
    if (a.site->strong || b.site->strong || agree(a, b)) return std::nullopt;
    return RaceKind::volatile_exchange;
  }
  return agree(a, b) ? RaceKind::equal_values : RaceKind::conflict;
}

std::optional<RaceKind> RaceRules::judge_load(const WordAccess& load, const WordAccess& write) {
  const bool cannot_differ = load.stored_before && agree(load, write);
  if (load.site->is_coherent() && write.site->is_coherent()) {
    const bool is_signal = load.site->strong || write.site->strong || purpose(*load.site).decides;
    // If the value is read to be written back, the writes tell whether an update is lost.
    if (is_signal || cannot_differ || write.read_before == load.site) return std::nullopt;
    const bool in_one_warp = load.moment.block == write.moment.block && load.moment.warp == write.moment.warp;
    return in_one_warp ? RaceKind::volatile_exchange : RaceKind::volatile_data;
  }
  if (is_checked_later(*load.site, *write.site)) return RaceKind::first_read;
  if (write.read_before == load.site && is_computed_from_old(write)) return RaceKind::lost_update;
  return cannot_differ ? RaceKind::equal_values : RaceKind::conflict;
}

}  // namespace bufscope::sim

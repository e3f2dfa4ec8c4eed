// Whether two accesses that nothing orders are a race, and of which kind.
#pragma once

#include "core/simulator/decode/purposes.hpp"
#include "core/simulator/races/ordering.hpp"

namespace bufscope::sim {

/// Races are looked for in aligned words of this many bytes.
inline constexpr int word_bytes = 4;

/// What some lanes did to one word in one request.
struct WordAccess {
  const Site* site = nullptr;
  Moment moment;
  unsigned bytes = 0;                 ///< A bit for each.
  std::uint32_t value = 0;            ///< Loaded or stored, in those bytes' places. It is not kept for an atomic.
  const Site* read_before = nullptr;  ///< For a store: where the thread had read the word, other than to wait for it.
  bool stored_before = false;         ///< For a load: the thread itself had stored that value.
};

enum class Harm { none, warning, error };

class RaceRules {
 public:
  explicit RaceRules(const Executable& kernel) : purposes_(kernel) {}

  [[nodiscard]] const Purpose& purpose(const Site& site) { return purposes_.of(site); }
  /// The worst that accesses from these two instructions can come to.
  [[nodiscard]] Harm worst_between(const Site& a, const Site& b);
  [[nodiscard]] std::optional<RaceKind> judge(const WordAccess& a, const WordAccess& b);

 private:
  [[nodiscard]] bool is_checked_later(const Site& load, const Site& write);
  [[nodiscard]] bool is_computed_from_old(const WordAccess& store);
  [[nodiscard]] std::optional<RaceKind> judge_writes(const WordAccess& a, const WordAccess& b);
  [[nodiscard]] std::optional<RaceKind> judge_load(const WordAccess& load, const WordAccess& write);

  Purposes purposes_;
};

/// Whether they have the same value in the bytes that they share.
[[nodiscard]] bool agree(const WordAccess& a, const WordAccess& b);

}  // namespace bufscope::sim

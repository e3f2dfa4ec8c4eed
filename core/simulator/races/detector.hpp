// Tells which contested bytes really have a race, while the blocks that touched them run again.
#pragma once

#include "core/simulator/machine/grid.hpp"
#include "core/simulator/races/rules.hpp"

namespace bufscope::sim {

class Warp;

class RaceDetector {
 public:
  /// It reports to `checked`, the launch's first run.
  RaceDetector(Grid& checked, SpanMasks watched);

  [[nodiscard]] Ordering& ordering() { return ordering_; }
  void start_block(Int64 block);
  /// For blocks that take turns.
  void set_aside();
  void take_up(Int64 block);
  /// All that has been done to global memory comes before all that follows.
  void order_all() { global_words_.clear(); }
  /// The same for bytes that `malloc` gives out again.
  void order_bytes(Address first, Int64 size_bytes);
  /// Before the data moves.
  void access(const Site& site, const Warp& warp, Lanes lanes, const Addresses& addresses, const Targets& targets);

  /// Every watched byte has a race that is an error.
  [[nodiscard]] bool is_done() const { return watched_.empty(); }
  /// Returns the bytes that it had no room for and that need another run. In an allocation that has an error already,
  /// it counts them as raced instead.
  [[nodiscard]] SpanMasks finish();

 private:
  struct Word {
    Int64 number = 0;
    unsigned warned = 0;                           ///< A bit for each byte.
    std::vector<std::vector<WordAccess>> by_site;  ///< From the oldest on.
  };

  [[nodiscard]] unsigned watched_in(Address word) const;
  [[nodiscard]] Word* history_of(Address word, unsigned bytes);
  void touch(Address address, WordAccess access, int thread);
  void note_own_past(const Word& word, WordAccess& access);
  void compare(Address address, Word& word, const WordAccess& access, int thread);
  void report(Address address, unsigned bytes, const Witness& witness);
  static void remember(Word& word, const WordAccess& access);

  Grid& checked_;
  RaceRules rules_;
  Ordering ordering_;
  SpanMasks watched_;
  SpanMasks postponed_;
  std::unordered_map<Address, Word> shared_words_;
  std::unordered_map<Address, Word> global_words_;
  std::unordered_map<Int64, std::unordered_map<Address, Word>> shared_words_set_aside_;
  Int64 block_ = 0;
  Int64 words_made_ = 0;
};

}  // namespace bufscope::sim

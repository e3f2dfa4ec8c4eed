#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <set>

#include "core/simulator/simulation.hpp"

namespace bufscope::sim {

/// Thrown when an assumption of the attempt proves wrong.
struct StartOver {
  bool in_order = true;
  int written_area = -1;
};

struct Assumptions {
  bool independent = true;  ///< So blocks may run at once.
  std::set<int> tracked;    ///< Areas that are not taken to be read-only.
};

/// What the blocks that have ended did to an area's bytes.
struct Marks {
  ByteMask read;
  ByteMask written;
  ByteMask atomic;
};

/// A buffer or a module's variable, during one attempt.
struct Area {
  /// The first access decides. Reads of an area that nothing writes cannot race, and need no bookkeeping.
  enum class Use { untouched, read_only, tracked };

  Area(const Buffer& of, int number, bool is_variable);

  const Buffer* buffer;
  int index;
  int reported_as;  ///< A variable is no buffer to the user, so -1.
  Address first;    ///< Of the footprint.
  Int64 spans;
  std::atomic<Use> use = Use::untouched;
  std::atomic<bool> changed = false;
  Marks unordered;
  Marks released;  ///< By blocks that published their work with a fence and an atomic.
};

/// What all blocks of one attempt share.
class Grid {
 public:
  Grid(const Job& launch, const std::vector<Buffer>& buffers, const Settings& how, const Assumptions& assumptions,
       int worker_count, Int64 group_size);

  [[nodiscard]] Area* area_at(Address address) {
    const auto region = static_cast<std::size_t>(region_of(address));
    if (region < by_region_.size()) return by_region_[region];
    const std::size_t variable = region - first_variable_region;
    return variable < variables_.size() ? &areas[buffer_count_ + variable] : nullptr;
  }

  /// `bytes` of the span that holds the witness's address, which is the lowest of them.
  void report(FindingKind kind, const Area* area, std::uint64_t bytes, const Witness& witness);
  void report(FindingKind kind, const Witness& witness, std::string text);
  void print(Int64 block, const std::string& text);
  /// Throws StartOver, unless blocks already run in order.
  void require_order() const {
    if (independent) throw StartOver();
  }
  /// The first failure is kept, and the other workers stop.
  void give_up(std::exception_ptr why);
  /// Throws if the attempt should end.
  void check(Int64 steps);

  [[nodiscard]] Outcome outcome() &&;

  const Job& job;
  const Executable& kernel;
  const Settings& settings;
  const std::vector<SharedVariable> shared;
  const bool independent;
  const int workers;
  const Int64 blocks_per_group;
  Int64 max_spans_a_block = 0;  ///< While blocks run at once.
  std::deque<Area> areas;
  bool crashed = false;  ///< Only ever set while blocks run in order.
  std::exception_ptr failure;

  std::mutex mutex;  ///< For the areas' marks, and for `result`.
  Outcome result;

 private:
  [[nodiscard]] Fault& fault_for(FindingKind kind, const Area* area, const Witness& witness);
  [[nodiscard]] std::string describe(Address address) const;

  std::size_t buffer_count_;
  std::vector<Bytes> contents_;
  std::vector<Buffer> variables_;
  std::vector<Area*> by_region_;
  std::map<std::pair<int, FindingKind>, Fault> faults_;
  Int64 far_spans_ = 0;
  std::map<Int64, std::string> printed_;
  Int64 printed_bytes_ = 0;
  std::atomic<bool> given_up_ = false;
  std::atomic<Int64> steps_ = 0;
};

inline constexpr Int64 max_printed_bytes = Int64{1} << 20;

}  // namespace bufscope::sim

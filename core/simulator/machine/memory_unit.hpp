// Carries out a warp's loads, stores and atomics.
#pragma once

#include "core/simulator/machine/races.hpp"
#include "core/simulator/machine/warp.hpp"

namespace bufscope::sim {

/// A worker's way to memory: it finds each lane's bytes, and checks and counts the request.
class MemoryUnit {
 public:
  MemoryUnit(Grid& grid, Races& races);

  void start_block();
  /// `move(site, targets)` moves the data.
  template <class Move>
  void access(int site_number, Warp& warp, Lanes lanes, Move move) {
    const Site& site = grid_.kernel.sites[site_number];
    resolve(site, warp, lanes);
    move(site, targets_);
    if (grid_.settings.observer.request || site.strong || site.is_volatile) look_back(site, warp, lanes);
  }
  /// Unchecked and uncounted, for printf. Null where there is no memory.
  [[nodiscard]] const std::byte* peek(Warp& warp, int lane, Address address, Int64 size);

  void end_group(Int64 group);
  /// Adds the counts to the grid's.
  void hand_in();

 private:
  /// The lanes of a request that go to one allocation or window.
  struct Part {
    const Site& site;
    Warp& warp;
    Lanes lanes;
  };

  /// What this worker has done to an allocation and not handed in yet.
  struct Usage {
    AllocationState* state = nullptr;
    Reach reach;  ///< Of the group at hand.
    std::map<int, Counts> by_site;
  };

  void resolve(const Site& site, Warp& warp, Lanes lanes);
  void look_back(const Site& site, Warp& warp, Lanes lanes);
  [[nodiscard]] std::byte* in_window(Warp& warp, int lane, Address address, Int64 size);
  [[nodiscard]] std::byte* nowhere(int lane);
  void to_window(const Part& part);
  [[nodiscard]] Usage* usage_at(Address address);
  void to_allocation(const Part& part, Usage& usage);
  void count(const Part& part, Usage* usage, const SpanAccesses& accesses);
  [[nodiscard]] static bool is_tracked(AllocationState& state, bool writes);
  void check_span(const Part& part, AllocationState& state, const SpanAccess& access, bool tracked);
  void check_races(const Part& part, AllocationState& state, const SpanAccess& access, Races::Span& span,
                   std::uint64_t elements);
  void check_shared(const Part& part);
  [[nodiscard]] Races::Touch touch_of(const Site& site) const;
  [[nodiscard]] bool synchronises(const Site& site) const {
    return site.strong || (site.is_volatile && grid_.kernel.has_fences);
  }
  [[nodiscard]] Witness witness_of(const Part& part, const SpanAccess& access, std::uint64_t bytes) const;
  void report(FaultKind kind, const Part& part, AllocationState* state, Zone zone, const SpanAccess& access,
              std::uint64_t bytes);
  void report_whole(FaultKind kind, const Part& part, AllocationState* state);
  void report_race(const Part& part, AllocationState* state, const SpanAccess& access, const Races::Clash& clash);

  Grid& grid_;
  Races& races_;
  Bytes shared_;
  Bytes parameters_;
  alignas(64) Addresses addresses_{};
  Targets targets_{};
  std::array<std::array<std::byte, max_access_bytes>, warp_lanes> nowhere_{};
  bool request_counted_ = false;
  std::vector<SiteCounts> counts_;
  std::unordered_map<Int64, Usage> usages_;  ///< By region.
  std::array<Usage*, 16> recent_{};          ///< Some of those, by their region's lowest bits.
  std::vector<Usage*> reached_;              ///< By the group at hand.
};

}  // namespace bufscope::sim

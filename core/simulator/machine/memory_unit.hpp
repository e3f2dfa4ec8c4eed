// Carries out a warp's loads, stores and atomics.
#pragma once

#include "core/simulator/machine/warp.hpp"
#include "core/simulator/races/detector.hpp"
#include "core/simulator/races/filter.hpp"
#include "core/simulator/undefined/transfer.hpp"

namespace bufscope::sim {

/// A worker's way to memory: it finds each lane's bytes, and checks and counts the request.
class MemoryUnit {
 public:
  MemoryUnit(Grid& grid, RaceFilter& races);

  void start_block();
  /// `move(site, targets)` moves the data.
  template <class Move>
  void access(const Op& op, Warp& warp, Lanes lanes, Move move) {
    const Site& site = grid_.kernel.sites[op.extra];
    resolve(site, warp, lanes);
    if (doubts_.lanes != 0 || warp.shadows().is_on() || !shared_shadows_.empty())
      Transfer{op, site, warp, addresses_, targets_, doubts_, shared_, shared_shadows_}.follow(lanes);
    if (grid_.detector != nullptr) grid_.detector->access(site, warp, lanes, addresses_, targets_);
    move(site, targets_);
    if (grid_.settings.observer.request || site.is_coherent()) look_back(site, warp, lanes);
  }
  /// Unchecked and uncounted, for printf. Null where there is no memory.
  [[nodiscard]] const std::byte* peek(Warp& warp, int lane, Address address, Int64 size);

  /// Null where there is none.
  [[nodiscard]] const AllocationState* allocation_at(Address address);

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
    std::map<int, SiteTraffic> by_site;
  };

  void resolve(const Site& site, Warp& warp, Lanes lanes);
  void look_back(const Site& site, Warp& warp, Lanes lanes);
  [[nodiscard]] std::byte* in_window(Warp& warp, int lane, Address address, Int64 size);
  [[nodiscard]] std::byte* nowhere(int lane);
  void to_window(const Part& part);
  [[nodiscard]] Usage* usage_at(Address address);
  void to_allocation(const Part& part, Usage& usage);
  void note_row_steps(const Part& part, AllocationState& state);
  void count(const Part& part, Usage* usage, const SpanAccesses& accesses);
  [[nodiscard]] static bool is_tracked(AllocationState& state, bool writes);
  void check_span(const Part& part, AllocationState& state, const SpanAccess& access, bool tracked);
  void check_shared(const Part& part);
  void check_private(const Part& part);
  void note_doubts(const Part& part, AllocationState* state, const SpanAccess& access, std::uint64_t undefined,
                   std::uint64_t padding);
  [[nodiscard]] Witness witness_of(const Part& part, const SpanAccess& access, std::uint64_t bytes) const;
  void report(FaultKind kind, const Part& part, AllocationState* state, Zone zone, const SpanAccess& access,
              std::uint64_t bytes);
  void report_whole(FaultKind kind, const Part& part, AllocationState* state);

  Grid& grid_;
  RaceFilter& races_;
  Bytes shared_;
  ShadowMemory shared_shadows_;
  Bytes parameters_;
  alignas(64) Addresses addresses_{};
  Targets targets_{};
  Doubts doubts_;
  std::array<std::array<std::byte, max_access_bytes>, warp_lanes> nowhere_{};
  bool request_counted_ = false;
  std::vector<SiteCounts> counts_;
  std::unordered_map<Int64, Usage> usages_;  ///< By region.
  std::array<Usage*, 16> recent_{};          ///< Some of those, by their region's lowest bits.
  std::vector<Usage*> reached_;              ///< By the group at hand.
};

}  // namespace bufscope::sim

// Carries out a warp's loads, stores and atomics.
#pragma once

#include "core/simulator/machine/async_copies.hpp"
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
    if (grid_.is_fast) {
      resolve_fast(site, warp, lanes);
    } else {
      resolve(site, warp, lanes);
    }
    if (doubts_.lanes != 0 || warp.shadows().is_on() || !shared_shadows_.empty())
      Transfer{op, site, warp, addresses_, targets_, doubts_, shared_, shared_shadows_}.follow(lanes);
    if (grid_.detector != nullptr) grid_.detector->access(site, warp, lanes, addresses_, targets_);
    move(site, targets_);
    if (site.is_async) start_copy(site, warp, lanes);
    if (grid_.settings.observer.request || site.is_coherent()) look_back(site, warp, lanes);
  }
  /// In the `move` of an atomic: whether it must go to deferred() and not to memory.
  [[nodiscard]] bool defers_request() const { return defers_request_; }
  [[nodiscard]] DeferredAtomics& deferred() { return deferred_; }

  void commit_copies(const Warp& warp, Lanes lanes) { copies_.commit(warp.index(), lanes); }
  /// A copy that ends counts as a store again, since other threads need a barrier after that too.
  void wait_for_copies(Warp& warp, Lanes lanes, int open_groups);

  void hand_copies_to(Address barrier, std::uint64_t phase, const Warp& warp, Lanes lanes) {
    copies_.hand_to(barrier, phase, warp.index(), lanes);
  }
  /// A thread has waited for the mbarrier, and found it in that phase.
  void end_copies_before(Address barrier, std::uint64_t phase);

  /// Throws Crash, at `line`, for a handle that is none.
  [[nodiscard]] const Texture& texture(std::uint32_t handle, const Warp& warp, Lanes lanes, int line);

  struct Repeated {
    std::byte* first = nullptr;  ///< The first lane's bytes.
    const RequestShape* shape = nullptr;
  };
  /// The fast path for a load or store, which checks and counts it. With a null `first`, it needs access().
  [[nodiscard]] Repeated repeat(const Op& op, Warp& warp, Lanes lanes);

  /// Whether this block has read global memory in a way that other blocks may answer.
  [[nodiscard]] bool listens_to_others() const { return listens_to_others_; }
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
    Reach whole;  ///< Of all that have ended.
    std::map<int, SiteTraffic> by_site;
  };

  /// What an instruction did last time on the fast path.
  struct Habit {
    RequestShape* shape = nullptr;
    Usage* usage = nullptr;
    SiteTraffic* traffic = nullptr;  ///< In `usage`; null for constant memory.
    std::uint32_t lookups = 0;
    std::uint32_t strangers = 0;  ///< Lookups in a row that found no shape.
  };

  struct Repeat {
    const Site& site;
    int site_number;
    Warp& warp;
    Address first;
    const RequestShape& shape;
    const PlacedShape& placed;
  };

  // In repeated_requests.cpp.
  bool find_shape(const Site& site, Habit& habit, const Address* bases, Lanes lanes, bool is_shared);
  [[nodiscard]] std::byte* repeat_in_shared(const Repeat& request);
  [[nodiscard]] std::byte* repeat_in_allocation(const Repeat& request, Habit& habit);
  [[nodiscard]] bool is_faultless(const Repeat& request, AllocationState& state, bool tracked);

  void resolve(const Site& site, Warp& warp, Lanes lanes);
  void resolve_fast(const Site& site, Warp& warp, Lanes lanes);
  void look_back(const Site& site, Warp& warp, Lanes lanes);
  [[nodiscard]] std::byte* in_window(Warp& warp, int lane, Address address, Int64 size);
  [[nodiscard]] std::byte* nowhere(int lane);
  void to_window(const Part& part);
  [[nodiscard]] Usage* usage_at(Address address);
  void to_allocation(const Part& part, Usage& usage);
  void note_row_steps(const Part& part, AllocationState& state);
  void to_grid_barrier(const Part& part);
  /// Reports the lanes that are in no live block, and returns the others.
  [[nodiscard]] Lanes within_blocks(const Part& part, const AllocationState& state, const Heap& heap);
  void land(const AsyncCopies::Copy& copy);
  void count(const Part& part, Usage* usage, const SpanAccesses& accesses);
  [[nodiscard]] bool is_tracked(AllocationState& state, bool writes) {
    using Use = AllocationState::Use;
    Use use = state.use.load(std::memory_order_acquire);
    if (use == Use::untouched) use = grid_.decide_use(state, writes);
    if (writes && use == Use::read_only) throw StartOver{false, state.allocation.address};
    return use == Use::tracked;
  }
  /// By whole spans, to hold the addresses from `begin` up to `end`.
  void extend_reach(Usage& usage, Address begin, Address end) {
    const Address start = usage.state->allocation.address;
    if (usage.reach.begin == usage.reach.end) reached_.push_back(&usage);
    usage.reach.include({static_cast<Int64>(begin / span_bytes * span_bytes - start),
                         static_cast<Int64>((end + span_bytes - 1) / span_bytes * span_bytes - start)});
  }
  void keep_order_for(const Part& part);
  /// `are_elements` if that is known of all the request's bytes.
  void check_span(const Part& part, AllocationState& state, const SpanAccess& access, bool tracked, bool are_elements);
  /// The fast path for a deferred one on elements. Returns false if it needs check_span().
  [[nodiscard]] bool note_faultless_atomic(AllocationState& state, const SpanAccess& access);
  void check_shared(const Part& part);
  void start_copy(const Site& site, Warp& warp, Lanes lanes);
  void report_too_early(const Part& part, const SpanAccess& access, std::uint64_t bytes);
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
  Lanes request_lanes_ = 0;
  bool request_counted_ = false;
  bool defers_request_ = false;
  bool listens_to_others_ = false;
  DeferredAtomics deferred_;
  AsyncCopies copies_;
  std::unordered_map<std::uint32_t, const Texture*> textures_;  ///< Those that it has used.
  const bool may_repeat_;
  RequestShapes shapes_;
  std::vector<Habit> habits_;  ///< By site, and so is the next.
  std::vector<SiteCounts> counts_;
  std::unordered_map<Int64, Usage> usages_;  ///< By region.
  std::array<Usage*, 16> recent_{};          ///< Some of those, by their region's lowest bits.
  std::vector<Usage*> reached_;              ///< By the group at hand.
};

}  // namespace bufscope::sim

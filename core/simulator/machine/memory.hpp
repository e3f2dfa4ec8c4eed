#pragma once

#include "core/simulator/machine/races.hpp"
#include "core/simulator/machine/warp.hpp"

namespace bufscope::sim {

/// A worker's way to memory: it finds each lane's bytes, and checks and counts the request.
class Memory {
 public:
  Memory(Grid& grid, Races& races);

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
  /// The lanes of a request that go to one area or window.
  struct Part {
    const Site& site;
    Warp& warp;
    Lanes lanes;
  };

  void resolve(const Site& site, Warp& warp, Lanes lanes);
  void look_back(const Site& site, Warp& warp, Lanes lanes);
  [[nodiscard]] std::byte* in_window(Warp& warp, int lane, Address address, Int64 size);
  [[nodiscard]] std::byte* nowhere(int lane);
  void to_window(const Part& part);
  void to_area(const Part& part, Area& area);
  void count(const Part& part, const Area* area, const Pieces& pieces);
  [[nodiscard]] bool is_tracked(Area& area, bool writes) const;
  void check_piece(const Part& part, const Area& area, const Piece& piece, bool tracked);
  void check_shared(const Part& part);
  [[nodiscard]] Races::Touch touch_of(const Site& site) const;
  [[nodiscard]] bool synchronises(const Site& site) const {
    return site.strong || (site.is_volatile && grid_.kernel.has_fences);
  }
  [[nodiscard]] Witness witness_of(const Part& part, const Piece& piece, std::uint64_t bytes) const;
  void report(FindingKind kind, const Part& part, const Area* area, const Piece& piece, std::uint64_t bytes);
  void report_whole(FindingKind kind, const Part& part, const Area* area);
  void report_race(const Part& part, const Area* area, const Piece& piece, const Races::Clash& clash);

  Grid& grid_;
  Races& races_;
  Bytes shared_;
  Bytes parameters_;
  alignas(64) Addresses addresses_{};
  Targets targets_{};
  std::array<std::array<std::byte, max_access_bytes>, warp_lanes> nowhere_{};
  bool request_counted_ = false;
  std::vector<SiteCounts> counts_;
  std::vector<Reach> reaches_;  ///< For each buffer, of the group at hand.
  std::vector<int> reached_;
};

}  // namespace bufscope::sim

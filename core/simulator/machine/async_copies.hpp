// The copies to shared memory that threads have started and not waited for.
#pragma once

#include "core/simulator/requests.hpp"

namespace bufscope::sim {

/// A block's. The data moves at once; this only tells which bytes a GPU might not have written yet.
class AsyncCopies {
 public:
  struct Copy {
    const Site* site;
    Lanes lanes;
    Addresses addresses;
    std::array<std::uint32_t, warp_lanes> groups;  ///< How many each lane had committed before.
    Address barrier = 0;                           ///< The mbarrier whose `phase` ends only after it, if there is one.
    std::uint64_t phase = 0;
  };

  void clear();
  void start(int warp, const Site& site, Lanes lanes, const Addresses& addresses);
  void commit(int warp, Lanes lanes);
  /// Takes out those of all committed groups but the newest `open_groups`.
  [[nodiscard]] std::vector<Copy> wait(int warp, Lanes lanes, std::uint32_t open_groups);
  /// For all of these lanes' copies that have no barrier yet.
  void hand_to(Address barrier, std::uint64_t phase, int warp, Lanes lanes);
  /// Takes out those of all warps that were handed to the barrier in another phase than this.
  [[nodiscard]] std::vector<Copy> end_before(Address barrier, std::uint64_t phase);
  /// The thread and the instruction of one that writes the byte.
  [[nodiscard]] std::pair<int, const Site*> writer_of(Address address) const;

 private:
  struct OfWarp {
    std::vector<Copy> copies;
    std::array<std::uint32_t, warp_lanes> committed{};
  };

  [[nodiscard]] OfWarp& of(int warp);

  std::vector<OfWarp> warps_;
};

}  // namespace bufscope::sim

#include "core/simulator/machine/async_copies.hpp"

#include <algorithm>

namespace bufscope::sim {

void AsyncCopies::clear() { warps_.clear(); }

AsyncCopies::OfWarp& AsyncCopies::of(int warp) {
  if (warp >= std::ssize(warps_)) warps_.resize(warp + 1);
  return warps_[warp];
}

void AsyncCopies::start(int warp, const Site& site, Lanes lanes, const Addresses& addresses) {
  OfWarp& own = of(warp);
  // A loop that never waits only renews its copy.
  std::erase_if(own.copies, [&](const Copy& copy) {
    return copy.site == &site && copy.lanes == lanes && copy.addresses == addresses;
  });
  own.copies.push_back({&site, lanes, addresses, own.committed});
}

void AsyncCopies::commit(int warp, Lanes lanes) {
  OfWarp& own = of(warp);
  for_each_lane(lanes, [&](int lane) { ++own.committed[lane]; });
}

std::vector<AsyncCopies::Copy> AsyncCopies::wait(int warp, Lanes lanes, std::uint32_t open_groups) {
  OfWarp& own = of(warp);
  std::vector<Copy> ended;
  for (Copy& copy : own.copies) {
    Lanes done = 0;
    for_each_lane(copy.lanes & lanes, [&](int lane) {
      if (own.committed[lane] - copy.groups[lane] > open_groups) done |= 1U << lane;
    });
    if (done != 0) ended.emplace_back(copy).lanes = done;
    copy.lanes &= ~done;
  }
  std::erase_if(own.copies, [](const Copy& copy) { return copy.lanes == 0; });
  return ended;
}

void AsyncCopies::hand_to(Address barrier, std::uint64_t phase, int warp, Lanes lanes) {
  std::vector<Copy>& copies = of(warp).copies;
  for (std::size_t i = 0, count = copies.size(); i < count; ++i) {
    if (copies[i].barrier != 0 || (copies[i].lanes & lanes) == 0) continue;
    if (Copy others = copies[i]; (others.lanes &= ~lanes) != 0) copies.push_back(others);
    copies[i].lanes &= lanes;
    copies[i].barrier = barrier;
    copies[i].phase = phase;
  }
}

std::vector<AsyncCopies::Copy> AsyncCopies::end_before(Address barrier, std::uint64_t phase) {
  const auto has_ended = [&](const Copy& copy) { return copy.barrier == barrier && copy.phase != phase; };
  std::vector<Copy> ended;
  for (OfWarp& warp : warps_) {
    std::ranges::copy_if(warp.copies, std::back_inserter(ended), has_ended);
    std::erase_if(warp.copies, has_ended);
  }
  return ended;
}

std::pair<int, const Site*> AsyncCopies::writer_of(Address address) const {
  for (int warp = 0; warp < std::ssize(warps_); ++warp) {
    for (const Copy& copy : warps_[warp].copies) {
      for (int lane = 0; lane < warp_lanes; ++lane) {
        if ((copy.lanes >> lane & 1) != 0 && address - copy.addresses[lane] < static_cast<Address>(copy.site->size))
          return {warp * warp_lanes + lane, copy.site};
      }
    }
  }
  return {0, nullptr};
}

}  // namespace bufscope::sim

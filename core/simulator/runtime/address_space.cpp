#include "core/simulator/runtime/address_space.hpp"

#include "core/support/error.hpp"

namespace bufscope::sim {

Allocation::Allocation(Address start, const Footprint& sizes)
    : address(start), footprint(sizes), defined(sizes.total_bytes()), pages_(std::max<Int64>(sizes.total_bytes(), 1)) {}

void Allocation::write(Int64 offset, ByteView from) {
  std::ranges::copy(from, at(offset));
  defined.add(footprint.front_bytes + offset, footprint.front_bytes + offset + std::ssize(from));
}

std::shared_ptr<Allocation> AddressSpace::allocate(const Footprint& footprint) {
  if (allocation_count() >= region_count - first_region)
    throw DeviceError(fmt::format("the simulator has no address left after {} allocations", allocation_count()));
  Int64 region = 0;
  do {
    region = next_region_;
    next_region_ = region + 1 < region_count ? region + 1 : first_region;
  } while (by_region_.contains(region));
  return allocate_at(base_of_region(region), footprint);
}

std::shared_ptr<Allocation> AddressSpace::allocate_at(Address address, const Footprint& footprint) {
  const Int64 region = region_of(address);
  if (region < 1 || region >= region_count || address != base_of_region(region) || by_region_.contains(region))
    refuse("no allocation can lie at {:#x}", address);
  std::shared_ptr<Allocation> made(new Allocation(address, footprint), [this, region](const Allocation* freed) {
    by_region_.erase(region);
    delete freed;
  });
  by_region_[region] = made.get();
  return made;
}

Allocation* AddressSpace::near(Address address) const {
  const auto found = by_region_.find(region_of(address));
  return found == by_region_.end() ? nullptr : found->second;
}

}  // namespace bufscope::sim

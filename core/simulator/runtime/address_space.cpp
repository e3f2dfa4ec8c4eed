#include "core/simulator/runtime/address_space.hpp"

#include "core/support/error.hpp"

namespace bufscope::sim {

Allocation::Allocation(Address start, const Footprint& sizes, std::byte* host)
    : address(start), footprint(sizes), defined(sizes.total_bytes()) {
  constexpr Int64 small_bytes = Int64{64} << 10;
  if (host == nullptr && sizes.total_bytes() < small_bytes) {
    small_ = make_zeroed<std::byte>(sizes.total_bytes());
    host = small_.get();
  }
  if (host == nullptr) host = pages_.emplace(sizes.total_bytes()).bytes().data();
  bytes_ = ByteSpan(host, sizes.total_bytes());
}

void Allocation::write(Int64 offset, ByteView from) {
  std::ranges::copy(from, at(offset));
  defined.add(footprint.front_bytes + offset, footprint.front_bytes + offset + std::ssize(from));
}

void Allocation::move_to(std::byte* host) {
  std::ranges::copy(bytes_, host);
  bytes_ = ByteSpan(host, bytes_.size());
  pages_.reset();
  small_.reset();
}

std::shared_ptr<Allocation> AddressSpace::allocate(const Footprint& footprint, std::byte* host) {
  if (allocation_count() >= region_count - first_region)
    throw DeviceError(fmt::format("the simulator has no address left after {} allocations", allocation_count()));
  Int64 region = 0;
  do {
    region = next_region_;
    next_region_ = region + 1 < region_count ? region + 1 : first_region;
  } while (by_region_.contains(region));
  return allocate_at(base_of_region(region), footprint, host);
}

std::shared_ptr<Allocation> AddressSpace::allocate_at(Address address, const Footprint& footprint, std::byte* host) {
  const Int64 region = region_of(address);
  if (region < 1 || region >= region_count || address != base_of_region(region) || by_region_.contains(region))
    refuse("no allocation can lie at {:#x}", address);
  std::shared_ptr<Allocation> made(new Allocation(address, footprint, host), [this, region](const Allocation* freed) {
    by_region_.erase(region);
    delete freed;
  });
  by_region_[region] = made.get();
  return made;
}

void AddressSpace::add_alias(Address host, Address address, Int64 begin, Int64 end) {
  aliases_[host + begin] = {end - begin, address + begin};
}

Address AddressSpace::translate(Address address) const {
  if (address >= first_device_address) return address;
  const auto after = aliases_.upper_bound(address);
  if (after == aliases_.begin()) return address;
  const auto& [first, alias] = *std::prev(after);
  return address - first < static_cast<Address>(alias.size) ? alias.address + (address - first) : address;
}

Allocation* AddressSpace::near(Address address) const {
  const auto found = by_region_.find(region_of(address));
  return found == by_region_.end() ? nullptr : found->second;
}

}  // namespace bufscope::sim

// The simulated device's memory, which lasts from launch to launch.
#pragma once

#include <memory>
#include <unordered_map>

#include "core/geometry/byte_mask.hpp"
#include "core/simulator/addresses.hpp"
#include "core/support/file.hpp"

namespace bufscope::sim {

/// Host memory that kernels see at `address`. It starts as zeros that nothing has defined.
class Allocation {
 public:
  /// The front guard is a multiple of 64 B. Throws DeviceError when the system has no room.
  Allocation(Address start, const Footprint& sizes);

  /// The whole footprint.
  [[nodiscard]] ByteSpan bytes() const { return pages_.bytes().first(footprint.total_bytes()); }
  /// Offsets count from `address`, and may reach into the guards.
  [[nodiscard]] std::byte* at(Int64 offset) const { return bytes().data() + footprint.front_bytes + offset; }
  /// Copies from the host, which defines those bytes.
  void write(Int64 offset, ByteView from);

  const Address address;
  const Footprint footprint;
  std::string variable;  ///< Its symbol, if it is a module's variable.
  ByteMask defined;      ///< What the host or a checked launch has written.

 private:
  ZeroPages pages_;
};

/// Gives out addresses and finds what lies at one. It must outlive its allocations, and must not change during a
/// launch.
class AddressSpace {
 public:
  /// The address is free again when the result is gone, but all others are used before it.
  [[nodiscard]] std::shared_ptr<Allocation> allocate(const Footprint& footprint);
  /// At an address that an allocation had in another space. Throws InputError if it cannot be one, or is taken.
  [[nodiscard]] std::shared_ptr<Allocation> allocate_at(Address address, const Footprint& footprint);
  /// The allocation that holds the address, or that it strays from; null if there is none.
  [[nodiscard]] Allocation* near(Address address) const;
  [[nodiscard]] Int64 allocation_count() const { return std::ssize(by_region_); }

 private:
  /// Those below are the host's own addresses, so that one of them is never taken for ours.
  static constexpr Int64 first_region = Int64{1} << (48 - region_bits);

  std::unordered_map<Int64, Allocation*> by_region_;
  Int64 next_region_ = first_region;
};

}  // namespace bufscope::sim

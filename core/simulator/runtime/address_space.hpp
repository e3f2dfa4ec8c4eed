// The simulated device's memory, which lasts from launch to launch.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <unordered_map>

#include "core/geometry/byte_mask.hpp"
#include "core/simulator/addresses.hpp"
#include "core/simulator/runtime/heap.hpp"
#include "core/support/file.hpp"

namespace bufscope::sim {

/// Host memory that kernels see at `address`. It starts as zeros that nothing has defined.
class Allocation {
 public:
  /// The front guard is a multiple of 64 B. Throws DeviceError when the system has no room.
  /// With `host`, its bytes are those there, which it does not own.
  Allocation(Address start, const Footprint& sizes, std::byte* host = nullptr);

  /// The whole footprint.
  [[nodiscard]] ByteSpan bytes() const { return bytes_; }
  /// Offsets count from `address`, and may reach into the guards.
  [[nodiscard]] std::byte* at(Int64 offset) const { return bytes().data() + footprint.front_bytes + offset; }
  /// Copies from the host, which defines those bytes.
  void write(Int64 offset, ByteView from);
  /// Its bytes lie at `host` from now on, which it does not own.
  void move_to(std::byte* host);

  const Address address;
  const Footprint footprint;
  std::string variable;      ///< Its symbol, if it is a module's variable.
  ByteMask defined;          ///< What the host or a checked launch has written.
  std::optional<Heap> heap;  ///< If `malloc` takes from it.

 private:
  std::optional<ZeroPages> pages_;
  ZeroedArray<std::byte> small_;  ///< In their place, where a page would be mostly waste.
  ByteSpan bytes_;
};

/// Gives out addresses and finds what lies at one. It must outlive its allocations, and must not change during a
/// launch.
class AddressSpace {
 public:
  /// The address is free again when the result is gone, but all others are used before it.
  [[nodiscard]] std::shared_ptr<Allocation> allocate(const Footprint& footprint, std::byte* host = nullptr);
  /// At an address that an allocation had in another space. Throws InputError if it cannot be one, or is taken.
  [[nodiscard]] std::shared_ptr<Allocation> allocate_at(Address address, const Footprint& footprint,
                                                        std::byte* host = nullptr);
  /// The allocation that holds the address, or that it strays from; null if there is none.
  [[nodiscard]] Allocation* near(Address address) const;
  [[nodiscard]] Int64 allocation_count() const { return std::ssize(by_region_); }

  /// Kernels reach the allocation at `address` through the host's address `host` too, as with pinned and managed
  /// memory. That holds for the offsets from `begin` up to `end`, and also after the allocation is gone.
  void add_alias(Address host, Address address, Int64 begin, Int64 end);
  /// `first` is the host's address at its `begin`.
  void remove_alias(Address first) { aliases_.erase(first); }
  [[nodiscard]] bool has_aliases() const { return !aliases_.empty(); }
  /// The device's own address for an alias; any other stays as it is.
  [[nodiscard]] Address translate(Address address) const;

 private:
  struct Alias {
    Int64 size = 0;
    Address address = 0;
  };

  static constexpr Int64 first_region = region_of(first_device_address);

  std::map<Address, Alias> aliases_;

  std::unordered_map<Int64, Allocation*> by_region_;
  Int64 next_region_ = first_region;
};

}  // namespace bufscope::sim

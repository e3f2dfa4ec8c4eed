// The simulator's address space. It has nothing to do with the host's, and an address is the same in its own state
// space and in the generic one.
#pragma once

#include <bufscope/portable.hpp>
#include <cstdint>

namespace bufscope::sim {

using Address = std::uint64_t;

enum class Space : std::uint8_t { generic, global, constant, shared, local, parameter, reg };

/// Each allocation lies in the middle of a region of its own. The gap on either side is larger than any allocation, so
/// a stray address still tells whose it is.
inline constexpr int region_bits = 40;
inline constexpr Int64 region_count = Int64{1} << (63 - region_bits);

/// Those below are the host's own addresses, so that one of them is never taken for ours.
inline constexpr Address first_device_address = Address{1} << 48;

[[nodiscard]] constexpr Int64 region_of(Address address) { return static_cast<Int64>(address >> region_bits); }
[[nodiscard]] constexpr Address base_of_region(Int64 region) {
  return static_cast<Address>(2 * region + 1) << (region_bits - 1);
}

/// The other spaces are windows in region 0, low enough for 32-bit registers.
inline constexpr int window_bits = 28;
inline constexpr Address shared_window = 0x4000'0000;
inline constexpr Address local_window = 0x5000'0000;
inline constexpr Address parameter_window = 0x6000'0000;
inline constexpr Address function_window = 0x7000'0000;

[[nodiscard]] constexpr Address window_of(Address address) { return address >> window_bits << window_bits; }

[[nodiscard]] constexpr Space space_of(Address address) {
  const Address window = window_of(address);
  return window == shared_window      ? Space::shared
         : window == local_window     ? Space::local
         : window == parameter_window ? Space::parameter
                                      : Space::global;
}

/// Where the blocks of a cooperative launch count their arrivals at a barrier. A kernel is told the 4 B before it.
inline constexpr Address grid_barrier_address = function_window + (Address{1} << window_bits) - 4;

/// Where each thread's own stack starts.
inline constexpr Address stack_address = local_window + (1 << 20);

/// Shared variables lie far apart too. Each keeps its place within the banks.
inline constexpr int shared_slot_bits = 19;
inline constexpr Int64 max_shared_variables = Int64{1} << (window_bits - shared_slot_bits);
[[nodiscard]] constexpr Address shared_address(Int64 slot, Int64 offset) {
  return shared_window + (static_cast<Address>(2 * slot + 1) << (shared_slot_bits - 1)) +
         static_cast<Address>(offset % 1024);
}

[[nodiscard]] constexpr Int64 shared_slot_of(Address address) {
  return static_cast<Int64>((address - shared_window) >> shared_slot_bits);
}

inline constexpr int max_access_bytes = 32;
inline constexpr Int64 max_shared_bytes = Int64{160} << 10;
inline constexpr Int64 max_stack_bytes = Int64{128} << 10;
inline constexpr Int64 max_threads = 1024;
/// Of a cooperative launch, which holds all of them at once. The largest GPUs hold fewer.
inline constexpr Int64 max_cooperating_threads = Int64{1} << 19;

}  // namespace bufscope::sim

// Follows undefined bits between registers and memory.
#pragma once

#include "core/simulator/machine/warp.hpp"
#include "core/simulator/undefined/origins.hpp"

namespace bufscope::sim {

/// The bytes of one request that nothing has written, or that are row padding. Bit i is a lane's byte i.
struct Doubts {
  struct OfLane {
    std::uint32_t undefined = 0;
    std::uint32_t padding = 0;
    AllocationState* allocation = nullptr;
  };

  Lanes lanes = 0;  ///< Only their entries are valid.
  std::array<OfLane, warp_lanes> of;

  [[nodiscard]] OfLane& add(int lane) {
    if ((lanes >> lane & 1) == 0) of[lane] = {};
    lanes |= 1U << lane;
    return of[lane];
  }
};

/// One request, after its addresses are resolved and before its data moves.
struct Transfer {
  const Op& op;
  const Site& site;
  Warp& warp;
  const Addresses& addresses;
  const Targets& targets;
  const Doubts& doubts;
  ByteView shared;
  ShadowMemory& shared_shadows;

  void follow(Lanes lanes) const;

 private:
  /// A lane's bytes in memory that keeps shadows. Global memory keeps none: what reaches it is reported.
  struct Place {
    ShadowMemory* memory = nullptr;
    Int64 offset = 0;
  };

  [[nodiscard]] Place place_of(int lane) const;
  [[nodiscard]] Shadow read(int lane, int element) const;
  void write(int lane, int element, Shadow shadow) const;
  void follow_load(int lane) const;
  void follow_store(Lanes lanes) const;
  void follow_atomic(int lane) const;
  [[nodiscard]] std::uint32_t undefined_bytes_stored(int lane) const;
  [[nodiscard]] std::uint32_t struct_padding(int lane, Lanes lanes) const;
};

/// For printf's arguments.
void report_printed(Warp& warp, int lane, ByteView argument, int line);

}  // namespace bufscope::sim

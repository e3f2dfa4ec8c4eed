// What the simulator counts and finds, in terms that a recording can keep.
#pragma once

#include <string>

#include "core/geometry/launch_shape.hpp"

namespace bufscope {

inline constexpr int shared_banks = 32;
inline constexpr Int64 bank_bytes = 4;
inline constexpr Int64 cache_line_bytes = 128;
inline constexpr Int64 max_simulated_blocks = Int64{1} << 50;

struct SourceLine {
  std::string file;  ///< Without its folder.
  int line = 0;      ///< From 1; 0 when it is not known.
  bool operator==(const SourceLine&) const = default;
};

enum class AccessKind { load, store, atomic };
inline constexpr std::array all_access_kinds{AccessKind::load, AccessKind::store, AccessKind::atomic};

/// What a thread was seen doing. A value matters when it has one of the uses below.
enum class FaultKind {
  read,  ///< This and the next are noted where they may be stray ones.
  write,
  used_read,       ///< A read of row padding whose value mattered.
  undefined_read,  ///< A read of an undefined value that mattered.
  host_pointer,    ///< An access to an address of the host's that the device cannot reach.
  misaligned,
  race,
  harmless_race,
  barrier_divergence,
  crash,
  timeout,
  freed_memory,  ///< An access to a block of the device's heap that has been freed.
  bad_free       ///< Of such a block, or of a pointer that malloc never gave.
};

enum class ValueUse { branch, address, global_memory, printed };

/// What is wrong with two accesses that nothing puts in order.
enum class RaceKind {
  conflict,
  lost_update,
  narrow_scope,   ///< One is atomic within its block only, and the other is in another block.
  volatile_data,  ///< A volatile value that is no flag passes between warps.
  equal_values,
  first_read,  ///< A plain read whose value an atomic checks afterwards.
  volatile_exchange,
  copy_in_flight  ///< One is an asynchronous copy that has not been waited for.
};

[[nodiscard]] constexpr bool is_harmless(RaceKind kind) {
  return kind == RaceKind::equal_values || kind == RaceKind::first_read || kind == RaceKind::volatile_exchange;
}

/// How the lanes of one request lie in memory.
struct LanePattern {
  Int64 size_bytes = 0;    ///< Of each lane's access.
  Int64 stride_bytes = 0;  ///< From the first lane to the second.
  Int64 offset_bytes = 0;  ///< Of the first lane, past a multiple of 32 B.
  int run = 0;             ///< How many lanes keep to that stride, from the first on.
  int lanes = 0;
  bool operator==(const LanePattern&) const = default;
};

/// Sums over requests. A request is one warp-wide access with at least one active lane.
struct Counts {
  Int64 requests = 0;
  Int64 cost = 0;         ///< Sectors in global memory, wavefronts in shared memory.
  Int64 ideal = 0;        ///< The cost if each request's bytes lay as well as they could.
  Int64 bytes = 0;        ///< Distinct within each request.
  Int64 cache_lines = 0;  ///< In global memory.

  /// Whether it costs over a tenth more than the ideal.
  [[nodiscard]] bool is_wasteful() const { return cost - ideal > ideal / 10; }

  Counts& operator+=(const Counts& more) {
    return *this = {requests + more.requests, cost + more.cost, ideal + more.ideal, bytes + more.bytes,
                    cache_lines + more.cache_lines};
  }
  bool operator==(const Counts&) const = default;
};

struct Traffic {
  Counts load;
  Counts store;
  Counts atomic;

  [[nodiscard]] Counts& operator[](AccessKind kind) {
    return kind == AccessKind::load ? load : kind == AccessKind::store ? store : atomic;
  }
  [[nodiscard]] const Counts& operator[](AccessKind kind) const {
    return kind == AccessKind::load ? load : kind == AccessKind::store ? store : atomic;
  }
  [[nodiscard]] Counts total() const { return (Counts(load) += store) += atomic; }
  bool operator==(const Traffic&) const = default;
};

}  // namespace bufscope

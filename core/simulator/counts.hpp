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

/// What a thread was seen doing. A read or a write is noted where it may be a stray one.
enum class FaultKind { read, write, undefined_read, misaligned, race, barrier_divergence, crash, timeout };

/// Sums over requests. A request is one warp-wide access with at least one active lane.
struct Counts {
  Int64 requests = 0;
  Int64 cost = 0;         ///< Sectors in global memory, wavefronts in shared memory.
  Int64 ideal = 0;        ///< The cost if each request's bytes lay as well as they could.
  Int64 bytes = 0;        ///< Distinct within each request.
  Int64 cache_lines = 0;  ///< In global memory.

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

// Questions about a simulated launch's accesses, answered by replay. All throw Cancelled when stopped.
#pragma once

#include "core/trace/replay.hpp"

namespace bufscope {

/// One thread's access to a cell.
struct Touch {
  AccessKind kind = AccessKind::load;
  ThreadId by;
  SourceLine at;
  std::string value;  ///< What it read or left in the cell: numbers, or bytes where it covers no whole scalar.
};

struct CellHistory {
  std::vector<Touch> touches;  ///< In the order of the launch; only the first few of each kind.
  Int64 total = 0;
};

[[nodiscard]] CellHistory history_of(const sim::Replay& replay, ObjectId allocation, Index<2> cell,
                                     const std::stop_token& stop = {});

/// Adds the request's lanes that touch the element of `size` bytes at `address`.
void add_touches(const sim::Replay& replay, const sim::Request& request, sim::Lanes lanes, sim::Address address,
                 Int64 size, Scalar scalar, CellHistory& history);

/// One request to global or shared memory, or one product of the tensor cores, which has no lanes.
struct WarpRequest {
  AccessKind kind = AccessKind::load;
  bool shared = false;
  int size = 0;
  SourceLine at;
  sim::Lanes lanes = 0;
  sim::Addresses addresses{};
  bool is_texel = false;
  std::optional<sim::MatrixOperation> matrix;  ///< Whose fragment it moves, or the product.

  [[nodiscard]] bool is_product() const { return lanes == 0; }

  [[nodiscard]] Counts counts() const {
    return shared ? sim::wavefronts(addresses, lanes, size) : sim::SpanAccesses(addresses, lanes, size).sectors();
  }
};

struct WarpTrace {
  std::vector<WarpRequest> requests;  ///< The first max_traced_requests.
  Int64 total = 0;
};

inline constexpr Int64 max_traced_requests = 50'000;

[[nodiscard]] WarpTrace trace_warp(const sim::Replay& replay, Int64 block, int warp, const std::stop_token& stop = {});

/// Bytes of an allocation that a thread touched.
struct Footstep {
  Int64 offset = 0;
  int size = 0;
  bool written = false;
  auto operator<=>(const Footstep&) const = default;  // NOLINT(modernize-use-nullptr): it misreads the implied 0
};

/// Each once.
[[nodiscard]] std::vector<Footstep> footprint_of(const WarpTrace& warp, int lane, const TracedBuffer& buffer);

}  // namespace bufscope

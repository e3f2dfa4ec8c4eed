// What a recording keeps of a launch on the simulator.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/recording/device_info.hpp"
#include "core/recording/ids.hpp"
#include "core/support/error.hpp"

namespace bufscope {

inline constexpr int warp_lanes = 32;
inline constexpr int shared_banks = 32;
inline constexpr Int64 bank_bytes = 4;
inline constexpr Int64 cache_line_bytes = 128;
inline constexpr Int64 max_simulated_blocks = Int64{1} << 50;

struct LaunchShape {
  Dim3 grid{1, 1, 1};  ///< In blocks.
  Dim3 block{1, 1, 1};
  Int64 shared_bytes = 0;  ///< CUDA's dynamic shared memory. The rest is for OpenCL.
  Dim3 offset{};
  int dimensions = 3;
  bool driver_chooses_block = false;  ///< Then `block` is all ones.
};

[[nodiscard]] constexpr Int64 volume(const Dim3& size) { return size[0] * size[1] * size[2]; }
/// Whether every side is at least 1, and their product at most `most`.
[[nodiscard]] constexpr bool volume_within(const Dim3& size, Int64 most) {
  return size[0] >= 1 && size[1] >= 1 && size[2] >= 1 && size[0] <= most / size[2] / size[1];
}
/// Blocks and threads are numbered with x fastest.
[[nodiscard]] constexpr Dim3 unflatten(Int64 number, const Dim3& size) {
  return {number % size[0], number / size[0] % size[1], number / size[0] / size[1]};
}
[[nodiscard]] constexpr Int64 flatten(const Dim3& at, const Dim3& size) {
  return (at[2] * size[1] + at[1]) * size[0] + at[0];
}

struct ThreadId {
  Int64 block = 0;
  int thread = 0;  ///< Within the block.
  bool operator==(const ThreadId&) const = default;
};

struct SourceLine {
  std::string file;  ///< Without its folder.
  int line = 0;      ///< From 1; 0 when it is not known.
  bool operator==(const SourceLine&) const = default;
};

enum class AccessKind { load, store, atomic };
inline constexpr std::array all_access_kinds{AccessKind::load, AccessKind::store, AccessKind::atomic};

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

struct LineTraffic {
  SourceLine at;
  Int64 instructions = 0;  ///< PTX instructions of this line that warps executed.
  Int64 lanes = 0;         ///< Their active lanes, summed.
  Traffic global;
  Traffic shared;
  bool operator==(const LineTraffic&) const = default;
};

/// A conditional branch that some thread reached. A thread is on when it takes the side that does the work.
struct Branch {
  int id = 0;  ///< Its basic block in the decoded kernel.
  SourceLine at;
  SourceLine on;  ///< Where each side goes on.
  SourceLine off;
  Int64 visits = 0;  ///< By warps.
  Int64 divergent = 0;
  Int64 lanes = 0;
  Int64 lanes_on = 0;
  bool operator==(const Branch&) const = default;
};

/// Memory that a launch touched.
struct TracedBuffer {
  ObjectId allocation{};  ///< None for a built-in kernel's bitmap.
  std::uint64_t address = 0;
  Traffic global;
  ContentsId reach{};  ///< For each group of blocks, the first offset that it touched and one past the last.
};

/// What the simulator counted in a launch, and what it needs to run any block of it again.
struct Trace {
  StepNumber step = 0;
  Traffic global;  ///< Without a built-in kernel's reads of its bitmap.
  Traffic shared;
  std::vector<TracedBuffer> buffers;
  std::vector<LineTraffic> lines;
  std::vector<Branch> branches;
  std::string printed;

  ContentsId ptx{};
  std::string ptx_name;
  std::string entry;
  LaunchShape shape;
  ContentsId parameters{};
  std::vector<Int64> local_bytes;  ///< OpenCL's local arguments.
  Int64 blocks_per_group = 1;
  bool independent = true;  ///< No block touched what another wrote, so each can run again alone.
};

}  // namespace bufscope

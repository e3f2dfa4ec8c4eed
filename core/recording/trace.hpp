// What a recording keeps of a launch on the simulator.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/geometry/texture.hpp"
#include "core/recording/ids.hpp"
#include "core/simulator/addresses.hpp"
#include "core/simulator/counts.hpp"
#include "core/support/error.hpp"

namespace bufscope {

struct LineTraffic {
  SourceLine at;
  Int64 instructions = 0;  ///< PTX instructions of this line that warps executed.
  Int64 lanes = 0;         ///< Their active lanes, summed.
  Traffic global;
  Traffic shared;
  Traffic texture;
  bool operator==(const LineTraffic&) const = default;
};

/// A conditional branch or a guarded access that some thread reached. A thread is on when it takes the side that does
/// the work.
struct Branch {
  int id = 0;  ///< Its basic block in the decoded kernel.
  SourceLine at;
  SourceLine on;  ///< Where each side goes on.
  SourceLine off;
  Int64 visits = 0;  ///< By warps.
  Int64 divergent = 0;
  Int64 lanes = 0;
  Int64 lanes_on = 0;
  std::optional<AccessKind> guards;  ///< If it is no branch, but the predicate of such an access.
  bool operator==(const Branch&) const = default;
};

/// The instruction that wastes the most sectors or wavefronts, and how its lanes lie.
struct WorstRequest {
  SourceLine at;
  LanePattern pattern;
};

/// Memory that a launch touched.
struct TracedBuffer {
  ObjectId allocation{};  ///< None for a built-in kernel's bitmap.
  std::uint64_t address = 0;
  std::uint64_t host_address = 0;  ///< Of pinned and managed memory, which kernels reach there too.
  Int64 row_step_bytes = 0;        ///< From a thread's access to that of the thread below it; 0 if none was seen.
  Traffic global;
  ContentsId reach{};  ///< For each group of blocks, the first offset that it touched and one past the last.
  WorstRequest worst_load;
  WorstRequest worst_store;
  Traffic texture;
  ContentsId heap{};  ///< For the device's heap, its blocks before the launch.
  std::vector<SourceLine> reading_lines;
  std::vector<SourceLine> writing_lines;
};

/// What the simulator counted in a launch, and what it needs to run any block of it again.
struct Trace {
  StepNumber step = 0;
  Traffic global;  ///< Without a built-in kernel's reads of its bitmap.
  Traffic shared;
  Traffic texture;  ///< Through textures, surfaces and images: one request for each texel that a fetch takes.
  WorstRequest worst_shared;
  std::vector<TracedBuffer> buffers;
  std::vector<LineTraffic> lines;
  std::vector<Branch> branches;
  std::string printed;
  std::vector<Texture> textures;  ///< Those that it used.

  ContentsId ptx{};  ///< None if the launch's inputs were not kept.
  std::string ptx_name;
  std::string entry;
  LaunchShape shape;
  ContentsId parameters{};
  std::vector<Int64> local_bytes;                  ///< OpenCL's local arguments.
  std::map<std::string, std::uint64_t> variables;  ///< The addresses of the module's variables, by symbol.
  Int64 blocks_per_group = 1;
  bool independent = true;  ///< No block touched what another wrote, so each can run again alone.

  /// Null if the launch touched none of its texels.
  [[nodiscard]] const TracedBuffer* buffer_under(const Texture& used) const {
    const auto found =
        std::ranges::find(buffers, sim::base_of_region(sim::region_of(used.address)), &TracedBuffer::address);
    return found == buffers.end() ? nullptr : &*found;
  }
};

}  // namespace bufscope

// Runs a decoded kernel on the host, a warp at a time, and says what it did.
#pragma once

#include <functional>
#include <stop_token>
#include <unordered_map>

#include "core/geometry/byte_mask.hpp"
#include "core/recording/finding.hpp"
#include "core/simulator/requests.hpp"

namespace bufscope::sim {

/// One launch, apart from its buffers.
struct Job {
  std::shared_ptr<const Executable> kernel;
  LaunchShape shape;
  Bytes parameters;
  std::vector<Int64> local_bytes;  ///< OpenCL's local arguments, which follow the kernel's own shared variables.

  /// All of a block's shared memory, by slot. Throws InputError if it passes the limit.
  [[nodiscard]] std::vector<SharedVariable> shared_layout() const;
};

/// Host memory that the kernel sees at `address`. It can reach no other.
struct Buffer {
  Address address = 0;  ///< Of the allocation: the base of a buffer's region.
  ByteSpan bytes;       ///< The whole footprint, whose front guard is a multiple of 64 B.
  Footprint footprint;

  // The rest is for a checked run. The masks cover the footprint.
  ByteMask elements;
  ByteMask given;      ///< What the kernel may write.
  ByteMask undefined;  ///< Elements that it may not read before it writes them.
  bool counted_apart = false;
  std::function<void()> keep;    ///< Called before the first write, on one thread at a time.
  std::function<void()> reload;  ///< Brings back what `bytes` held then.
};

/// Each lane's bytes on the host. A lane whose address is nowhere has zeros of its own.
using Targets = std::array<std::byte*, warp_lanes>;

struct Request {
  const Site& site;
  Int64 block;
  int warp;
  Lanes lanes;
  const Addresses& addresses;
  const Targets& targets;  ///< They hold the values as they are after the request.
};

/// Either may be empty.
struct Observer {
  std::function<void(const Request&)> request;
  std::function<void(int id, Int64 block, int warp, Lanes lanes, Lanes on)> branch;
};

/// From the first block's number up to one past the last.
using BlockRange = std::pair<Int64, Int64>;

struct Settings {
  /// Without checks nothing is counted, and the blocks run in order on the calling thread.
  bool checked = true;
  int workers = 0;  ///< 0 for one on each core.
  std::stop_token stop;
  Int64 max_steps = 0;  ///< The launch is cancelled after about so many basic blocks; 0 for no limit.
  Observer observer;    ///< For a run without checks, and so is the next.
  std::optional<std::vector<BlockRange>> only;  ///< The blocks to run.
};

/// A thread at an instruction.
struct Witness {
  Int64 block = 0;
  int thread = 0;
  int line = 0;  ///< In Executable::lines.
  Address address = 0;
  int other_thread = -1;  ///< In a race, where it is known to be in the same block.
  bool across_blocks = false;
};

/// Everything of one kind in one buffer, or in no buffer.
struct Fault {
  FindingKind kind = FindingKind::crash;
  int buffer = -1;
  Witness first;  ///< Of the lowest byte, in the lowest block, and there the earliest.
  ByteMask bytes;
  std::unordered_map<Address, std::uint64_t> far_bytes;  ///< Those outside the footprint, by span.
  bool far_bytes_cut_short = false;
  std::string text;  ///< What happened, if no memory is concerned; or else which memory it is, if no buffer's.

  [[nodiscard]] Int64 count() const;
};

struct SiteCounts {
  Counts global;
  Counts shared;
  std::map<int, Counts> by_buffer;
};

struct BlockCounts {
  Int64 visits = 0;
  Int64 lanes = 0;
  Int64 divergent = 0;
  Int64 lanes_taken = 0;
};

/// Offsets in an allocation.
struct Reach {
  Int64 begin = 0;
  Int64 end = 0;
};

struct Outcome {
  std::vector<Fault> faults;  ///< After a crash, the blocks that follow have not run.
  std::string printed;
  std::vector<SiteCounts> sites;
  std::vector<BlockCounts> blocks;
  std::vector<ByteMask> written;            ///< For each buffer.
  std::vector<std::vector<Reach>> reaches;  ///< For each buffer that was touched, by group of blocks.
  Int64 blocks_per_group = 1;
  bool independent = true;

  [[nodiscard]] const Fault* crash() const;
};

/// The outcome and the buffers are those of running the blocks in order, on any number of cores.
/// Throws Cancelled, or InputError for a launch that passes a limit.
[[nodiscard]] Outcome simulate(const Job& job, const std::vector<Buffer>& buffers, const Settings& settings = {});

}  // namespace bufscope::sim

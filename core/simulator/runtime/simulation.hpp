// Runs a decoded kernel on the host, a warp at a time, and says what it did.
#pragma once

#include <functional>
#include <stop_token>
#include <unordered_map>

#include "core/simulator/requests.hpp"
#include "core/simulator/runtime/address_space.hpp"

namespace bufscope::sim {

/// One launch, apart from the memory that it runs in.
struct Job {
  std::shared_ptr<const Executable> kernel;
  LaunchShape shape;
  Bytes parameters;
  std::vector<Int64> local_bytes;  ///< OpenCL's local arguments, which follow the kernel's own shared variables.

  /// All of a block's shared memory, by slot. Throws InputError if it passes the limit.
  [[nodiscard]] std::vector<SharedVariable> shared_layout() const;
};

/// How a launch is meant to use an allocation. What is found does not depend on it, but for `outputs`. It only says
/// for which bytes a thread and a line are worth keeping.
struct Expectation {
  StridedRuns elements;
  std::vector<StridedRuns> views;    ///< If there are any, it is to write only in those.
  std::vector<StridedRuns> outputs;  ///< Their old contents count as undefined in this launch.
  bool counted_apart = false;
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
  /// Without checks nothing is counted, no byte becomes defined, and the blocks run in order on the calling thread.
  bool checked = true;
  /// Asked for each allocation that is touched, on one thread at a time. Without it, all of their bytes are elements.
  std::function<Expectation(const Allocation&)> expect;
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

/// Everything of one kind in one part of an allocation, or in no allocation.
struct Fault {
  FaultKind kind = FaultKind::crash;
  Address allocation = 0;  ///< 0 for none.
  Witness first;           ///< Of the lowest byte, in the lowest block, and there the earliest.
  Int64 far_bytes = 0;     ///< Those that lie in no footprint, and so in no mask.
  bool far_bytes_cut_short = false;
  std::string text;  ///< Which memory the first byte is in; or what happened, if no memory is concerned.
};

struct SiteCounts {
  Counts global;
  Counts shared;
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

/// What a launch did to one allocation. The masks cover its footprint.
struct Touched {
  Allocation* allocation = nullptr;
  ByteMask read;
  ByteMask written;
  ByteMask undefined;  ///< Read before anything had written them.
  ByteMask raced;
  ByteMask misaligned;
  std::vector<Reach> reaches;  ///< By group of blocks.
  std::map<int, Counts> by_site;
};

struct Outcome {
  std::vector<Fault> faults;  ///< After a crash, the blocks that follow have not run.
  std::string printed;
  std::vector<SiteCounts> sites;
  std::vector<BlockCounts> blocks;
  std::vector<Touched> touched;  ///< In the order of their addresses.
  Int64 blocks_per_group = 1;
  bool independent = true;

  [[nodiscard]] const Fault* crash() const;
};

/// The outcome and the memory are those of running the blocks in order, on any number of cores. It costs what the
/// kernel touches, whatever else `memory` holds. Throws Cancelled, or InputError for a launch that passes a limit.
[[nodiscard]] Outcome simulate(const Job& job, const AddressSpace& memory, const Settings& settings = {});

}  // namespace bufscope::sim

// Runs a decoded kernel on the host, a warp at a time, and says what it did.
#pragma once

#include <chrono>
#include <functional>
#include <set>
#include <stop_token>
#include <unordered_map>

#include "core/simulator/requests.hpp"
#include "core/simulator/runtime/address_space.hpp"

namespace bufscope::sim {

class UndoLog;

/// By their handles.
using Textures = std::map<std::uint32_t, Texture>;

/// One launch, apart from the memory that it runs in.
struct Job {
  std::shared_ptr<const Executable> kernel;
  LaunchShape shape;
  Bytes parameters;
  std::vector<Int64> local_bytes;  ///< OpenCL's local arguments, which follow the kernel's own shared variables.
  std::shared_ptr<const Textures> textures;  ///< Null for none.

  /// Adds one of `local_bytes`, and returns its address.
  Address add_local(Int64 size_bytes) {
    local_bytes.push_back(size_bytes);
    const std::vector<SharedVariable> layout = shared_layout();
    return shared_address(std::ssize(layout) - 1, layout.back().offset);
  }
  /// All of a block's shared memory, by slot. Throws InputError if it passes the limit.
  [[nodiscard]] std::vector<SharedVariable> shared_layout() const;
};

/// How a launch is meant to use an allocation. `elements` and `views` only say for which bytes a thread and a
/// line are worth keeping, and which values are worth following.
struct Expectation {
  StridedRuns elements;
  std::vector<StridedRuns> views;    ///< If there are any, it is to write only in those.
  std::vector<StridedRuns> outputs;  ///< Their old contents count as undefined in this launch.
  bool counted_apart = false;
  /// Takes an offset in the allocation. It is empty if the elements' type is not known.
  std::function<bool(Int64)> is_struct_padding;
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

/// A warp at a guarded access.
struct GuardedRequest {
  int id;  ///< As a branch has.
  const Guard& guard;
  Lanes lanes;
  Lanes on;
  const Addresses& addresses;  ///< Also those that the lanes which are off would have touched.
};

/// Any may be empty.
struct Observer {
  std::function<void(const Request&)> request;
  std::function<void(int id, Int64 block, int warp, Lanes lanes, Lanes on)> branch;  ///< Also for each guard.
  std::function<void(const GuardedRequest&)> guard;
  std::function<void(const MatrixOperation&, Int64 block, int warp, int line)> product;
  std::function<void(Int64 block, int line)> barrier;  ///< When threads go on after one.
};

/// From the first block's number up to one past the last.
using BlockRange = std::pair<Int64, Int64>;

struct Settings {
  /// Without checks nothing is counted, no byte becomes defined, and the blocks run in order on the calling thread.
  bool checked = true;
  /// Asked for each allocation that is touched, on one thread at a time. Without it, all of their bytes are elements.
  std::function<Expectation(const Allocation&)> expect;
  int workers = 0;         ///< 0 for one on each core.
  bool fast_paths = true;  ///< They change nothing but the time.
  std::stop_token stop;
  std::optional<std::chrono::steady_clock::time_point> deadline;  ///< The launch is cancelled then.
  bool keeps_inputs = false;                                      ///< See Outcome::inputs.
  Int64 max_steps = 0;  ///< The launch is cancelled after about so many basic blocks; 0 for no limit.
  Observer observer;    ///< For a run without checks, and so is the next.
  std::optional<std::vector<BlockRange>> only;  ///< The blocks to run.
};

/// Where a value came to matter.
struct Use {
  ValueUse how = ValueUse::branch;
  int line = 0;
};

/// The earlier access of a race.
struct Rival {
  Int64 block = 0;
  int thread = 0;
  int line = 0;
  AccessKind access = AccessKind::load;
  RaceKind kind = RaceKind::conflict;
};

/// A thread at an instruction.
struct Witness {
  Int64 block = 0;
  int thread = 0;
  int line = 0;  ///< In Executable::lines.
  Address address = 0;
  AccessKind access = AccessKind::load;
  std::optional<Rival> rival;
  std::optional<Use> use;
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

/// One instruction's requests to one memory.
struct SiteTraffic {
  Counts counts;
  LanePattern wasteful;  ///< Of the first request that cost at least twice the ideal, if `block` is one.
  Int64 block = max_simulated_blocks;

  void add_request(const Counts& request, Int64 in_block, const Addresses& addresses, Lanes lanes, int size) {
    counts += request;
    if (request.cost < 2 * request.ideal || in_block >= block) return;
    block = in_block;
    wasteful = pattern_of(addresses, lanes, size);
  }
  SiteTraffic& operator+=(const SiteTraffic& more) {
    counts += more.counts;
    if (more.block < block) std::tie(wasteful, block) = std::tie(more.wasteful, more.block);
    return *this;
  }
};

struct SiteCounts {
  Counts global;
  SiteTraffic shared;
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

  void include(const Reach& more) {
    *this = begin == end ? more : Reach{std::min(begin, more.begin), std::max(end, more.end)};
  }
};

/// What a launch did to one allocation. The masks cover its footprint.
struct Touched {
  Allocation* allocation = nullptr;
  ByteMask read;
  ByteMask written;
  ByteMask undefined;  ///< Read before anything had written them, for a value that mattered.
  ByteMask dropped;    ///< Row padding that was read, for values that never mattered.
  ByteMask raced;
  ByteMask raced_harmlessly;
  ByteMask misaligned;
  ByteMask only_atomic;        ///< Those of `written` that only atomics wrote.
  ByteMask newly_defined;      ///< With Settings::keeps_inputs.
  Int64 row_step_bytes = 0;    ///< From a thread's access to that of the thread below it; 0 if no such step was seen.
  bool has_atomics = false;    ///< They read too, but are not in `read`.
  std::vector<Reach> reaches;  ///< By group of blocks.
  std::map<int, SiteTraffic> by_site;
  Bytes heap_before;  ///< Heap::saved(), if it is a heap.
};

/// What a thread has asked the device's runtime for. It is left to the caller, for after the launch.
struct NestedWork {
  enum class Kind { launch, copy, fill };
  Kind kind = Kind::launch;
  Witness by;
  bool is_tail = false;  ///< It comes after all other work that the launch has asked for.
  Address target = 0;    ///< The kernel, or the destination.
  LaunchShape shape;     ///< This and the next are of a launch. There may be more bytes than the kernel takes.
  Bytes parameters;
  std::uint64_t source = 0;  ///< A copy's address, or a fill's byte.
  std::uint64_t size_bytes = 0;
};

struct Outcome {
  std::vector<Fault> faults;  ///< After a crash, the blocks that follow have not run.
  std::string printed;
  std::vector<SiteCounts> sites;
  std::vector<BlockCounts> blocks;   ///< Those of the guards follow.
  std::set<std::uint32_t> textures;  ///< The handles that it used.
  std::vector<NestedWork> nested;    ///< In an order that they may run in.
  std::vector<Touched> touched;      ///< In the order of their addresses.
  Int64 blocks_per_group = 1;
  bool independent = true;          ///< No block touched what another wrote.
  bool ran_in_order = false;        ///< And so on one core.
  std::shared_ptr<UndoLog> inputs;  ///< With Settings::keeps_inputs: what the launch overwrote.

  [[nodiscard]] const Fault* crash() const;
};

/// The outcome and the memory are those of running the blocks in order, on any number of cores. It costs what the
/// kernel touches, whatever else `memory` holds. Throws Cancelled, or InputError for a launch that passes a limit.
[[nodiscard]] Outcome simulate(const Job& job, const AddressSpace& memory, const Settings& settings = {});

}  // namespace bufscope::sim

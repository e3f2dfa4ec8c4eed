// What the workers of one launch share.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <set>

#include "core/simulator/machine/deferred_atomics.hpp"
#include "core/simulator/machine/marks.hpp"
#include "core/simulator/machine/row_steps.hpp"
#include "core/simulator/machine/undo_log.hpp"
#include "core/simulator/runtime/simulation.hpp"

namespace bufscope::sim {

class RaceDetector;

/// Bytes of any memory, by the first address of their span.
using SpanMasks = std::unordered_map<Address, std::uint64_t>;

/// Thrown when an assumption of the attempt proves wrong.
struct StartOver {
  bool in_order = true;
  Address written = 0;  ///< The allocation that was taken to be read-only.
};

struct Assumptions {
  bool independent = true;    ///< So blocks may run at once.
  std::set<Address> tracked;  ///< Allocations that are not taken to be read-only.
  bool tracks_all = false;
};

/// An allocation that one attempt has touched.
struct AllocationState {
  /// The first access decides. Reads of an allocation that nothing writes cannot race, and need no bookkeeping.
  enum class Use { untouched, read_only, tracked };

  AllocationState(Allocation& of, Expectation how);

  /// Of the span at that position, as the launch found it.
  [[nodiscard]] std::uint64_t undefined_before(Int64 position) const {
    return ~allocation.defined.word(position / span_bytes) | bits_in_any(expected.outputs, position);
  }

  /// Most reads find their bits set already, and then leave the word shared among the cores' caches.
  void mark_read(Int64 position, std::uint64_t bytes) const {
    const std::atomic_ref word(read_words[position / span_bytes]);
    if ((word.load(std::memory_order_relaxed) & bytes) == bytes) return;
    if (bytes == ~std::uint64_t{0}) return word.store(bytes, std::memory_order_relaxed);
    word.fetch_or(bytes, std::memory_order_relaxed);
  }

  Allocation& allocation;
  const Expectation expected;
  const Address first;  ///< Of the footprint.
  const Int64 spans;
  std::atomic<Use> use = Use::untouched;
  bool is_reached = false;
  Marks marks;    ///< Open once it is tracked.
  ByteMask used;  ///< Row padding whose values mattered.
  RowSteps row_steps;
  Touched result;
  std::uint64_t* const read_words;  ///< Those of `result.read`, which all workers set at once.
  const ZeroedArray<bool> chunk_is_dirty;
  std::optional<Heap> heap;        ///< The allocation's, as this attempt has left it.
  std::vector<Heap::Block> freed;  ///< By this attempt.
};

/// The word at `grid_barrier_address`.
struct GridBarrier {
  std::uint32_t counted = 0;  ///< What atomics find there.
  std::uint32_t shown = 0;    ///< What loads find: the same, as of the last barrier that was passed.
  std::map<Int64, Witness> arrivals;
};

/// A witness is kept for the lowest byte of each.
enum class Zone { elements, beside_views, padding, outside };

/// What all blocks of one attempt share.
class Grid {
 public:
  Grid(const Job& launch, const AddressSpace& memory, const Settings& how, const Assumptions& assumptions,
       int worker_count, Int64 group_size);

  /// Of the allocation near the address, which is touched from now on; null if there is none.
  [[nodiscard]] AllocationState* touch(Address address);
  /// The same for one that has been touched. The caller holds the mutex.
  [[nodiscard]] AllocationState* touched(Address address) const;
  [[nodiscard]] const AddressSpace& memory() const { return memory_; }
  /// For the first access to an allocation. Returns how it is used, which another worker may have decided.
  AllocationState::Use decide_use(AllocationState& state, bool writes);
  void before_writing(AllocationState& state, Int64 position) {
    const Int64 chunk = position / chunk_bytes;
    if (!std::atomic_ref(state.chunk_is_dirty[chunk]).load(std::memory_order_acquire)) make_dirty(state, chunk);
  }

  /// `bytes` of the span that holds the witness's address, which is the lowest of them.
  void report(FaultKind kind, AllocationState* state, Zone zone, std::uint64_t bytes, const Witness& witness);
  /// The same for up to 8 bytes, or for none, of which bit 0 stands for `address`.
  void report_from(Address address, std::uint64_t bytes, FaultKind kind, AllocationState* state, Zone zone,
                   Witness witness);
  void report(FaultKind kind, const Witness& witness, std::string text);
  /// For bytes that might have a race.
  void contest(Int64 block, Address span, std::uint64_t bytes);
  void print(Int64 block, const std::string& text);
  /// Throws Crash past a limit.
  void ask_for(NestedWork work);
  /// Throws StartOver, unless blocks already run in order.
  void require_order() const {
    if (independent) throw StartOver();
  }
  /// The first failure is kept, and the other workers stop.
  void give_up(std::exception_ptr why);
  /// Throws if the attempt should end.
  void check(Int64 steps);

  /// How many spans one block may keep track of while blocks run at once.
  [[nodiscard]] Int64 max_spans_a_block() const;
  /// Also makes the written bytes defined.
  [[nodiscard]] Outcome outcome() &&;

  const Job& job;
  const Executable& kernel;
  const Settings& settings;
  const std::vector<SharedVariable> shared;
  const bool independent;
  const bool is_fast;
  const int workers;
  const Int64 blocks_per_group;
  std::deque<AllocationState> states;
  UndoLog undo_log;
  Turns turns;
  SpanMasks contested;
  std::set<Int64> contesting_blocks;
  GridBarrier barrier;  ///< This and the next are for a cooperative launch.
  std::vector<std::pair<AllocationState*, Int64>> marked_since_barrier;  ///< Spans by their numbers.
  RaceDetector* detector = nullptr;                                      ///< While those blocks run again.
  bool crashed = false;                                                  ///< Only ever set while blocks run in order.
  std::exception_ptr failure;

  std::mutex mutex;  ///< For the states, the undo log and `result`.
  Outcome result;

 private:
  struct OpenFault : Fault {
    SpanMasks far_spans;
  };

  void make_dirty(AllocationState& state, Int64 chunk);
  [[nodiscard]] OpenFault& fault_for(FaultKind kind, const AllocationState* state, Zone zone, const Witness& witness);
  [[nodiscard]] std::string describe(Address address) const;

  const AddressSpace& memory_;
  const Assumptions assumptions_;
  std::unordered_map<Int64, AllocationState*> by_region_;
  std::atomic<Int64> touched_spans_ = 0;
  std::map<std::tuple<Address, FaultKind, Zone>, OpenFault> faults_;
  Int64 far_spans_ = 0;
  std::map<Int64, std::string> printed_;
  Int64 printed_bytes_ = 0;
  std::atomic<bool> given_up_ = false;
  std::atomic<Int64> steps_ = 0;
};

inline constexpr Int64 max_printed_bytes = Int64{1} << 20;

}  // namespace bufscope::sim

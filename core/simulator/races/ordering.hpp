// Which accesses happen before which, under the PTX memory model.
#pragma once

#include <unordered_map>

#include "core/simulator/executable.hpp"
#include "core/simulator/races/vector_clock.hpp"

namespace bufscope::sim {

enum class FenceScope { block, device };

/// Some lanes of a warp at one request.
struct Moment {
  Int64 block = 0;
  Time time = 0;
  Lanes lanes = 0;
  int warp = 0;
};

/// A barrier orders the threads that meet at it. A fence and then a coherent write release what came before the fence,
/// to a thread whose coherent read sees that write. One block runs at a time.
///
/// In two points it allows more than the model, as NVIDIA's own samples rely on both: the reader needs no fence, and
/// after a barrier one thread's write releases what the others have fenced.
class Ordering {
 public:
  /// Barriers up to this one are the block's.
  static constexpr unsigned warp_barrier = 16;

  void start_block(Int64 block);
  /// Keeps what the block knows, until it goes on after others have had a turn.
  void set_aside();
  void take_up(Int64 block);
  /// For each request.
  Time tick() { return ++now_; }

  void pass_whole_block();
  void arrive(unsigned barrier, int warp, Lanes lanes);
  /// The lanes go on, after all that have arrived.
  void pass(unsigned barrier, int warp, Lanes lanes);
  void reset(unsigned barrier) { block_.barriers[barrier] = {}; }

  void fence(int warp, Lanes lanes, FenceScope scope);
  void acquire(int thread, Address address, const Site& site);
  /// For any write. One that is no atomic replaces what the address has released.
  void release(int thread, Address address, const Site& site);
  /// The thread has waited for the value of a word, which has this number. So the coherent writes to it come first.
  void observe(int thread, Int64 word);
  [[nodiscard]] bool has_observed(int thread, Int64 word, Time time) const;

  /// The lanes of `earlier` that do not happen before what the thread does now.
  [[nodiscard]] Lanes unordered(const Moment& earlier, int thread) const;

 private:
  struct Knowledge {
    VectorClock known;
    VectorClock for_block;  ///< What a coherent write would release. It includes the next.
    VectorClock for_device;

    Knowledge& operator|=(const Knowledge& other);
  };

  struct Released {
    Int64 block = 0;
    VectorClock for_block;
    VectorClock for_device;
  };

  struct OfBlock {
    Int64 index = 0;
    Time last_barrier = 0;  ///< Of the whole block.
    Knowledge common;       ///< To all of its threads.
    std::vector<Knowledge> own = std::vector<Knowledge>(max_threads);
    std::array<Lanes, max_threads / warp_lanes> has_own{};
    std::array<Knowledge, warp_barrier + 1> barriers;
    std::unordered_map<Address, Released> in_shared;
  };

  [[nodiscard]] Knowledge& change(int thread);
  [[nodiscard]] VectorClock past_of(int thread) const;
  [[nodiscard]] Time known(int thread, VectorClock::Key key) const;
  [[nodiscard]] std::unordered_map<Address, Released>& released_near(Address address);

  Time now_ = 0;
  OfBlock block_;
  std::unordered_map<Int64, OfBlock> set_aside_;
  std::unordered_map<Address, Released> in_global_;
};

}  // namespace bufscope::sim

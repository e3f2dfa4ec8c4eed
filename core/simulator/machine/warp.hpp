// Running one warp.
#pragma once

#include "core/simulator/runtime/simulation.hpp"
#include "core/simulator/undefined/shadow.hpp"

namespace bufscope::sim {

class Block;

/// Thrown when a thread ends the whole launch.
struct Crash {
  Witness witness;
  std::string text;
};

/// 32 threads: their registers, their stacks, and where each is in the kernel.
///
/// Lanes that run together are a path. A divergent branch splits one, and opens a join at the branch's immediate
/// post-dominator, where the parts wait for each other. A call opens a join at its return.
class Warp {
 public:
  /// Lanes that wait at a barrier.
  struct Waiting {
    Lanes lanes;
    const BasicBlock* at;
    unsigned barrier;
  };

  explicit Warp(Block& block);
  Warp(const Warp&) = delete;
  Warp& operator=(const Warp&) = delete;
  ~Warp() = default;

  void start(int index) {
    if (is_fast_) return reset_fast(index);
    reset(index);
  }
  /// Until every path waits or has had its share of time. Returns false if a path only polled memory.
  bool run() { return is_fast_ ? take_turn_fast() : take_turn(); }

  [[nodiscard]] Block& block() const { return block_; }
  [[nodiscard]] int index() const { return index_; }
  [[nodiscard]] Lanes live() const { return live_; }
  [[nodiscard]] bool can_run() const;

  template <class T>
  [[nodiscard]] T* cells(Slot slot) const {
    return reinterpret_cast<T*>(registers_ + slot);
  }
  [[nodiscard]] Lanes lanes_where(Slot predicate) const;
  [[nodiscard]] Stack& stack(int lane) { return stacks_[lane]; }
  /// Adds unwritten bytes between two gaps, until the function returns, and gives their offset. This and the next throw
  /// Crash.
  Int64 grow_stack(int lane, std::uint64_t size_bytes, Int64 alignment, int line);
  /// `frame` is the register of the running routine's.
  void shrink_stack(int lane, Int64 size_bytes, Slot frame, int line);
  [[nodiscard]] ShadowRegisters& shadows() { return shadows_; }
  /// Of the one that is running.
  [[nodiscard]] int line_of_collective() const { return line_of_collective_; }
  /// The lowest of `lanes`.
  [[nodiscard]] Witness witness(Lanes lanes, int line) const;
  /// A read that another thread may answer. A path that keeps seeing the same there gives way to others.
  void note_poll(const Site& site, std::uint64_t seen);

  /// Where all its live lanes wait, if that is one barrier; or else null.
  [[nodiscard]] const BasicBlock* sole_barrier() const {
    const bool waits = paths_.size() == 1 && paths_[0].state == Path::State::at_barrier && paths_[0].lanes == live_;
    return waits ? &kernel_.blocks[paths_[0].block] : nullptr;
  }
  void pass_sole_barrier() { paths_[0] = {live_, kernel_.blocks[paths_[0].block].next, paths_[0].join}; }
  [[nodiscard]] std::vector<Waiting> at_barriers() const;
  void pass_barrier(unsigned barrier);
  /// Lets the lanes that wait at joins go on alone, as a GPU would once nothing else can. Returns whether any did.
  bool open_joins();
  /// Runs a collective whose members cannot all come, and returns where. Nothing if no lane waits at one.
  std::optional<Witness> force_collective();

 private:
  struct Path {
    enum class State { ready, resting, at_barrier, at_collective };
    Lanes lanes = 0;
    int block = 0;  ///< The next to run, or the one at whose end it waits.
    int join = -1;
    State state = State::ready;
  };

  struct Join {
    int block = 0;
    int parent = -1;
    Lanes expected = 0;
    Lanes arrived = 0;
    // The rest is for a call.
    const Call* call = nullptr;
    const Routine* callee = nullptr;
    Int64 caller_frame = 0;
    Int64 frame = 0;
    int depth = 0;
    Bytes saved;                        ///< The callee's registers, if an outer call of it still needs them.
    std::vector<Shadow> saved_shadows;  ///< Theirs, if the shadows were on.
  };

  /// Keeps each register within whole cache lines.
  struct alignas(64) Line {
    std::array<std::byte, 64> bytes;
  };

  void reset(int index);
  void reset_fast(int index);
  bool take_turn();
  bool take_turn_fast();
  void fill(const Preset& preset);
  void follow(Path path);
  void branch(Path& path, const BasicBlock& from);
  [[nodiscard]] int open_join(Join join);
  void settle(int join);
  void arrive(int join, Lanes lanes);
  /// Takes lanes out of the joins from `join` outwards, up to a call's if `to_call`. Returns where it stopped.
  int withdraw(int join, Lanes lanes, bool to_call);
  [[nodiscard]] Lanes members_of(Lanes lanes) const;
  void run_collective(const BasicBlock& at, Lanes lanes);
  void wait_at_barrier(const Path& path, const BasicBlock& at);
  bool try_collective(std::size_t path, bool by_force);
  void resume(const std::function<bool(const Path&)>& which);

  // In calls.cpp.
  void call(Path path, const BasicBlock& from);
  void enter(const Path& path, const BasicBlock& from, Address target);
  void leave(const Path& path);
  void save_registers(Join& join);
  void restore_registers(const Join& join, Lanes lanes);

  Block& block_;
  const Executable& kernel_;
  const bool is_fast_;
  /// Has room to start on a Line. An aligned allocation for each launch would leave holes that glibc never fills.
  std::vector<std::byte> file_;
  std::byte* registers_;
  std::vector<const Preset*> changing_;  ///< The presets that differ from warp to warp.
  ShadowRegisters shadows_;
  std::array<Stack, warp_lanes> stacks_;
  int line_of_collective_ = 0;
  int index_ = 0;
  Lanes live_ = 0;
  std::vector<Path> paths_;
  std::vector<Join> joins_;
  std::vector<int> free_joins_;
  Int64 saved_bytes_ = 0;
  int steps_left_ = 0;
  std::map<const Site*, std::pair<std::uint64_t, int>> polls_;
  bool spinning_ = false;
  bool spun_ = false;
};

}  // namespace bufscope::sim

// Finds work of two streams, or of a stream and the host, that touches the same bytes in no order.
#pragma once

#include "app/inject/gpu/memories.hpp"

namespace bufscope::gpu {

/// Offsets from the first up to the second, in order and apart.
using Stretches = std::vector<std::pair<Int64, Int64>>;

/// Past this many stretches, the rest of an access is not looked at.
inline constexpr std::size_t max_stretches = 4096;

/// The lowest offset that both have, and how many they share.
[[nodiscard]] std::pair<Int64, Int64> overlap(const Stretches& a, const Stretches& b);

struct Footsteps {
  Stretches read;
  Stretches written;
  Stretches atomic;
  bool operator==(const Footsteps&) const = default;
};

/// The host's accesses are caught by protecting the pages that unfinished work covers whole. So only a program with a
/// race ever meets a protected page.
class Hazards {
 public:
  /// For the stream's latest work, before the call ends.
  void note(Call& call, Memory& memory, const Stream& stream, Footsteps steps);
  /// After a fault. Returns false if no protection of ours has caused it.
  [[nodiscard]] bool note_host(Call& call, Memory& memory, Int64 offset, AccessKind access);

  /// The host goes on only after that work.
  void wait_for(Streams& streams, const sim::VectorClock& work);
  void wait_for_all(Streams& streams) { wait_for(streams, streams.everything); }
  void forget(const Memory& memory);
  void forget_all() { pending_.clear(); }

  /// Before we touch memory ourselves. guard_host() at the end of the call puts the protection back.
  void lift_guards();
  void guard_host(const Streams& streams);

 private:
  struct Pending {
    sim::VectorClock::Key stream;
    sim::Time time;
    Int32 step;
    Footsteps steps;
  };

  static void protect(const Memory& memory, const Stretches& stretches, int allowed);

  std::unordered_map<const Memory*, std::vector<Pending>> pending_;
  std::set<const Memory*> guarded_;
  bool are_lifted_ = true;
};

}  // namespace bufscope::gpu

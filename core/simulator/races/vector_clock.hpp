// For each of many parties, the time up to which its deeds are known.
#pragma once

#include <cstdint>
#include <memory>

namespace bufscope::sim {

/// Counts requests through a launch, from 1.
using Time = std::uint64_t;

/// Copies share their entries, and joining costs only what differs. So a lock can pass through a million threads.
class VectorClock {
 public:
  using Key = std::uint64_t;

  VectorClock() = default;
  /// With one entry. Keys are below 2⁶³.
  VectorClock(Key key, Time time);

  [[nodiscard]] bool empty() const { return root_ == nullptr; }
  /// 0 for a party that it has no entry for.
  [[nodiscard]] Time at(Key key) const;
  /// Keeps the later time of each.
  VectorClock& operator|=(const VectorClock& other);

 private:
  struct Node;
  std::shared_ptr<const Node> root_;
};

}  // namespace bufscope::sim

// The reads that undefined values came from. A read is reported when a value from it comes to matter.
#pragma once

#include "core/simulator/machine/grid.hpp"
#include "core/simulator/undefined/shadow.hpp"

namespace bufscope::sim {

/// One lane's read of one element. The masks have a bit for each of its bytes.
struct DoubtfulRead {
  Witness witness;
  AllocationState* allocation = nullptr;
  std::uint8_t undefined = 0;
  std::uint8_t padding = 0;
};

/// One block's.
class Origins {
 public:
  explicit Origins(Grid& grid) : grid_(grid) {}

  void clear();
  [[nodiscard]] Origin read(const DoubtfulRead& read);
  /// For a shuffle from `lane`, which takes no part in it.
  [[nodiscard]] Origin absent_lane(const Witness& witness, int lane);
  /// For a value that is computed from both.
  [[nodiscard]] Origin join(Origin a, Origin b);
  /// Reports each read that it stands for, unless an earlier use has.
  void report(Origin origin, Use use);

 private:
  /// What a Witness has of a read, in fewer bytes.
  struct Read {
    Address address;
    AllocationState* allocation;
    int line;
    std::int16_t thread;
    std::uint8_t undefined;
    std::uint8_t padding;
    std::int8_t absent_lane;  ///< -1 for a read of memory.
  };

  struct Node {
    Origin first = 0;  ///< 0 for a read, whose number is then in `second`.
    Origin second = 0;
    bool is_reported = false;
  };

  [[nodiscard]] Origin add(const Read& read);
  void report_read(const Read& read, Use use);

  Grid& grid_;
  Int64 block_ = 0;
  std::vector<Read> reads_;
  std::vector<Node> nodes_{1};
  /// Past the limit on nodes, one read stands for all of the same line, allocation and sort.
  std::map<std::tuple<int, const AllocationState*, bool, bool>, Origin> stand_ins_;
};

}  // namespace bufscope::sim

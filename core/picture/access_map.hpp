// A simulated launch's reads and writes as a picture.
#pragma once

#include <stop_token>

#include "core/geometry/byte_mask.hpp"
#include "core/picture/cells.hpp"
#include "core/recording/recording.hpp"

namespace bufscope {

namespace sim {
class Replay;
}

enum class AccessView { none, reads, writes, never_written, written_twice, block, warp, efficiency, guarded };

/// In place of a guard's id: all of the launch's.
inline constexpr int any_guard = -1;

/// What a simulated launch did to each cell of one allocation, from a replay of the blocks that touched it.
class AccessMap {
 public:
  /// `step` has a trace. Throws Cancelled.
  AccessMap(const SharedRecording& recording, StepNumber step, ObjectId allocation, AccessView view, int guard,
            const std::stop_token& stop);

  /// Replaces the values of a row's cells, from `first` on. Counts are for each byte, efficiency is in percent, and
  /// blocks and warps get a value in [0, 1) that differs between neighbours.
  void paint(Index<2> first, std::span<Cell> cells) const;
  /// The cell's figure in words; empty where that would say nothing.
  [[nodiscard]] std::string describe(Index<2> cell) const;

 private:
  /// From all blocks, since a lane that is off may point anywhere.
  void note_guards(const sim::Replay& replay, const TracedBuffer& buffer, int guard, const std::stop_token& stop);
  template <class Visit>
  void for_each_cell(Int64 offset, Int64 size, Visit visit);
  [[nodiscard]] std::size_t index_of(Index<2> cell) const {
    return (cell[0] - bounds_.top()) * bounds_.extent[1] + cell[1];
  }
  /// Nothing for a cell that was not touched or is not marked.
  [[nodiscard]] std::optional<float> value_at(Index<2> cell) const;

  AccessView view_;
  Layout layout_;
  Footprint footprint_;
  Region bounds_;
  std::vector<std::uint32_t> cells_;
  ByteMask written_;
  ByteMask twice_;
};

}  // namespace bufscope

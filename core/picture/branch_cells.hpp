// A simulated branch as a picture.
#pragma once

#include <bufscope/predicate_bitmap.hpp>

#include "core/picture/cells.hpp"
#include "core/trace/accesses.hpp"

namespace bufscope {

/// One branch or guard over a launch's threads, as cells of 1 for on and 0 for off. A thread that never reached it has
/// no value, and one that came more than once is on if it ever was. The layers of a 3D launch lie below each other.
class BranchCells : public CellSource {
 public:
  /// Replays the whole launch. Throws Cancelled, or InputError for a grid that is too large to picture.
  BranchCells(const sim::Replay& replay, int branch, const std::stop_token& stop = {});

  [[nodiscard]] Region bounds() const override { return {{}, on_.extent()}; }
  [[nodiscard]] RowReader row_reader() const override;

  [[nodiscard]] Int64 count_reached() const { return reached_.count(); }
  [[nodiscard]] Int64 count_on() const { return on_.count(); }
  /// For a guard: the buffer that its lanes point into, if the launch touched that.
  [[nodiscard]] ObjectId guarded_buffer() const { return guarded_buffer_; }
  [[nodiscard]] Index<2> cell_of(ThreadId thread) const;
  [[nodiscard]] ThreadId thread_at(Index<2> cell) const;

 private:
  [[nodiscard]] Index<2> cell_of(const Dim3& block, const Dim3& thread) const;

  LaunchShape shape_;
  PredicateBitmap reached_;
  PredicateBitmap on_;
  ObjectId guarded_buffer_{};
};

}  // namespace bufscope

#include "core/picture/branch_cells.hpp"

namespace bufscope {

BranchCells::BranchCells(const sim::Replay& replay, int branch, const std::stop_token& stop)
    : shape_(replay.trace().shape) {
  constexpr Int64 max_threads = Int64{1} << 30;
  const Int64 threads = volume(shape_.grid) * volume(shape_.block);
  if (threads > max_threads)
    refuse("the launch has {} threads; a branch is pictured for up to {}", threads, max_threads);
  const Int64 width = shape_.grid[0] * shape_.block[0];
  reached_ = on_ = PredicateBitmap(Extent<2>(threads / width, width), false);
  std::vector<Index<2>> within(volume(shape_.block));
  for (Int64 thread = 0; thread < std::ssize(within); ++thread)
    within[thread] = cell_of({}, unflatten(thread, shape_.block));

  const auto note = [&](int id, Int64 block, int warp, sim::Lanes lanes, sim::Lanes on) {
    if (id != branch) return;
    const Index<2> corner = cell_of(unflatten(block, shape_.grid), {});
    sim::for_each_lane(lanes, [&](int lane) { reached_.set(corner + within[warp * warp_lanes + lane]); });
    sim::for_each_lane(on, [&](int lane) { on_.set(corner + within[warp * warp_lanes + lane]); });
  };
  const auto note_buffer = [&](const sim::GuardedRequest& request) {
    if (request.id != branch || guarded_buffer_ != ObjectId{} || request.lanes == 0) return;
    if (const TracedBuffer* buffer = replay.buffer_at(request.addresses[std::countr_zero(request.lanes)]))
      guarded_buffer_ = buffer->allocation;
  };
  replay.run({{0, volume(shape_.grid)}}, {.branch = note, .guard = note_buffer}, stop);
}

Index<2> BranchCells::cell_of(const Dim3& block, const Dim3& thread) const {
  const auto along = [&](int axis) { return block[axis] * shape_.block[axis] + thread[axis]; };
  return Index<2>(along(2) * shape_.grid[1] * shape_.block[1] + along(1), along(0));
}

Index<2> BranchCells::cell_of(ThreadId thread) const {
  return cell_of(unflatten(thread.block, shape_.grid), unflatten(thread.thread, shape_.block));
}

ThreadId BranchCells::thread_at(Index<2> cell) const {
  const Dim3& size = shape_.block;
  const Int64 rows = shape_.grid[1] * size[1];
  const Dim3 at{cell[1], cell[0] % rows, cell[0] / rows};
  return {flatten({at[0] / size[0], at[1] / size[1], at[2] / size[2]}, shape_.grid),
          static_cast<int>(flatten({at[0] % size[0], at[1] % size[1], at[2] % size[2]}, size))};
}

CellSource::RowReader BranchCells::row_reader() const {
  return [this](Index<2> at, std::span<Cell> into) {
    for (Cell& cell : into) {
      const float value = on_.at(at) ? 1 : 0;
      cell = {{value, value, value}, reached_.at(at) ? Cell::has_value : 0U};
      ++at[1];
    }
  };
}

}  // namespace bufscope

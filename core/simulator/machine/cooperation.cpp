#include "core/simulator/machine/cooperation.hpp"

#include "core/simulator/machine/block.hpp"

namespace bufscope::sim {
namespace {

/// Cooperative groups let the arrivals of all blocks add up to this bit.
constexpr std::uint32_t flip = 0x8000'0000;

/// Between the turns, so that no block gets past it while another has yet to note what it did before.
void pass_grid_barrier(Grid& grid, const std::vector<Block*>& open) {
  GridBarrier& barrier = grid.barrier;
  if (((barrier.counted ^ barrier.shown) & flip) == 0) {
    const auto has_arrived = [&](const Block* block) { return barrier.arrivals.contains(block->index()); };
    if (!std::ranges::all_of(open, has_arrived)) return;
    // A GPU would hang here. Going on lets the rest of the launch be seen.
    grid.report(FaultKind::barrier_divergence, barrier.arrivals.begin()->second,
                fmt::format("{} of {} blocks reached a grid barrier, and the others had ended", barrier.arrivals.size(),
                            volume(grid.job.shape.grid)));
    barrier.counted = ~barrier.shown & flip;
  }
  barrier.shown = barrier.counted;
  barrier.arrivals.clear();
  for (const auto& [state, index] : std::exchange(grid.marked_since_barrier, {})) state->marks.settle(index);
  if (grid.detector != nullptr) grid.detector->order_all();
}

}  // namespace

void run_together(Grid& grid) {
  std::deque<Block> blocks;
  std::vector<Block*> open;
  for (Int64 index = 0; index < volume(grid.job.shape.grid) && !grid.crashed; ++index) {
    Block& block = blocks.emplace_back(grid);
    if (!block.run(index)) open.push_back(&block);
  }
  while (!open.empty() && !grid.crashed) {
    pass_grid_barrier(grid, open);
    std::erase_if(open, [&](Block* block) { return grid.crashed || block->resume(); });
  }
  if (!grid.settings.checked) return;
  for (Block& block : blocks) {
    block.memory().end_group(block.index());
    block.hand_in();
  }
}

}  // namespace bufscope::sim

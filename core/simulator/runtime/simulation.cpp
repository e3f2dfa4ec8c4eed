#include "core/simulator/runtime/simulation.hpp"

#include <algorithm>
#include <thread>

#include "core/simulator/machine/block.hpp"
#include "core/simulator/machine/cooperation.hpp"

namespace bufscope::sim {
namespace {

constexpr Int64 max_groups = 16384;

constexpr int restarts_before_tracking_all = 3;

/// Takes stretches of groups of blocks until there are none, or until the attempt is given up. Long stretches keep
/// the cores out of each other's cache lines, and many keep them all busy to the end.
void work(Grid& grid, std::atomic<Int64>& next_stretch) {
  try {
    Block block(grid);
    const Int64 total = volume(grid.job.shape.grid);
    const Int64 groups = ceil_div(total, grid.blocks_per_group);
    const Int64 groups_a_stretch = std::clamp<Int64>(groups / (Int64{32} * grid.workers), 1, 64);
    for (Int64 stretch = next_stretch++; stretch * groups_a_stretch < groups; stretch = next_stretch++) {
      block.memory().deferred().start(stretch);
      for (Int64 group = stretch * groups_a_stretch; group < std::min((stretch + 1) * groups_a_stretch, groups);
           ++group) {
        const Int64 end = std::min((group + 1) * grid.blocks_per_group, total);
        for (Int64 index = group * grid.blocks_per_group; index < end && !grid.crashed; ++index) block.run(index);
        block.memory().end_group(group);
      }
      block.memory().deferred().end();
    }
    block.hand_in();
  } catch (...) {
    grid.give_up(std::current_exception());
  }
}

void run_again(const Grid& checked, const AddressSpace& memory, RaceDetector& detector) {
  const Settings unchecked{.checked = false,
                           .fast_paths = checked.is_fast,
                           .stop = checked.settings.stop,
                           .deadline = checked.settings.deadline};
  Grid grid(checked.job, memory, unchecked, {.independent = false}, 1, checked.blocks_per_group);
  grid.detector = &detector;
  if (grid.job.shape.is_cooperative) return run_together(grid);
  Block block(grid);
  const std::set<Int64>& contesting = checked.contesting_blocks;
  for (Int64 index = 0; index <= *contesting.rbegin() && !grid.crashed && !detector.is_done(); ++index) {
    if (checked.independent) index = *contesting.lower_bound(index);
    block.run(index);
  }
}

/// Runs the blocks that contested a byte again, from the memory that the launch began with.
void find_races(Grid& grid, const AddressSpace& memory) {
  if (grid.contested.empty()) return;
  UndoLog results = grid.undo_log.keep_again();
  for (SpanMasks watched = std::move(grid.contested); !watched.empty();) {
    grid.undo_log.undo();
    RaceDetector detector(grid, std::move(watched));
    run_again(grid, memory, detector);
    watched = detector.finish();
  }
  results.undo();
}

void run_checked(Grid& grid) {
  if (grid.job.shape.is_cooperative) return run_together(grid);
  std::atomic<Int64> next_stretch = 0;
  {
    std::vector<std::jthread> helpers;
    for (int i = 1; i < grid.workers; ++i) helpers.emplace_back([&] { work(grid, next_stretch); });
    work(grid, next_stretch);
  }
  if (grid.failure) std::rethrow_exception(grid.failure);
}

void run_unchecked(Grid& grid) {
  if (grid.job.shape.is_cooperative) return run_together(grid);
  Block block(grid);
  for (const BlockRange& range : grid.settings.only.value_or(std::vector{BlockRange(0, volume(grid.job.shape.grid))})) {
    for (Int64 index = range.first; index < range.second && !grid.crashed; ++index) block.run(index);
  }
}

void check_shape(const Job& job) {
  const LaunchShape& shape = job.shape;
  if (!volume_within(shape.block, job.kernel->max_block_threads))
    refuse("the block passes the kernel's limit of {} threads", job.kernel->max_block_threads);
  if (!volume_within(shape.grid, max_simulated_blocks))
    refuse("the grid passes the simulator's limit of {} blocks", max_simulated_blocks);
  if (shape.is_cooperative &&
      volume(shape.grid) > max_cooperating_threads / round_up(volume(shape.block), 2 * warp_lanes))
    refuse("a cooperative launch holds up to {} threads at once, and {} blocks of {} are more", max_cooperating_threads,
           volume(shape.grid), volume(shape.block));
  if (std::ssize(job.parameters) != job.kernel->parameter_bytes)
    refuse("the kernel takes {} B of parameters, not {} B", job.kernel->parameter_bytes, job.parameters.size());
}

}  // namespace

std::vector<SharedVariable> Job::shared_layout() const {
  std::vector<SharedVariable> layout = kernel->shared;
  layout[0] = {layout[0].name, round_up(kernel->shared_bytes, 1024), shape.shared_bytes};
  Int64 total = kernel->shared_bytes;
  const auto add = [&](Int64 size) {
    if (size < 0 || size > max_shared_bytes - total)
      refuse("{} B and {} B more of shared memory pass the limit of {} B", total, size, max_shared_bytes);
    total += size;
  };
  add(shape.shared_bytes);
  Int64 end = layout[0].offset + layout[0].size;
  for (const Int64 size : local_bytes) {
    add(size);
    layout.push_back(
        {fmt::format("local argument {}", layout.size() - kernel->shared.size() + 1), round_up(end, 128), size});
    end = layout.back().offset + size;
  }
  if (kernel->scratch_slot > 0) layout[kernel->scratch_slot].offset = round_up(end, 1024);
  if (std::ssize(layout) > max_shared_variables)
    refuse("there are more than {} shared variables", max_shared_variables);
  return layout;
}

const Fault* Outcome::crash() const {
  const auto found = std::ranges::find(faults, FaultKind::crash, &Fault::kind);
  return found == faults.end() ? nullptr : &*found;
}

// An attempt assumes the best: that blocks are independent, and that a buffer which is read first is never written.
// When that proves wrong, its writes are undone and the next attempt assumes less.
Outcome simulate(const Job& job, const AddressSpace& memory, const Settings& settings) {
  check_shape(job);
  const Int64 blocks = volume(job.shape.grid);
  static const auto host_cores = static_cast<int>(std::max(std::thread::hardware_concurrency(), 1U));
  const int cores = settings.workers > 0 ? settings.workers : host_cores;
  Assumptions assumptions{.independent = settings.checked && !job.shape.is_cooperative};
  for (int restarts = 0;; ++restarts) {
    Grid grid(job, memory, settings, assumptions,
              assumptions.independent ? static_cast<int>(std::min<Int64>(cores, blocks)) : 1,
              ceil_div(blocks, max_groups));
    try {
      if (settings.checked) {
        run_checked(grid);
        find_races(grid, memory);
      } else {
        run_unchecked(grid);
      }
      return std::move(grid).outcome();
    } catch (const StartOver& reason) {
      assumptions.independent = assumptions.independent && !reason.in_order;
      assumptions.tracks_all = restarts >= restarts_before_tracking_all;
      assumptions.tracked.insert(reason.written);
      for (const AllocationState& state : grid.states) {
        if (state.use == AllocationState::Use::tracked) assumptions.tracked.insert(state.allocation.address);
      }
      grid.undo_log.undo();
    }
  }
}

}  // namespace bufscope::sim

#include "core/simulator/machine/block.hpp"

#include <algorithm>

namespace bufscope::sim {

Block::Block(Grid& grid)
    : grid_(grid),
      races_(grid),
      origins_(grid),
      memory_(grid, races_),
      counts_(grid.result.blocks.size()),
      thread_count_(static_cast<int>(volume(grid.job.shape.block))) {
  for (int thread = 0; thread < thread_count_; ++thread) {
    const Dim3 at = unflatten(thread, grid.job.shape.block);
    for (int axis = 0; axis < 3; ++axis) thread_positions_[axis][thread] = static_cast<std::uint32_t>(at[axis]);
  }
}

bool Block::run(Int64 index) {
  started_warps_ = 0;
  index_ = index;
  position_ = unflatten(index, grid_.job.shape.grid);
  const LaunchShape& shape = grid_.job.shape;
  is_at_the_corner_ = shape.grid[1] * shape.block[1] > 1 && position_[0] * shape.block[0] < RowSteps::reach &&
                      position_[1] * shape.block[1] < RowSteps::reach && position_[2] == 0;
  clock_ = 0;
  arrived_ = {};
  races_.start_block();
  memory_.start_block();
  origins_.clear();
  if (grid_.detector != nullptr) grid_.detector->start_block(index);
  return take_turn();
}

bool Block::resume() {
  if (grid_.detector != nullptr) grid_.detector->take_up(index_);
  return take_turn();
}

bool Block::take_turn() {
  bool has_ended = true;
  try {
    has_ended = run_warps();
  } catch (Crash& crash) {
    grid_.require_order();
    grid_.report(FaultKind::crash, crash.witness, std::move(crash.text));
    grid_.crashed = true;
  }
  races_.end_turn();
  if (!has_ended && grid_.detector != nullptr) grid_.detector->set_aside();
  return has_ended;
}

void Block::retire_ended() {
  std::erase_if(active_, [&](Warp* warp) {
    if (warp->live() == 0) idle_.push_back(warp);
    return warp->live() == 0;
  });
}

bool Block::run_warps() {
  constexpr std::uint64_t max_rounds_a_turn = 4096;
  const bool gives_way = grid_.job.shape.is_cooperative;
  while (started_warps_ * warp_lanes < thread_count_) {
    if (idle_.empty()) idle_.push_back(&warps_.emplace_back(*this));
    Warp& warp = *active_.emplace_back(idle_.back());
    idle_.pop_back();
    warp.start(started_warps_++);
    warp.run();
    retire_ended();
  }
  for (std::uint64_t round = 1;; ++round) {
    grid_.check(std::exchange(steps_, 0) + 1);
    if (active_.empty()) return true;
    if (gives_way && round > max_rounds_a_turn) return false;
    // A block that has read too early what another writes might never end.
    if (grid_.independent && round >= 64 && std::has_single_bit(round)) races_.check_independence();
    bool moved = pass_plain_barrier() || pass_full_barrier();
    bool spun = false;
    for (Warp* warp : active_) {
      if (!warp->can_run()) continue;
      if (warp->run()) {
        moved = true;
      } else {
        spun = true;
      }
    }
    if (spun && memory_.listens_to_others()) grid_.require_order();
    retire_ended();
    if (moved) continue;
    for (Warp* warp : active_) moved = warp->open_joins() || moved;
    if (!moved && !spun) break_deadlock();
    if (!moved && spun && gives_way && memory_.listens_to_others()) return false;
  }
}

Block::Waiters Block::waiters() const {
  Waiters all;
  for (Warp* warp : active_) {
    for (const Warp::Waiting& waiting : warp->at_barriers()) all.emplace_back(warp, waiting);
  }
  return all;
}

void Block::arrive(Warp& warp, Lanes lanes) {
  const Int64 expected = warp.cells<std::uint32_t>(fixed::staged_limit.slot)[std::countr_zero(lanes)];
  if (expected == 0) return;
  const unsigned number = barrier_of(warp, lanes);
  arrived_[number] += lanes == warp.live() ? warp_lanes : std::popcount(lanes);
  if (Ordering* order = ordering()) order->arrive(number, warp.index(), lanes);
  if (arrived_[number] < expected) return;
  int waiting = 0;
  for (const auto& waiter : waiters())
    waiting += waiter.second.barrier == number ? std::popcount(waiter.second.lanes) : 0;
  pass(number, waiting == thread_count_);
}

void Block::order_lanes(const Warp& warp, Lanes lanes) {
  if (lanes == warp.live()) races_.order_warp(warp.index());
  Ordering* order = ordering();
  if (order == nullptr) return;
  // Lanes that have ended count as having come.
  order->arrive(Ordering::warp_barrier, warp.index(), lanes == warp.live() ? all_lanes : lanes);
  order->pass(Ordering::warp_barrier, warp.index(), lanes);
  order->reset(Ordering::warp_barrier);
}

// The fast path for the usual one: all threads wait at one instruction, which neither counts them nor reduces.
bool Block::pass_plain_barrier() {
  const Warp& first = *active_.front();
  const BasicBlock* at = first.sole_barrier();
  if (!grid_.is_fast || at == nullptr || at->action.extra > barrier::aligned || ordering() != nullptr ||
      grid_.settings.observer.barrier)
    return false;
  const unsigned number = barrier_of(first, first.live());
  int threads = 0;
  for (const Warp* warp : active_) {
    if (warp->sole_barrier() != at || barrier_of(*warp, warp->live()) != number) return false;
    threads += warp->live() == all_lanes ? warp_lanes : std::popcount(warp->live());
  }
  if (threads != thread_count_ || arrived_[number] > 0) return false;
  races_.order_block();
  for (Warp* warp : active_) warp->pass_sole_barrier();
  return true;
}

bool Block::pass_full_barrier() {
  const Waiters waiting = waiters();
  if (waiting.empty()) return false;
  const Warp::Waiting& first = waiting.front().second;
  int live = 0;
  for (const Warp* warp : active_) live += std::popcount(warp->live());
  int present = 0;
  int together = 0;
  for (const auto& [warp, one] : waiting) {
    if (one.barrier == first.barrier) present += std::popcount(one.lanes);
    if (one.at == first.at) together += std::popcount(one.lanes);
  }
  if (present < live) return false;
  // In CUDA a thread that has returned holds up no barrier. In OpenCL all must come.
  const int needed = grid_.kernel.is_opencl ? thread_count_ : live;
  if (together < needed && (first.at->action.extra & barrier::aligned) != 0) report_divergence(waiting);
  const bool is_counted = arrived_[first.barrier] > 0;
  pass(first.barrier, !is_counted);
  return true;
}

void Block::pass(unsigned number, bool orders_all) {
  if (const auto& observe = grid_.settings.observer.barrier; observe && !waiters().empty())
    observe(index_, waiters().front().second.at->line);
  reduce_flags(number);
  if (orders_all) races_.order_block();
  if (Ordering* order = ordering()) {
    if (orders_all) order->pass_whole_block();
    for (const auto& [warp, one] : orders_all ? Waiters() : waiters()) {
      if (one.barrier == number) order->pass(number, warp->index(), one.lanes);
    }
    order->reset(number);
  }
  for (Warp* warp : active_) warp->pass_barrier(number);
  arrived_[number] = 0;
}

void Block::reduce_flags(unsigned number) {
  Waiters reducing = waiters();
  std::erase_if(reducing, [&](const auto& one) {
    return one.second.barrier != number || one.second.at->action.extra <= barrier::aligned;
  });
  int threads = 0;
  int ayes = 0;
  for (const auto& [warp, one] : reducing) {
    threads += std::popcount(one.lanes);
    ayes += std::popcount(one.lanes & warp->lanes_where(fixed::staged_flag.slot));
  }
  for (const auto& [warp, one] : reducing) {
    const int kind = one.at->action.extra;
    const int result = (kind & barrier::counts_true) != 0
                           ? ayes
                           : static_cast<int>((kind & barrier::all_true) != 0 ? ayes == threads : ayes > 0);
    auto* results = warp->cells<std::uint32_t>(fixed::staged_result.slot);
    for_each_lane(one.lanes, [&](int lane) { results[lane] = result; });
  }
}

void Block::report_divergence(const Waiters& waiting) {
  const auto& [warp, first] = waiting.front();
  int together = 0;
  std::string others = "the others had ended";
  for (const auto& one : waiting) {
    if (one.second.at == first.at) {
      together += std::popcount(one.second.lanes);
    } else {
      others = fmt::format("others waited at line {}", grid_.kernel.lines[one.second.at->line].line);
    }
  }
  grid_.report(FaultKind::barrier_divergence, warp->witness(first.lanes, first.at->line),
               fmt::format("{} of {} threads reached a barrier, and {}", together, thread_count_, others));
}

// A GPU would hang here. Going on lets the rest of the launch be seen.
void Block::break_deadlock() {
  for (Warp* warp : active_) {
    const std::optional<Witness> witness = warp->force_collective();
    if (witness)
      return grid_.report(FaultKind::barrier_divergence, *witness,
                          "a warp operation's mask names lanes that wait elsewhere");
  }
  const Waiters waiting = waiters();
  if (waiting.empty()) return;
  report_divergence(waiting);
  pass(waiting.front().second.barrier, true);
}

void Block::hand_in() {
  memory_.hand_in();
  const std::scoped_lock lock(grid_.mutex);
  for (std::size_t i = 0; i < counts_.size(); ++i) {
    BlockCounts& total = grid_.result.blocks[i];
    total = {total.visits + counts_[i].visits, total.lanes + counts_[i].lanes, total.divergent + counts_[i].divergent,
             total.lanes_taken + counts_[i].lanes_taken};
  }
}

}  // namespace bufscope::sim

#include "core/simulator/machine/warp.hpp"

#include <algorithm>

#include "core/simulator/machine/block.hpp"
#include "core/simulator/undefined/propagation.hpp"

namespace bufscope::sim {
namespace {

using End = BasicBlock::End;
using Kind = Preset::Kind;

constexpr int steps_a_turn = 4096;
constexpr int polls_before_giving_way = 32;

std::uint64_t parameter_value(const Preset& preset, const Bytes& parameters) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &parameters[preset.value], preset.type.bytes());
  const int spare = 64 - preset.type.bits;
  return preset.type.is_signed() ? static_cast<Int64>(bits << spare) >> spare : bits;
}

const char* reason_for_a_trap(const Job& job) {
  if (!job.kernel->has_grid_barriers || job.shape.is_cooperative) return "it reached a trap";
  return "it reached a trap, as a grid barrier does in a launch that is not cooperative";
}

}  // namespace

Warp::Warp(Block& block)
    : block_(block),
      kernel_(block.grid().kernel),
      is_fast_(block.grid().is_fast),
      file_(alignof(Line) + kernel_.preset_bytes + kernel_.register_bytes),
      registers_(file_.data() + -reinterpret_cast<std::uintptr_t>(file_.data()) % alignof(Line) + kernel_.preset_bytes),
      shadows_(kernel_.register_bytes) {
  for (const Preset& preset : kernel_.presets) {
    fill(preset);
    if (preset.kind == Kind::thread || preset.kind == Kind::block || preset.kind == Kind::warp)
      changing_.push_back(&preset);
  }
}

void Warp::fill(const Preset& preset) {
  const LaunchShape& shape = block_.grid().job.shape;
  auto* narrow = cells<std::uint32_t>(preset.place.slot);
  std::uint64_t value = preset.value;
  switch (preset.kind) {
    case Kind::constant: break;
    case Kind::parameter: value = parameter_value(preset, block_.grid().job.parameters); break;
    case Kind::block: value = block_.position()[value]; break;
    case Kind::block_size: value = shape.block[value]; break;
    case Kind::grid_size: value = shape.grid[value]; break;
    case Kind::warp: value = index_; break;
    case Kind::warp_count: value = max_threads / warp_lanes; break;
    case Kind::dynamic_shared_bytes: value = shape.shared_bytes; break;
    case Kind::environment: value = value < 3 ? shape.offset[value] : shape.dimensions; break;
    case Kind::grid_barrier: value = shape.is_cooperative ? grid_barrier_address - 4 : 0; break;
    case Kind::thread: std::copy_n(&block_.thread_positions()[value][index_ * warp_lanes], warp_lanes, narrow); return;
    case Kind::lane: return for_each_lane(all_lanes, [&](int lane) { narrow[lane] = lane; });
    case Kind::lane_mask:
      return for_each_lane(all_lanes, [&](int lane) {
        const Lanes own = lane_bits[lane];
        narrow[lane] = ((value & 1) != 0 ? own - 1 : 0) | ((value & 2) != 0 ? own : 0) |
                       ((value & 4) != 0 ? ~(own | (own - 1)) : 0);
      });
  }
  if (preset.place.wide) {
    std::fill_n(cells<std::uint64_t>(preset.place.slot), warp_lanes, value);
  } else {
    std::fill_n(narrow, warp_lanes, static_cast<std::uint32_t>(value));
  }
}

BUFSCOPE_FAST void Warp::reset_fast(int index) { reset(index); }
BUFSCOPE_FAST bool Warp::take_turn_fast() { return take_turn(); }

void Warp::reset(int index) {
  index_ = index;
  live_ = static_cast<Lanes>(bits_between(0, block_.thread_count() - index * warp_lanes));
  for (const Preset* preset : changing_) fill(*preset);
  // What this object ran before depends on the number of cores, so nothing of it may show.
  for (const Register& stale : kernel_.cleared) {
    std::fill_n(cells<Line>(stale.slot), 2, Line{});
    if (stale.wide) std::fill_n(cells<Line>(stale.slot) + 2, 2, Line{});
  }
  const Routine& routine = kernel_.routines[0];
  shadows_.switch_off();
  if (!routine.frame_states.empty() || !kernel_.calls.empty() || kernel_.grows_its_stack) {
    for (Stack& stack : stacks_) {
      stack.pop_to(0);
      stack.push(routine);
    }
  }
  std::fill_n(cells<Address>(routine.frame.slot), warp_lanes, stack_address);
  paths_.assign(1, {live_, routine.first_block});
  joins_.clear();
  free_joins_.clear();
  if (!polls_.empty()) polls_.clear();
  saved_bytes_ = 0;
  spinning_ = false;
}

Lanes Warp::lanes_where(Slot predicate) const {
  const auto* truths = cells<std::uint32_t>(predicate);
  Lanes lanes = 0;
  for (int lane = 0; lane < warp_lanes; ++lane) lanes |= (0 - truths[lane]) & lane_bits[lane];
  return lanes;
}

Witness Warp::witness(Lanes lanes, int line) const {
  return {block_.index(), index_ * warp_lanes + std::countr_zero(lanes), line};
}

void Warp::note_poll(const Site& site, std::uint64_t seen) {
  auto& [last, repeats] = polls_[&site];
  repeats = std::exchange(last, seen) == seen ? repeats + 1 : 0;
  if (repeats < polls_before_giving_way) return;
  repeats = 0;
  spinning_ = true;
}

bool Warp::can_run() const {
  return std::ranges::any_of(
      paths_, [](const Path& path) { return path.state == Path::State::ready || path.state == Path::State::resting; });
}

bool Warp::take_turn() {
  for (Path& path : paths_) {
    if (path.state == Path::State::resting) path.state = Path::State::ready;
  }
  steps_left_ = steps_a_turn;
  spun_ = false;
  while (!paths_.empty()) {
    const auto ready = std::ranges::find(paths_.rbegin(), paths_.rend(), Path::State::ready, &Path::state);
    if (ready != paths_.rend()) {
      if (steps_left_ <= 0) break;
      const Path path = *ready;
      paths_.erase(ready.base() - 1);
      follow(path);
      continue;
    }
    std::size_t waiting = 0;
    while (waiting < paths_.size() && !try_collective(waiting, false)) ++waiting;
    if (std::ranges::count(paths_, Path::State::ready, &Path::state) == 0) break;
  }
  block_.note_steps(steps_a_turn - steps_left_);
  return !spun_;
}

void Warp::follow(Path path) {
  while (path.join < 0 || joins_[path.join].block != path.block || joins_[path.join].call != nullptr) {
    if (spinning_ || steps_left_ <= 0) {
      spun_ = std::exchange(spinning_, false) || spun_;
      path.state = Path::State::resting;
      paths_.insert(paths_.begin(), path);
      return;
    }
    --steps_left_;
    const BasicBlock& here = kernel_.blocks[path.block];
    BlockCounts& counts = block_.counts(path.block);
    ++counts.visits;
    counts.lanes += path.lanes == all_lanes ? warp_lanes : std::popcount(path.lanes);
    const Handler Op::*handler = is_fast_ ? &Op::run_fast : &Op::run;
    for (const Op& op : here.ops) {
      const Lanes lanes = op.guarded ? path.lanes & lanes_where(fixed::guard.slot) : path.lanes;
      if (shadows_.is_on()) [[unlikely]]
        propagate(op, *this, path.lanes, lanes);
      if (lanes != 0) (op.*handler)(op, *this, lanes);
    }
    switch (here.end) {
      case End::jump: path.block = here.next; break;
      case End::branch: branch(path, here); break;
      case End::call: return call(path, here);
      case End::leave: return leave(path);
      case End::trap: throw Crash{witness(path.lanes, here.line), reason_for_a_trap(block_.grid().job)};
      case End::exit:
        live_ &= ~path.lanes;
        withdraw(path.join, path.lanes, false);
        return;
      case End::barrier: return wait_at_barrier(path, here);
      case End::collective:
        if (members_of(path.lanes) != path.lanes)
          return paths_.push_back({path.lanes, path.block, path.join, Path::State::at_collective});
        run_collective(here, path.lanes);
        path.block = here.next;
    }
  }
  arrive(path.join, path.lanes);
}

void Warp::wait_at_barrier(const Path& path, const BasicBlock& at) {
  const bool reduces = at.action.extra > barrier::aligned;
  if (reduces) report_use(*this, fixed::staged_flag.slot, path.lanes, {ValueUse::branch, at.line});
  shadows_.define(fixed::staged_result.slot, path.lanes);
  paths_.push_back({path.lanes, path.block, path.join, Path::State::at_barrier});
  block_.arrive(*this, path.lanes);
}

void Warp::run_collective(const BasicBlock& at, Lanes lanes) {
  const Lanes* members = cells<Lanes>(fixed::members.slot);
  Lanes outsiders = 0;
  for (int lane = 0; lane < warp_lanes; ++lane) outsiders |= ~members[lane] & lanes & lane_bits[lane];
  if (outsiders != 0) {
    const int lane = std::countr_zero(outsiders);
    block_.grid().report(
        FaultKind::barrier_divergence, witness(outsiders, at.line),
        fmt::format("lane {} ran a warp operation whose mask, {:#010x}, leaves it out", lane, members[lane]));
  }
  report_use(*this, fixed::members.slot, lanes, {ValueUse::branch, at.line});
  line_of_collective_ = at.line;
  at.action.run(at.action, *this, lanes);
}

void Warp::branch(Path& path, const BasicBlock& from) {
  if (shadows_.is_on()) report_use(*this, from.condition, path.lanes, {ValueUse::branch, from.line});
  const Lanes taken = path.lanes & lanes_where(from.condition);
  BlockCounts& counts = block_.counts(path.block);
  counts.lanes_taken += taken == 0 ? 0 : std::popcount(taken);
  if (const auto& observe = block_.grid().settings.observer.branch)
    observe(path.block, block_.index(), index_, path.lanes, from.taken_is_on() ? taken : path.lanes & ~taken);
  if (taken == 0 || taken == path.lanes) {
    path.block = taken == 0 ? from.next : from.taken;
    return;
  }
  ++counts.divergent;
  const bool is_open = path.join >= 0 && joins_[path.join].block == from.rejoin && joins_[path.join].call == nullptr;
  if (from.rejoin >= 0 && !is_open) path.join = open_join({from.rejoin, path.join, path.lanes});
  paths_.push_back({taken, from.taken, path.join});
  path = {path.lanes & ~taken, from.next, path.join};
}

int Warp::open_join(Join join) {
  if (free_joins_.empty()) {
    joins_.push_back(std::move(join));
    return static_cast<int>(joins_.size()) - 1;
  }
  const int number = free_joins_.back();
  free_joins_.pop_back();
  joins_[number] = std::move(join);
  return number;
}

void Warp::settle(int join) {
  Join& at = joins_[join];
  if (at.arrived != at.expected) return;
  if (at.arrived != 0) paths_.push_back({at.arrived, at.block, at.parent});
  saved_bytes_ -= std::ssize(at.saved);
  at = {};
  free_joins_.push_back(join);
}

void Warp::arrive(int join, Lanes lanes) {
  joins_[join].arrived |= lanes;
  settle(join);
}

int Warp::withdraw(int join, Lanes lanes, bool to_call) {
  while (join >= 0 && !(to_call && joins_[join].call != nullptr)) {
    joins_[join].expected &= ~lanes;
    settle(std::exchange(join, joins_[join].parent));
  }
  return join;
}

bool Warp::open_joins() {
  bool opened = false;
  for (Join& join : joins_) {
    if (join.arrived == 0) continue;
    paths_.push_back({join.arrived, join.block, join.parent});
    join.expected &= ~std::exchange(join.arrived, 0);
    opened = true;
  }
  return opened;
}

Lanes Warp::members_of(Lanes lanes) const {
  Lanes members = lanes;
  for_each_lane(lanes, [&](int lane) { members |= cells<Lanes>(fixed::members.slot)[lane]; });
  return members & live_;
}

[[gnu::noinline]] bool Warp::try_collective(std::size_t path, bool by_force) {
  if (paths_[path].state != Path::State::at_collective) return false;
  const Op& action = kernel_.blocks[paths_[path].block].action;
  Lanes present = paths_[path].lanes;
  for (Lanes before = 0; std::exchange(before, present) != present;) {
    for (const Path& other : paths_) {
      const Op& its = kernel_.blocks[other.block].action;
      if (other.state == Path::State::at_collective && its.run == action.run && its.extra == action.extra &&
          (other.lanes & members_of(present)) != 0)
        present |= other.lanes;
    }
  }
  if (!by_force && members_of(present) != present) return false;
  run_collective(kernel_.blocks[paths_[path].block], present);
  resume([&](const Path& waiting) { return (waiting.lanes & present) != 0; });
  return true;
}

std::optional<Witness> Warp::force_collective() {
  const auto found = std::ranges::find(paths_, Path::State::at_collective, &Path::state);
  if (found == paths_.end()) return std::nullopt;
  const Witness first = witness(found->lanes, kernel_.blocks[found->block].line);
  try_collective(found - paths_.begin(), true);
  return first;
}

void Warp::resume(const std::function<bool(const Path&)>& which) {
  for (Path& path : paths_) {
    if (!which(path)) continue;
    path = {path.lanes, kernel_.blocks[path.block].next, path.join};
    Path& same = *std::ranges::find_if(paths_, [&](const Path& other) {
      return other.state == path.state && other.block == path.block && other.join == path.join;
    });
    if (&same != &path) same.lanes |= std::exchange(path.lanes, 0);
  }
  std::erase_if(paths_, [](const Path& path) { return path.lanes == 0; });
}

std::vector<Warp::Waiting> Warp::at_barriers() const {
  std::vector<Waiting> waiting;
  for (const Path& path : paths_) {
    if (path.state == Path::State::at_barrier)
      waiting.push_back({path.lanes, &kernel_.blocks[path.block], barrier_of(*this, path.lanes)});
  }
  return waiting;
}

void Warp::pass_barrier(unsigned barrier) {
  resume([&](const Path& path) {
    return path.state == Path::State::at_barrier && barrier_of(*this, path.lanes) == barrier;
  });
}

}  // namespace bufscope::sim

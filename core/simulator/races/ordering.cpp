#include "core/simulator/races/ordering.hpp"

namespace bufscope::sim {
namespace {

using Key = VectorClock::Key;

// A clock has entries for threads, for whole warps and blocks, and for words of memory.
constexpr Key thread_key(Int64 block, Int64 thread) { return static_cast<Key>(block * 2 * max_threads + thread); }
constexpr Key warp_key(Int64 block, int warp) { return thread_key(block, max_threads + warp); }
constexpr Key block_key(Int64 block) { return thread_key(block, 2 * max_threads - 1); }
constexpr Key word_key(Int64 word) { return thread_key(max_simulated_blocks, word); }

}  // namespace

Ordering::Knowledge& Ordering::Knowledge::operator|=(const Knowledge& other) {
  known |= other.known;
  for_block |= other.for_block;
  for_device |= other.for_device;
  return *this;
}

void Ordering::start_block(Int64 block) {
  for (int warp = 0; warp < std::ssize(block_.has_own); ++warp)
    for_each_lane(std::exchange(block_.has_own[warp], 0), [&](int lane) { block_.own[warp * warp_lanes + lane] = {}; });
  block_.index = block;
  block_.last_barrier = 0;
  block_.common = {};
  block_.barriers = {};
  block_.in_shared.clear();
}

void Ordering::set_aside() {
  const Int64 index = block_.index;
  std::swap(set_aside_[index], block_);
}

void Ordering::take_up(Int64 block) { std::swap(set_aside_.at(block), block_); }

Ordering::Knowledge& Ordering::change(int thread) {
  block_.has_own[thread / warp_lanes] |= 1U << (thread % warp_lanes);
  return block_.own[thread];
}

void Ordering::pass_whole_block() {
  for (int warp = 0; warp < std::ssize(block_.has_own); ++warp) {
    for_each_lane(std::exchange(block_.has_own[warp], 0),
                  [&](int lane) { block_.common |= std::exchange(block_.own[warp * warp_lanes + lane], {}); });
  }
  block_.last_barrier = now_;
  block_.common.known |= VectorClock(block_key(block_.index), now_);
}

void Ordering::arrive(unsigned barrier, int warp, Lanes lanes) {
  Knowledge& met = block_.barriers[barrier];
  for_each_lane(lanes & block_.has_own[warp], [&](int lane) { met |= block_.own[warp * warp_lanes + lane]; });
  if (lanes == all_lanes) {
    met.known |= VectorClock(warp_key(block_.index, warp), now_);
    return;
  }
  for_each_lane(lanes,
                [&](int lane) { met.known |= VectorClock(thread_key(block_.index, warp * warp_lanes + lane), now_); });
}

// They have arrived too, so the barrier knows all that they knew.
void Ordering::pass(unsigned barrier, int warp, Lanes lanes) {
  for_each_lane(lanes, [&](int lane) { change(warp * warp_lanes + lane) = block_.barriers[barrier]; });
}

VectorClock Ordering::past_of(int thread) const {
  VectorClock past = block_.common.known;
  past |= block_.own[thread].known;
  return past |= VectorClock(thread_key(block_.index, thread), now_);
}

void Ordering::fence(int warp, Lanes lanes, FenceScope scope) {
  for_each_lane(lanes, [&](int lane) {
    Knowledge& own = change(warp * warp_lanes + lane);
    own.for_block = past_of(warp * warp_lanes + lane);
    if (scope == FenceScope::device) own.for_device = own.for_block;
  });
}

std::unordered_map<Address, Ordering::Released>& Ordering::released_near(Address address) {
  return space_of(address) == Space::shared ? block_.in_shared : in_global_;
}

void Ordering::acquire(int thread, Address address, const Site& site) {
  const auto& all = released_near(address);
  const auto found = all.find(address);
  if (found == all.end()) return;
  if (found->second.block == block_.index) change(thread).known |= found->second.for_block;
  if (!site.block_scope) change(thread).known |= found->second.for_device;
}

void Ordering::release(int thread, Address address, const Site& site) {
  auto& all = released_near(address);
  if (site.kind == AccessKind::store && !all.empty()) all.erase(address);
  if (!site.is_coherent()) return;
  Knowledge fenced{{}, block_.common.for_block, block_.common.for_device};
  fenced.for_block |= block_.own[thread].for_block;
  fenced.for_device |= block_.own[thread].for_device;
  if (site.releases) fenced.for_block = fenced.for_device = past_of(thread);
  if (fenced.for_block.empty()) return;

  Released& released = all[address];
  if (std::exchange(released.block, block_.index) != block_.index) released.for_block = {};
  released.for_block |= fenced.for_block;
  if (!site.block_scope) released.for_device |= fenced.for_device;
}

void Ordering::observe(int thread, Int64 word) { change(thread).known |= VectorClock(word_key(word), now_); }

bool Ordering::has_observed(int thread, Int64 word, Time time) const { return known(thread, word_key(word)) >= time; }

Time Ordering::known(int thread, Key key) const {
  return std::max(block_.common.known.at(key), block_.own[thread].known.at(key));
}

Lanes Ordering::unordered(const Moment& earlier, int thread) const {
  Lanes lanes = earlier.lanes;
  if (earlier.block == block_.index) {
    if (earlier.time <= block_.last_barrier) return 0;
    if (earlier.warp == thread / warp_lanes) lanes &= ~(1U << (thread % warp_lanes));
  }
  const auto covers = [&](Key key) { return known(thread, key) >= earlier.time; };
  if (lanes == 0 || covers(block_key(earlier.block)) || covers(warp_key(earlier.block, earlier.warp))) return 0;
  for_each_lane(lanes, [&](int lane) {
    if (covers(thread_key(earlier.block, earlier.warp * warp_lanes + lane))) lanes &= ~(1U << lane);
  });
  return lanes;
}

}  // namespace bufscope::sim

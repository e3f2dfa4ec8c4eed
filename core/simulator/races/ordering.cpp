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
  for (int warp = 0; warp < std::ssize(has_own_); ++warp)
    for_each_lane(std::exchange(has_own_[warp], 0), [&](int lane) { own_[warp * warp_lanes + lane] = {}; });
  block_ = block;
  last_barrier_ = 0;
  common_ = {};
  barriers_ = {};
  in_shared_.clear();
}

Ordering::Knowledge& Ordering::change(int thread) {
  has_own_[thread / warp_lanes] |= 1U << (thread % warp_lanes);
  return own_[thread];
}

void Ordering::pass_whole_block() {
  for (int warp = 0; warp < std::ssize(has_own_); ++warp) {
    for_each_lane(std::exchange(has_own_[warp], 0),
                  [&](int lane) { common_ |= std::exchange(own_[warp * warp_lanes + lane], {}); });
  }
  last_barrier_ = now_;
  common_.known |= VectorClock(block_key(block_), now_);
}

void Ordering::arrive(unsigned barrier, int warp, Lanes lanes) {
  Knowledge& met = barriers_[barrier];
  for_each_lane(lanes & has_own_[warp], [&](int lane) { met |= own_[warp * warp_lanes + lane]; });
  if (lanes == all_lanes) {
    met.known |= VectorClock(warp_key(block_, warp), now_);
    return;
  }
  for_each_lane(lanes, [&](int lane) { met.known |= VectorClock(thread_key(block_, warp * warp_lanes + lane), now_); });
}

// They have arrived too, so the barrier knows all that they knew.
void Ordering::pass(unsigned barrier, int warp, Lanes lanes) {
  for_each_lane(lanes, [&](int lane) { change(warp * warp_lanes + lane) = barriers_[barrier]; });
}

VectorClock Ordering::past_of(int thread) const {
  VectorClock past = common_.known;
  past |= own_[thread].known;
  return past |= VectorClock(thread_key(block_, thread), now_);
}

void Ordering::fence(int warp, Lanes lanes, FenceScope scope) {
  for_each_lane(lanes, [&](int lane) {
    Knowledge& own = change(warp * warp_lanes + lane);
    own.for_block = past_of(warp * warp_lanes + lane);
    if (scope == FenceScope::device) own.for_device = own.for_block;
  });
}

std::unordered_map<Address, Ordering::Released>& Ordering::released_near(Address address) {
  return space_of(address) == Space::shared ? in_shared_ : in_global_;
}

void Ordering::acquire(int thread, Address address, const Site& site) {
  const auto& all = released_near(address);
  const auto found = all.find(address);
  if (found == all.end()) return;
  if (found->second.block == block_) change(thread).known |= found->second.for_block;
  if (!site.block_scope) change(thread).known |= found->second.for_device;
}

void Ordering::release(int thread, Address address, const Site& site) {
  auto& all = released_near(address);
  if (site.kind == AccessKind::store && !all.empty()) all.erase(address);
  if (!site.is_coherent()) return;
  Knowledge fenced{{}, common_.for_block, common_.for_device};
  fenced.for_block |= own_[thread].for_block;
  fenced.for_device |= own_[thread].for_device;
  if (site.releases) fenced.for_block = fenced.for_device = past_of(thread);
  if (fenced.for_block.empty()) return;

  Released& released = all[address];
  if (std::exchange(released.block, block_) != block_) released.for_block = {};
  released.for_block |= fenced.for_block;
  if (!site.block_scope) released.for_device |= fenced.for_device;
}

void Ordering::observe(int thread, Int64 word) { change(thread).known |= VectorClock(word_key(word), now_); }

bool Ordering::has_observed(int thread, Int64 word, Time time) const { return known(thread, word_key(word)) >= time; }

Time Ordering::known(int thread, Key key) const { return std::max(common_.known.at(key), own_[thread].known.at(key)); }

Lanes Ordering::unordered(const Moment& earlier, int thread) const {
  Lanes lanes = earlier.lanes;
  if (earlier.block == block_) {
    if (earlier.time <= last_barrier_) return 0;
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

#include "core/simulator/races/detector.hpp"

#include "core/simulator/machine/warp.hpp"

namespace bufscope::sim {
namespace {

constexpr std::size_t max_words = std::size_t{1} << 19;
/// Enough for each warp of a block, and for a few from the first blocks.
constexpr std::size_t max_accesses_a_site = 40;
constexpr std::size_t oldest_kept = 4;

using LaneBytes = std::array<std::byte, max_access_bytes>;

/// What the lane loads or stores.
LaneBytes data_of(const Site& site, const Warp& warp, int lane, const std::byte* target) {
  LaneBytes data{};
  if (site.kind == AccessKind::load) std::copy_n(target, site.size, data.begin());
  if (site.kind != AccessKind::store) return data;
  const Int64 size = site.element_bytes();
  for (int i = 0; i < site.count; ++i)
    std::copy_n(warp.cells<std::byte>(site.elements[i]) + lane * std::max<Int64>(size, 4), size, &data[i * size]);
  return data;
}

bool includes(const Moment& moment, const Moment& lanes) {
  return moment.block == lanes.block && moment.warp == lanes.warp && (lanes.lanes & ~moment.lanes) == 0;
}

}  // namespace

RaceDetector::RaceDetector(Grid& checked, SpanMasks watched)
    : checked_(checked), rules_(checked.kernel), watched_(std::move(watched)) {}

void RaceDetector::start_block(Int64 block) {
  block_ = block;
  ordering_.start_block(block);
  shared_words_.clear();
  if (checked_.independent) global_words_.clear();
}

void RaceDetector::set_aside() {
  ordering_.set_aside();
  shared_words_set_aside_[block_].swap(shared_words_);
}

void RaceDetector::take_up(Int64 block) {
  block_ = block;
  ordering_.take_up(block);
  shared_words_.swap(shared_words_set_aside_[block]);
}

void RaceDetector::order_bytes(Address first, Int64 size_bytes) {
  for (Int64 offset = 0; offset < size_bytes; offset += word_bytes) global_words_.erase(first + offset);
}

unsigned RaceDetector::watched_in(Address word) const {
  const auto found = watched_.find(word / span_bytes * span_bytes);
  return found == watched_.end() ? 0 : static_cast<unsigned>(found->second >> (word % span_bytes) & 0xF);
}

void RaceDetector::access(const Site& site, const Warp& warp, Lanes lanes, const Addresses& addresses,
                          const Targets& targets) {
  const Time now = ordering_.tick();
  const std::uint32_t used = site.kind == AccessKind::store ? 0 : rules_.purpose(site).used_bytes;
  const std::uint64_t counted = site.kind == AccessKind::load ? used : bits_between(0, site.size);
  const bool acquires = site.is_coherent() && used != 0 && rules_.purpose(site).decides;
  // At the barrier of a large tile, one lane arrives for its warp and hands the result round with a shuffle.
  const bool acquires_for_warp =
      site.kind == AccessKind::atomic && site.releases && site.block_scope && used != 0 && std::has_single_bit(lanes);
  for_each_lane(lanes, [&](int lane) {
    const Address address = addresses[lane];
    const int thread = warp.index() * warp_lanes + lane;
    if (space_of(address) != Space::shared && space_of(address) != Space::global) return;
    if (address == grid_barrier_address) return;
    if (acquires_for_warp)
      for_each_lane(all_lanes, [&](int other) { ordering_.acquire(thread - lane + other, address, site); });
    else if (acquires)
      ordering_.acquire(thread, address, site);
    const auto skew = static_cast<int>(address % word_bytes);
    for (int start = 0; start < skew + site.size; start += word_bytes) {
      const Address word = address - skew + start;
      WordAccess access{&site, {block_, now, 1U << lane, warp.index()}};
      access.bytes = static_cast<unsigned>(counted << skew >> start) & watched_in(word);
      if (access.bytes == 0) continue;
      const LaneBytes data = data_of(site, warp, lane, targets[lane]);
      for (int i = 0; i < word_bytes; ++i) {
        if ((access.bytes >> i & 1) != 0)
          access.value |= std::to_integer<std::uint32_t>(data[start + i - skew]) << (8 * i);
      }
      touch(word, access, thread);
    }
    if (site.kind != AccessKind::load) ordering_.release(thread, address, site);
  });
}

// Once the table is full no word enters it, so a word has its whole history or none.
RaceDetector::Word* RaceDetector::history_of(Address word, unsigned bytes) {
  auto& words = space_of(word) == Space::shared ? shared_words_ : global_words_;
  if (const auto found = words.find(word); found != words.end()) return &found->second;
  if (words.size() < max_words) return &(words[word] = {words_made_++});
  postponed_[word / span_bytes * span_bytes] |= std::uint64_t{bytes} << (word % span_bytes);
  return nullptr;
}

void RaceDetector::touch(Address address, WordAccess access, int thread) {
  Word* word = history_of(address, access.bytes);
  if (word == nullptr) return;
  const Site& site = *access.site;
  if (site.kind != AccessKind::atomic) note_own_past(*word, access);
  compare(address, *word, access, thread);
  remember(*word, access);
  if (site.kind == AccessKind::store || !site.is_coherent()) return;
  const Purpose& purpose = rules_.purpose(site);
  if (purpose.polls || (site.strong && purpose.decides)) ordering_.observe(thread, word->number);
}

// Only the thread's last access to the word counts.
void RaceDetector::note_own_past(const Word& word, WordAccess& access) {
  const WordAccess* last = nullptr;
  for (const std::vector<WordAccess>& accesses : word.by_site) {
    for (const WordAccess& earlier : accesses) {
      const bool is_own = includes(earlier.moment, access.moment) && (earlier.bytes & access.bytes) != 0;
      if (is_own && (last == nullptr || earlier.moment.time > last->moment.time)) last = &earlier;
    }
  }
  if (last == nullptr) return;
  const bool was_load = last->site->kind == AccessKind::load;
  if (access.site->kind == AccessKind::load) {
    access.stored_before = (!was_load || last->stored_before) && agree(*last, access);
  } else if (was_load && !rules_.purpose(*last->site).polls) {
    access.read_before = last->site;
  }
}

void RaceDetector::compare(Address address, Word& word, const WordAccess& access, int thread) {
  unsigned open = access.bytes;
  for (const std::vector<WordAccess>& accesses : word.by_site) {
    const Site& site = *accesses.front().site;
    const Harm worst = rules_.worst_between(site, *access.site);
    if (worst == Harm::none || (worst == Harm::warning && (open & ~word.warned) == 0)) continue;
    const bool can_be_observed = site.kind != AccessKind::load && site.is_coherent() && !site.block_scope;
    for (const WordAccess& earlier : accesses) {
      const unsigned bytes = earlier.bytes & open;
      const std::optional<RaceKind> kind = bytes == 0 ? std::nullopt : rules_.judge(earlier, access);
      if (!kind || (is_harmless(*kind) && (bytes & ~word.warned) == 0)) continue;
      if (can_be_observed && ordering_.has_observed(thread, word.number, earlier.moment.time)) continue;
      const Lanes lanes = ordering_.unordered(earlier.moment, thread);
      if (lanes == 0) continue;
      const Rival rival{earlier.moment.block, earlier.moment.warp * warp_lanes + std::countr_zero(lanes), site.line,
                        site.kind, *kind};
      report(
          address, bytes,
          {.block = block_, .thread = thread, .line = access.site->line, .access = access.site->kind, .rival = rival});
      if (is_harmless(*kind)) {
        word.warned |= bytes;
      } else {
        open &= ~bytes;
      }
    }
  }
}

void RaceDetector::report(Address address, unsigned bytes, const Witness& witness) {
  const bool is_error = witness.rival && !is_harmless(witness.rival->kind);
  // All lanes store their warp's result in the memory of cooperative groups. The user can do nothing about that.
  const int scratch = checked_.kernel.scratch_slot;
  if (!is_error && scratch != 0 && space_of(address) == Space::shared && shared_slot_of(address) == scratch) return;
  const FaultKind kind = is_error ? FaultKind::race : FaultKind::harmless_race;
  AllocationState* state = checked_.touched(address);
  const std::uint64_t elements =
      state == nullptr ? bytes : state->expected.elements.bits_at(static_cast<Int64>(address - state->first));
  checked_.report_from(address, bytes & elements, kind, state, Zone::elements, witness);
  checked_.report_from(address, bytes & ~elements, kind, state, Zone::padding, witness);
  if (!is_error) return;
  const auto span = watched_.find(address / span_bytes * span_bytes);
  span->second &= ~(std::uint64_t{bytes} << (address % span_bytes));
  if (span->second == 0) watched_.erase(span);
}

void RaceDetector::remember(Word& word, const WordAccess& access) {
  const auto found = std::ranges::find(word.by_site, access.site, [](const auto& all) { return all.front().site; });
  if (found == word.by_site.end()) return word.by_site.push_back({access});
  std::vector<WordAccess>& accesses = *found;
  WordAccess& last = accesses.back();
  const auto traits = [](const WordAccess& one) {
    return std::tie(one.moment.time, one.bytes, one.value, one.read_before, one.stored_before);
  };
  if (traits(last) == traits(access)) {
    last.moment.lanes |= access.moment.lanes;
    return;
  }
  // What races with a thread's earlier access at this instruction races with its later one too.
  for (WordAccess& earlier : accesses) {
    const bool is_replaced = earlier.bytes == access.bytes && includes(earlier.moment, access.moment);
    if (is_replaced && (earlier.value == access.value || access.site->kind == AccessKind::load))
      earlier.moment.lanes &= ~access.moment.lanes;
  }
  std::erase_if(accesses, [](const WordAccess& earlier) { return earlier.moment.lanes == 0; });
  if (accesses.size() == max_accesses_a_site) accesses.erase(accesses.begin() + oldest_kept);
  accesses.push_back(access);
}

SpanMasks RaceDetector::finish() {
  std::map<const AllocationState*, bool> has_errors;
  SpanMasks left;
  for (const auto& [span, bytes] : postponed_) {
    AllocationState& state = *checked_.touched(span);
    if (!has_errors.contains(&state)) has_errors[&state] = !state.result.raced.empty();
    if (has_errors[&state]) {
      state.result.raced.add_word(static_cast<Int64>(span - state.first) / span_bytes, bytes);
    } else {
      left[span] = bytes;
    }
  }
  return left;
}

}  // namespace bufscope::sim

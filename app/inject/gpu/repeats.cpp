#include "app/inject/gpu/repeats.hpp"

namespace bufscope::gpu {
namespace {

constexpr std::size_t max_recent = 16;

bool is_unchanged(const Repeats::Earlier::Seen& seen) {
  return seen.memory->id == seen.id && seen.memory->allocation && seen.memory->changes == seen.changes;
}

bool takes_its_own_results(const sim::Touched& touched) {
  if (touched.has_atomics) return true;
  const auto [first, end] = touched.written.used_words();
  for (Int64 word = first; word < end; ++word) {
    if ((touched.read.word(word) & touched.written.word(word)) != 0) return true;
  }
  return false;
}

}  // namespace

Repeats::Earlier* Repeats::find(const sim::Job& job) {
  for (Earlier& earlier : recent_) {
    if (earlier.job.kernel == job.kernel && earlier.job.shape == job.shape &&
        earlier.job.parameters == job.parameters && earlier.job.local_bytes == job.local_bytes &&
        std::ranges::all_of(earlier.memories, is_unchanged))
      return &earlier;
  }
  return nullptr;
}

void Repeats::note(const sim::Job& job, const sim::Outcome& outcome, const WrittenFacts& facts) {
  bool may_repeat = outcome.faults.empty() && outcome.nested.empty() && !job.kernel->uses_the_heap;
  Earlier earlier{job};
  for (std::size_t i = 0; i < outcome.touched.size(); ++i) {
    Memory& memory = *facts.footsteps[i].first;
    if (!outcome.touched[i].written.empty()) ++memory.changes;
    // The host's own writes are not seen.
    may_repeat =
        may_repeat && !memory.host_reaches() && !memory.allocation->heap && !takes_its_own_results(outcome.touched[i]);
    earlier.memories.push_back({&memory, memory.id, memory.changes});
  }
  if (!may_repeat) return;
  if (recent_.size() == max_recent) recent_.pop_back();
  recent_.push_front(std::move(earlier));
}

}  // namespace bufscope::gpu

#include "app/inject/gpu/hazards.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "app/inject/gpu/gpu.hpp"

namespace bufscope::gpu {
namespace {

constexpr std::size_t max_pending = 64;
constexpr std::size_t max_guarded = 64;

std::optional<Trespass> conflict_between(const Footsteps& now, const Footsteps& earlier) {
  constexpr std::array sorts{&Footsteps::written, &Footsteps::atomic, &Footsteps::read};
  for (const auto mine : sorts) {
    for (const auto theirs : sorts) {
      if (mine == theirs && mine != &Footsteps::written) continue;
      const auto [offset, bytes] = overlap(now.*mine, earlier.*theirs);
      if (bytes > 0)
        return Trespass{.offset = offset,
                        .bytes = bytes,
                        .writes = mine != &Footsteps::read,
                        .pending_writes = theirs != &Footsteps::read};
    }
  }
  return std::nullopt;
}

void report(Call& call, const Memory& memory, Trespass trespass, Int32 pending) {
  trespass.step = call.step();
  trespass.allocation = memory.id;
  trespass.pending = pending;
  call.gpu.recorder.add(trespass);
}

}  // namespace

std::pair<Int64, Int64> overlap(const Stretches& a, const Stretches& b) {
  std::pair<Int64, Int64> shared{0, 0};
  for (auto one = a.begin(), other = b.begin(); one != a.end() && other != b.end();) {
    const Int64 begin = std::max(one->first, other->first);
    const Int64 end = std::min(one->second, other->second);
    if (begin < end) shared = {shared.second == 0 ? begin : shared.first, shared.second + end - begin};
    if (one->second < other->second) {
      ++one;
    } else {
      ++other;
    }
  }
  return shared;
}

void Hazards::note(Call& call, Memory& memory, const Stream& stream, Footsteps steps) {
  std::vector<Pending>& pending = pending_[&memory];
  const sim::VectorClock& host = call.gpu.streams.host;
  std::erase_if(pending, [&](const Pending& earlier) {
    return host.at(earlier.stream) >= earlier.time ||
           (earlier.stream == stream.key && earlier.step != call.step() && earlier.steps == steps);
  });
  for (const Pending& earlier : pending) {
    if (stream.clock.at(earlier.stream) >= earlier.time) continue;
    const std::optional<Trespass> found = conflict_between(steps, earlier.steps);
    if (!found) continue;
    report(call, memory, *found, earlier.step);
    break;
  }
  if (pending.size() == max_pending) pending.erase(pending.begin());
  pending.push_back({stream.key, stream.clock.at(stream.key), call.step(), std::move(steps)});
  const bool has_its_own_pages = memory.host_reaches() && memory.kind != MemoryKind::registered;
  if (has_its_own_pages && guarded_.size() < max_guarded) guarded_.insert(&memory);
}

bool Hazards::note_host(Call& call, Memory& memory, Int64 offset, AccessKind access) {
  if (!memory.allocation || !memory.host_reaches() || memory.kind == MemoryKind::registered) return false;
  // Another thread may have lifted the guard since the fault.
  if (!guarded_.contains(&memory)) return true;
  lift_guards();
  guarded_.erase(&memory);
  if (access == AccessKind::atomic) return true;  // The host and a kernel work on it together.
  const Stretches byte{{offset, offset + 1}};
  const Footsteps steps = access == AccessKind::store ? Footsteps{.written = byte} : Footsteps{.read = byte};
  for (const Pending& earlier : pending_[&memory]) {
    const std::optional<Trespass> found = conflict_between(steps, earlier.steps);
    if (!found || call.gpu.streams.host.at(earlier.stream) >= earlier.time) continue;
    report(call, memory, *found, earlier.step);
    break;
  }
  return true;
}

void Hazards::wait_for(Streams& streams, const sim::VectorClock& work) {
  lift_guards();
  streams.host |= work;
}

void Hazards::forget(const Memory& memory) {
  lift_guards();
  pending_.erase(&memory);
  guarded_.erase(&memory);
}

void Hazards::lift_guards() {
  if (std::exchange(are_lifted_, true)) return;
  for (const Memory* memory : guarded_) protect(*memory, {{0, memory->size_bytes}}, PROT_READ | PROT_WRITE);
}

void Hazards::guard_host(const Streams& streams) {
  if (!std::exchange(are_lifted_, false)) return;
  std::erase_if(guarded_, [&](const Memory* memory) {
    std::vector<Pending>& pending = pending_[memory];
    std::erase_if(pending, [&](const Pending& one) { return streams.host.at(one.stream) >= one.time; });
    for (const Pending& one : pending) protect(*memory, one.steps.read, PROT_READ);
    for (const Pending& one : pending) {
      protect(*memory, one.steps.written, PROT_NONE);
      protect(*memory, one.steps.atomic, PROT_NONE);
    }
    return pending.empty();
  });
}

void Hazards::protect(const Memory& memory, const Stretches& stretches, int allowed) {
  static const Int64 page = ::sysconf(_SC_PAGESIZE);
  for (const auto& [begin, end] : stretches) {
    const Int64 first = round_up(std::max<Int64>(begin, 0), page);
    const Int64 last = end >= memory.size_bytes ? round_up(memory.size_bytes, page) : end / page * page;
    if (first < last) ::mprotect(pointer_to(memory.address + first), last - first, allowed);
  }
}

}  // namespace bufscope::gpu

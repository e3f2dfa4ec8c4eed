#include "core/lab/runner/live_buffer.hpp"

#include "core/simulator/runtime/address_space.hpp"

namespace bufscope {

namespace {

StridedRuns filled_runs(const LiveAllocation& allocation) {
  return allocation.keeps_padding ? runs_of(allocation.footprint) : runs_of(allocation.footprint, allocation.layout);
}

}  // namespace

ByteMask LiveAllocation::surroundings() const {
  const StridedRuns runs = filled_runs(*this);
  const Int64 first_end = runs.first + runs.run_bytes;
  ByteMask mask(footprint.total_bytes(),
                {first_end, runs.stride_bytes - runs.run_bytes, runs.stride_bytes, runs.count - 1});
  mask.add(0, runs.first);
  for (Int64 z = 0; runs.left_out > 0 && z < layout.depth(); ++z)
    mask.add(runs.first + layout.slice(z).bottom() * layout.pitch_bytes,
             runs.first + (z + 1) * layout.slice_pitch_bytes());
  mask.add(first_end + (runs.count - 1) * runs.stride_bytes, mask.size());
  return mask;
}

ByteMask LiveAllocation::poisoned_bytes() const {
  ByteMask mask = surroundings();
  mask |= uninitialised;
  return mask;
}

void LiveBuffer::read(const CopyStore& store, Int64 position, ByteSpan into) const {
  if (allocation->contents.empty()) return memory->read(position - allocation->footprint.front_bytes, into);
  store.read(allocation->contents, position, into);
}

void LiveBuffer::keep_copy(CopyStore& store) const {
  if (allocation->contents.empty()) allocation->contents = store.download(*memory, allocation->footprint, {});
}

void LiveBuffer::update_defined_bytes() const {
  if (sim::Allocation* simulated = memory->simulated())
    simulated->defined =
        ByteMask(allocation->footprint.total_bytes(), filled_runs(*allocation)) - allocation->uninitialised;
}

void LiveBuffer::record_snapshot(const ByteMask& written, const CopyStore& store, Journal& journal,
                                 bool before_launch) const {
  ByteMask& uninitialised = allocation->uninitialised;
  uninitialised -= written;
  if (!journal.keeps_snapshots) return;
  Snapshot snapshot{.allocation = allocation->id, .before_launch = before_launch};
  snapshot.contents = journal.contents().update(allocation->recorded_bytes, allocation->footprint.total_bytes(),
                                                stretches_in(written, chunk_bytes),
                                                [&](Int64 position, ByteSpan into) { read(store, position, into); });
  if (uninitialised.empty()) {
    uninitialised = ByteMask(uninitialised.size());
  } else {
    const ByteView bits = uninitialised.bits();
    snapshot.uninitialised = journal.contents().update(
        allocation->recorded_uninitialised, std::ssize(bits), stretches_in(written, 8 * chunk_bytes),
        [&](Int64 at, ByteSpan into) { std::memcpy(into.data(), &bits[at], into.size()); });
  }
  journal.add(snapshot);
}

Effects StepBuffers::effects_on(const LiveAllocation& allocation) const {
  const auto ids_in = [&](const std::vector<LiveBuffer>& buffers) {
    std::vector<ObjectId> ids;
    for (const LiveBuffer& buffer : buffers) {
      if (buffer.allocation == &allocation && std::ranges::count(ids, buffer.id) == 0) ids.push_back(buffer.id);
    }
    return ids;
  };
  return {.allocation = allocation.id, .given = ids_in(passed), .outputs = ids_in(must_write)};
}

std::vector<StridedRuns> StepBuffers::likely_runs(const LiveAllocation& allocation) const {
  std::vector<StridedRuns> runs;
  for (const Layout& layout : layouts_in(allocation, passed)) runs.push_back(runs_of(allocation.footprint, layout));
  runs.push_back(runs_of(allocation.footprint, allocation.layout));
  return runs;
}

std::vector<Layout> layouts_in(const LiveAllocation& allocation, const std::vector<LiveBuffer>& buffers) {
  std::vector<Layout> layouts;
  for (const LiveBuffer& buffer : buffers) {
    if (buffer.allocation == &allocation) layouts.push_back(buffer.layout);
  }
  return layouts;
}

std::vector<LiveBuffer> pointed_to(std::vector<LiveBuffer> holders, const std::vector<LiveBuffer>& candidates,
                                   const CopyStore& store) {
  std::map<std::uint64_t, LiveBuffer> by_end;
  for (const LiveBuffer& buffer : candidates) {
    if (const auto start = buffer.memory->address())
      by_end[*start + buffer.allocation->footprint.size_bytes] = buffer.whole();
  }
  std::vector<LiveBuffer> found;
  std::vector<std::uint64_t> words;
  for (std::size_t next = 0; next < holders.size() && !by_end.empty(); ++next) {
    const LiveBuffer holder = holders[next];
    const Footprint& footprint = holder.allocation->footprint;
    const std::uint64_t lowest = *by_end.begin()->second.memory->address();
    const std::uint64_t highest = by_end.rbegin()->first;
    for (Int64 offset = 0; offset < footprint.size_bytes; offset += chunk_bytes) {
      words.resize(std::min(chunk_bytes, footprint.size_bytes - offset) / 8);
      holder.read(store, footprint.front_bytes + offset, std::as_writable_bytes(std::span(words)));
      for (const std::uint64_t word : words) {
        const auto target = word < lowest || word >= highest ? by_end.end() : by_end.upper_bound(word);
        if (target == by_end.end() || word < *target->second.memory->address()) continue;
        holders.push_back(found.emplace_back(target->second));
        by_end.erase(target);
      }
    }
  }
  return found;
}

}  // namespace bufscope

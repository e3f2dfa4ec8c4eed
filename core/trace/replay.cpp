#include "core/trace/replay.hpp"

#include <algorithm>
#include <deque>

#include "core/simulator/runtime/loaded_module.hpp"

namespace bufscope::sim {
namespace {

constexpr Int64 max_part_bytes = Int64{1} << 28;

/// All of it, as a string or a vector.
template <class Sequence>
Sequence read_all(const Recording& recording, ContentsId id) {
  ContentsReader reader = recording.reader(id);
  if (reader.size_bytes() > max_part_bytes) recording.file->damaged("a trace is too large");
  Sequence all;
  all.resize(reader.size_bytes() / sizeof all[0]);
  reader.read(0, std::as_writable_bytes(std::span(all)));
  return all;
}

}  // namespace

Replay::Replay(SharedRecording recording, StepNumber step)
    : recording_(std::move(recording)), trace_(*recording_->trace_at(step)) {
  if (trace_.ptx == ContentsId{})
    refuse(
        "the inputs of this launch were not kept, so it cannot run again. Those of launches with findings are kept "
        "first");
  AddressSpace memory;
  LoadedModule module(memory, {trace_.ptx_name, read_all<std::string>(*recording_, trace_.ptx)}, trace_.variables);
  job_ = {module.kernel(trace_.entry), trace_.shape, read_all<Bytes>(*recording_, trace_.parameters),
          trace_.local_bytes};
  Textures textures;
  for (const Texture& texture : trace_.textures) textures[texture.handle] = texture;
  job_.textures = std::make_shared<const Textures>(std::move(textures));
  has_variables_ = !module.variables().empty();
}

ContentsReader Replay::contents_before(const TracedBuffer& buffer) const {
  if (buffer.allocation == ObjectId{}) {
    const Tiling* tiling = recording_->tiling_at(trace_.step);
    return recording_->reader(tiling == nullptr ? ContentsId{} : tiling->bitmap);
  }
  const Snapshot* before = recording_->object(buffer.allocation).snapshot_before(trace_.step);
  return recording_->reader(before == nullptr ? ContentsId{} : before->contents);
}

const TracedBuffer* Replay::buffer_of(ObjectId allocation) const {
  const auto found = std::ranges::find(trace_.buffers, allocation, &TracedBuffer::allocation);
  return found == trace_.buffers.end() ? nullptr : &*found;
}

const TracedBuffer* Replay::buffer_at(Address address) const {
  const auto found = std::ranges::find(trace_.buffers, base_of_region(region_of(address)), &TracedBuffer::address);
  return found == trace_.buffers.end() ? nullptr : &*found;
}

std::vector<Reach> Replay::reaches_of(const TracedBuffer& buffer) const {
  auto reaches = read_all<std::vector<Reach>>(*recording_, buffer.reach);
  if (std::ssize(reaches) != ceil_div(volume(trace_.shape.grid), trace_.blocks_per_group))
    recording_->file->damaged("a trace has the wrong number of groups");
  return reaches;
}

std::vector<BlockRange> Replay::blocks_touching(const TracedBuffer& buffer, Reach offsets) const {
  std::vector<BlockRange> blocks;
  Int64 first = 0;
  for (const Reach& reach : reaches_of(buffer)) {
    const Int64 end = std::min(first + trace_.blocks_per_group, volume(trace_.shape.grid));
    if (reach.begin < reach.end && reach.begin < offsets.end && offsets.begin < reach.end)
      blocks.emplace_back(first, end);
    first = end;
  }
  return blocks;
}

void Replay::run(std::vector<BlockRange> blocks, const Observer& observer, const std::stop_token& stop,
                 Int64 max_steps) const {
  if (blocks.empty()) return;
  if (!trace_.independent)
    blocks = {{0, trace_.shape.is_cooperative ? volume(trace_.shape.grid) : blocks.back().second}};
  AddressSpace memory;
  std::optional<LoadedModule> module;
  if (has_variables_) module.emplace(memory, *job_.kernel->source, trace_.variables);
  std::vector<std::shared_ptr<Allocation>> buffers;
  for (const TracedBuffer& traced : trace_.buffers) {
    ContentsReader reader = contents_before(traced);
    const Footprint footprint = traced.allocation == ObjectId{} ? Footprint{0, reader.size_bytes(), 0}
                                                                : recording_->object(traced.allocation).footprint;
    if (memory.near(traced.address) == nullptr) buffers.push_back(memory.allocate_at(traced.address, footprint));
    Allocation& allocation = *memory.near(traced.address);
    if (traced.heap != ContentsId{})
      allocation.heap.emplace(footprint.size_bytes, read_all<Bytes>(*recording_, traced.heap));
    if (allocation.footprint != footprint) recording_->file->damaged("a trace has two buffers at one address");
    if (traced.host_address != 0) memory.add_alias(traced.host_address, traced.address, 0, footprint.size_bytes);
    const ByteSpan bytes = allocation.bytes();

    // Only what these blocks touch is read.
    const std::vector<Reach> reaches = reaches_of(traced);
    Reach needed{footprint.total_bytes(), -footprint.front_bytes};
    for (const BlockRange& range : blocks) {
      for (Int64 group = range.first / trace_.blocks_per_group; group * trace_.blocks_per_group < range.second;
           ++group) {
        const Reach& reach = reaches.at(group);
        if (reach.begin < reach.end) needed = {std::min(needed.begin, reach.begin), std::max(needed.end, reach.end)};
      }
    }
    const Int64 end = std::min(needed.end, footprint.size_bytes + footprint.rear_bytes) + footprint.front_bytes;
    for (Int64 at = std::max(needed.begin, -footprint.front_bytes) + footprint.front_bytes; at < end;
         at += chunk_bytes) {
      if (stop.stop_requested()) throw Cancelled();
      reader.read(at, bytes.subspan(at, std::min(chunk_bytes, end - at)));
    }
  }
  static_cast<void>(simulate(
      job_, memory,
      {.checked = false, .stop = stop, .max_steps = max_steps, .observer = observer, .only = std::move(blocks)}));
}

}  // namespace bufscope::sim

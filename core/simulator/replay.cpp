#include "core/simulator/replay.hpp"

#include <algorithm>
#include <deque>

#include "core/simulator/ptx/parser.hpp"

namespace bufscope::sim {
namespace {

constexpr Int64 max_part_bytes = Int64{1} << 28;

/// All of it, as a string or a vector.
template <class Sequence>
Sequence read_all(const Recording& recording, ContentsId id) {
  ContentsReader reader = recording.reader(id);
  if (reader.size_bytes() > max_part_bytes) recording.file().damaged("a trace is too large");
  Sequence all;
  all.resize(reader.size_bytes() / sizeof all[0]);
  reader.read(0, std::as_writable_bytes(std::span(all)));
  return all;
}

}  // namespace

Replay::Replay(SharedRecording recording, StepNumber step)
    : recording_(std::move(recording)), trace_(*recording_->trace_at(step)) {
  const auto source = std::make_shared<const Ptx>(Ptx{trace_.ptx_name, read_all<std::string>(*recording_, trace_.ptx)});
  job_ = {decode_kernel(source, parse_ptx(source->text, source->name), trace_.entry), trace_.shape,
          read_all<Bytes>(*recording_, trace_.parameters), trace_.local_bytes};
  for (const TracedBuffer& buffer : trace_.buffers) {
    const Int64 region = region_of(buffer.address);
    if (region < first_buffer_region || region >= first_buffer_region + buffer_regions)
      recording_->file().damaged("a trace has an impossible address");
  }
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
    recording_->file().damaged("a trace has the wrong number of groups");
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

void Replay::run(std::vector<BlockRange> blocks, const Observer& observer, const std::stop_token& stop) const {
  if (blocks.empty()) return;
  if (!trace_.independent) blocks = {{0, blocks.back().second}};
  std::deque<ZeroPages> memory;
  std::vector<Buffer> buffers;
  for (const TracedBuffer& traced : trace_.buffers) {
    const RecordedObject* object = traced.allocation == ObjectId{} ? nullptr : &recording_->object(traced.allocation);
    const Snapshot* before = object == nullptr ? nullptr : object->snapshot_after(trace_.step - 1);
    ContentsReader reader =
        recording_->reader(before != nullptr ? before->contents : recording_->launch_up_to(trace_.step)->bitmap);
    const Footprint footprint = object != nullptr ? object->footprint : Footprint{0, reader.size_bytes(), 0};
    const ByteSpan bytes = memory.emplace_back(footprint.total_bytes()).bytes();
    buffers.push_back({traced.address, bytes, footprint});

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
  static_cast<void>(
      simulate(job_, buffers, {.checked = false, .stop = stop, .observer = observer, .only = std::move(blocks)}));
}

}  // namespace bufscope::sim

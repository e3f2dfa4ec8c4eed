#include "core/lab/runner/host_copy.hpp"

#include <algorithm>

namespace bufscope {
namespace {

Int64 size_of_segment(Int64 index, Int64 total_bytes) {
  return std::min(segment_bytes, total_bytes - index * segment_bytes);
}

bool equal(ByteView a, ByteView b) { return std::memcmp(a.data(), b.data(), a.size()) == 0; }

}  // namespace

HostCopy CopyStore::download(const DeviceMemory& memory, const Footprint& footprint,
                             const std::vector<const HostCopy*>& similar) {
  HostCopy copy(ceil_div(footprint.total_bytes(), segment_bytes));
  for (Int64 i = 0; i < std::ssize(copy); ++i) {
    const ByteSpan now = ByteSpan(first_).first(size_of_segment(i, footprint.total_bytes()));
    memory.read(i * segment_bytes - footprint.front_bytes, now);
    const auto same = std::ranges::find_if(
        similar, [&](const HostCopy* other) { return equal(now, get((*other)[i], std::ssize(now), second_)); });
    // A buffer of one value is the same segment all through.
    const bool repeats = same == similar.end() && i > 0 &&
                         std::memcmp(now.data(), now.data() + 8, std::max<Int64>(std::ssize(now) - 8, 0)) == 0 &&
                         equal(now, get(copy[i - 1], std::ssize(now), second_));
    copy[i] = same != similar.end() ? (**same)[i] : repeats ? copy[i - 1] : put(now);
  }
  return copy;
}

void CopyStore::upload(const DeviceMemory& memory, const Footprint& footprint, const HostCopy& wanted,
                       HostCopy& on_device) {
  for (Int64 i = 0; i < std::ssize(wanted); ++i) {
    if (wanted[i] == on_device[i]) continue;
    memory.write(i * segment_bytes - footprint.front_bytes,
                 get(wanted[i], size_of_segment(i, footprint.total_bytes()), first_));
  }
  on_device = wanted;
}

HostCopy CopyStore::replaced(const HostCopy& copy, const ByteMask& mask,
                             const std::function<void(Int64, ByteSpan)>& fill) {
  HostCopy result = copy;
  for (Int64 i = 0; i < std::ssize(copy); ++i) {
    const Int64 start = i * segment_bytes;
    const Int64 size = size_of_segment(i, mask.size());
    if (mask.find(true, start, start + size) == start + size) continue;
    const ByteView old = get(copy[i], size, first_);
    const ByteSpan changed = ByteSpan(second_).first(size);
    std::memcpy(changed.data(), old.data(), size);
    mask.for_each_run(start, start + size,
                      [&](Int64 begin, Int64 end) { fill(begin, changed.subspan(begin - start, end - begin)); });
    if (!equal(old, changed)) result[i] = put(changed);
  }
  return result;
}

void CopyStore::add_differences(const HostCopy& a, const HostCopy& b, ByteMask& mask) {
  for (Int64 i = 0; i < std::ssize(a); ++i) {
    if (a[i] == b[i]) continue;
    const Int64 size = size_of_segment(i, mask.size());
    mask.add_differences(i * segment_bytes, get(a[i], size, first_), get(b[i], size, second_));
  }
}

void CopyStore::read(const HostCopy& copy, Int64 position, ByteSpan into) const {
  while (!into.empty()) {
    const Int64 count = std::min(std::ssize(into), segment_bytes - position % segment_bytes);
    file_.read_at(*copy[position / segment_bytes] + position % segment_bytes, into.first(count));
    position += count;
    into = into.subspan(count);
  }
}

StoredSegment CopyStore::put(ByteView bytes) {
  if (free_.empty()) free_.push_back(std::exchange(end_, end_ + segment_bytes));
  const Int64 place = free_.back();
  file_.write_at(place, bytes);
  free_.pop_back();
  return {new Int64(place), [this](const Int64* freed) {
            free_.push_back(*freed);
            delete freed;
          }};
}

ByteSpan CopyStore::get(const StoredSegment& segment, Int64 size, Bytes& buffer) const {
  const ByteSpan bytes = ByteSpan(buffer).first(size);
  file_.read_at(*segment, bytes);
  return bytes;
}

}  // namespace bufscope

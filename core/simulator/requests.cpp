#include "core/simulator/requests.hpp"

#include <algorithm>

#include "core/geometry/layout.hpp"

namespace bufscope::sim {

// A cache line's two spans start their searches at the same entry, so the second passes the first.
inline void SpanAccesses::add(Address span, std::uint64_t bytes, int lane) {
  auto entry = static_cast<std::uint8_t>(span / cache_line_bytes * 0x9E37'79B9'7F4A'7C15 >> 56);
  bool is_line_known = false;
  for (; places_[entry] != 0; ++entry) {
    SpanAccess& access = accesses_[places_[entry] - 1];
    if (access.span == span) {
      access.bytes |= bytes;
      access.lanes |= 1U << lane;
      return;
    }
    if (access.span == (span ^ span_bytes)) is_line_known = true;
  }
  accesses_[count_++] = {span, bytes, 1U << lane};
  places_[entry] = static_cast<std::uint8_t>(count_);
  if (!is_line_known) ++lines_;
}

SpanAccesses::SpanAccesses(const Addresses& addresses, Lanes lanes, int size) {
  const std::uint64_t bytes = bits_between(0, size);
  for_each_lane(lanes, [&](int lane) {
    const Address within = addresses[lane] % span_bytes;
    const Address span = addresses[lane] - within;
    add(span, bytes << within, lane);
    if (within + size > span_bytes) add(span + span_bytes, bytes >> (span_bytes - within), lane);
  });
}

Counts wavefronts(const Addresses& addresses, Lanes lanes, int size) {
  Counts counts{.requests = 1};
  const int together = static_cast<int>(std::min<Int64>(warp_lanes, shared_banks * bank_bytes / size));
  for (int first = 0; first < warp_lanes; first += together) {
    const auto group = static_cast<Lanes>(lanes & bits_between(first, first + together));
    if (group == 0) continue;
    std::array<std::array<Address, warp_lanes>, shared_banks> words;
    std::array<std::uint8_t, shared_banks> turns{};
    for_each_lane(group, [&](int lane) {
      const Address start = addresses[lane] / bank_bytes;
      for (Address word = start; word <= start + (addresses[lane] % bank_bytes + size - 1) / bank_bytes; ++word) {
        auto& queue = words[word % shared_banks];
        std::uint8_t& length = turns[word % shared_banks];
        if (std::find(queue.begin(), queue.begin() + length, word) == queue.begin() + length) queue[length++] = word;
      }
    });
    counts.cost += std::ranges::max(turns);
    ++counts.ideal;
  }
  return counts;
}

LanePattern pattern_of(const Addresses& addresses, Lanes lanes, int size) {
  std::vector<Address> active;
  for_each_lane(lanes, [&](int lane) { active.push_back(addresses[lane]); });
  LanePattern pattern{.size_bytes = size,
                      .stride_bytes = active.size() > 1 ? static_cast<Int64>(active[1] - active[0]) : size,
                      .offset_bytes = static_cast<Int64>(active[0] % sector_bytes),
                      .run = 1,
                      .lanes = std::popcount(lanes)};
  while (pattern.run < pattern.lanes &&
         static_cast<Int64>(active[pattern.run] - active[pattern.run - 1]) == pattern.stride_bytes)
    ++pattern.run;
  return pattern;
}

}  // namespace bufscope::sim

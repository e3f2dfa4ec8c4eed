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

// No branch here depends on where a lane lies, so scattered lanes cost no more than others.
void SpanAccesses::add_nearby(const Addresses& addresses, Lanes lanes, int size, Address base) {
  std::array<std::uint64_t, 64> bytes_in;
  std::array<Lanes, 64> lanes_in{};
  std::uint64_t present = 0;
  for_each_lane(lanes, [&](int lane) { bytes_in[(addresses[lane] - base) / span_bytes] = 0; });
  const std::uint64_t bytes = bits_between(0, size);
  for_each_lane(lanes, [&](int lane) {
    const Address offset = addresses[lane] - base;
    bytes_in[offset / span_bytes] |= bytes << offset % span_bytes;
    lanes_in[offset / span_bytes] |= 1U << lane;
    present |= std::uint64_t{1} << offset / span_bytes;
  });
  lines_ = std::popcount((present | present >> 1) & 0x5555'5555'5555'5555);
  int count = 0;
  for (; present != 0; present &= present - 1) {
    const int index = std::countr_zero(present);
    accesses_[count++] = {base + index * span_bytes, bytes_in[index], lanes_in[index]};
  }
  count_ = count;
}

SpanAccesses::SpanAccesses(const Addresses& addresses, Lanes lanes, int size) {
  constexpr Address nearby_bytes = 64 * span_bytes;
  Address lowest = ~Address{0};
  Address highest = 0;
  Address all_bits = 0;
  for_each_lane(lanes, [&](int lane) {
    lowest = std::min(lowest, addresses[lane]);
    highest = std::max(highest, addresses[lane]);
    all_bits |= addresses[lane];
  });
  const Address base = lowest - lowest % cache_line_bytes;
  if (lanes != 0 && (all_bits & (size - 1)) == 0 && highest - base < nearby_bytes) {
    add_nearby(addresses, lanes, size, base);
    return;
  }
  places_ = {};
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

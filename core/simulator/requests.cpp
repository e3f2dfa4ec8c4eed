#include "core/simulator/requests.hpp"

#include <algorithm>

#include "core/geometry/layout.hpp"

namespace bufscope::sim {

SpanAccess& SpanAccesses::access_at(Address span) {
  for (int i = span <= highest_ ? count_ - 1 : -1; i >= 0; --i) {
    if (accesses_[i].span == span) return accesses_[i];
  }
  highest_ = std::max(highest_, span);
  return accesses_[count_++] = {span, 0, 0};
}

SpanAccesses::SpanAccesses(const Addresses& addresses, Lanes lanes, int size) {
  const Address first = addresses[0];
  Address irregular = ~lanes | first % size | (first >> 63);
  for (unsigned lane = 0, offset = 0; lane < warp_lanes; ++lane, offset += size)
    irregular |= addresses[lane] ^ (first + offset);
  if (irregular == 0) {
    // The usual request: all lanes side by side.
    const int shift = std::countr_zero(static_cast<unsigned>(size));
    for (Int64 begin = static_cast<Int64>(first % span_bytes); begin + warp_lanes * size > 0; begin -= span_bytes) {
      accesses_[count_++] = {first - begin, bits_between(begin, begin + warp_lanes * size),
                             static_cast<Lanes>(bits_between(-begin >> shift, (span_bytes - begin) >> shift))};
    }
    return;
  }
  const std::uint64_t bytes = bits_between(0, size);
  SpanAccess* access = nullptr;
  for_each_lane(lanes, [&](int lane) {
    const Address within = addresses[lane] % span_bytes;
    const Address span = addresses[lane] - within;
    if (access == nullptr || access->span != span) access = &access_at(span);
    access->bytes |= bytes << within;
    access->lanes |= 1U << lane;
    if (within + size <= span_bytes) return;
    access = &access_at(span + span_bytes);
    access->bytes |= bytes >> (span_bytes - within);
    access->lanes |= 1U << lane;
  });
}

Counts SpanAccesses::sectors() const {
  Counts counts{.requests = 1};
  Address highest = 0;
  for (const SpanAccess& access : *this) {
    counts.cost += (access.bytes >> sector_bytes != 0 ? 1 : 0) + (access.bytes << sector_bytes != 0 ? 1 : 0);
    counts.bytes += access.bytes == ~std::uint64_t{0} ? span_bytes : std::popcount(access.bytes);
    const Address other_half = access.span ^ span_bytes;
    const bool line_seen = other_half <= highest && std::any_of(begin(), &access, [&](const SpanAccess& earlier) {
                             return earlier.span == other_half;
                           });
    counts.cache_lines += line_seen ? 0 : 1;
    highest = std::max(highest, access.span);
  }
  counts.ideal = ceil_div(counts.bytes, sector_bytes);
  return counts;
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

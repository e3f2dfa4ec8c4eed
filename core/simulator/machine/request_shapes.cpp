#include "core/simulator/machine/request_shapes.hpp"

#include <algorithm>

namespace bufscope::sim {
namespace {

constexpr Int64 budget_bytes = Int64{2} << 20;

RequestShape::Group group_at(const RequestShape& shape, int first) {
  using Group = RequestShape::Group;
  bool side_by_side = true;
  bool same_address = true;
  for (int i = 0; i < RequestShape::group_lanes; ++i) {
    if ((shape.lanes >> (first + i) & 1) == 0) return Group::apart;
    side_by_side = side_by_side && shape.offsets[first + i] == shape.offsets[first] + i * shape.size;
    same_address = same_address && shape.offsets[first + i] == shape.offsets[first];
  }
  if (side_by_side) return Group::side_by_side;
  return same_address ? Group::same_address : Group::apart;
}

void describe(RequestShape& shape) {
  shape.begin = std::ranges::min(shape.offsets);
  shape.end = Int64{std::ranges::max(shape.offsets)} + shape.size;
  shape.is_one_run = shape.lanes == all_lanes;
  for (int lane = 0; lane < warp_lanes; ++lane) {
    if (shape.offsets[lane] != lane * shape.size) shape.is_one_run = false;
  }
  for (int group = 0; group < std::ssize(shape.groups); ++group)
    shape.groups[group] = group_at(shape, group * RequestShape::group_lanes);
  shape.placed.resize(cache_line_bytes);
}

SpanShare share_of(const SpanAccess& access, const Addresses& addresses, int size) {
  SpanShare share;
  for_each_lane(access.lanes, [&](int lane) {
    const auto start = static_cast<Int64>(addresses[lane] - access.span);
    const std::uint64_t bytes = bits_between(start, start + size);
    const bool is_taken = (share.bytes & bytes) != 0;
    const int mark = is_taken ? share.lane_at[start] | SpanShare::more_lanes : lane;
    std::fill_n(&share.lane_at[start], size, static_cast<std::uint16_t>(mark));
    share.bytes_of_many |= share.bytes & bytes;
    share.bytes |= bytes;
  });
  return share;
}

}  // namespace

RequestShape* RequestShapes::find(const Address* addresses, Lanes lanes, int size, bool is_shared, bool may_add) {
  constexpr Address reach = Address{1} << 30;
  const Address first = addresses[std::countr_zero(lanes)];
  std::array<std::int32_t, warp_lanes> offsets{};
  std::uint64_t hash = scramble(std::uint64_t{lanes} << 32 | static_cast<unsigned>(2 * size + (is_shared ? 1 : 0)));
  bool is_usable = true;
  for_each_lane(lanes, [&](int lane) {
    const Address offset = addresses[lane] - first;
    is_usable &= offset + reach < 2 * reach && (offset & (size - 1)) == 0;
    offsets[lane] = static_cast<std::int32_t>(offset);
    hash = std::rotl(hash, 7) + offset * 0x9E37'79B9'7F4A'7C15;
  });
  if (!is_usable) return nullptr;
  if (const auto known = by_hash_.find(hash); known != by_hash_.end()) {
    RequestShape& shape = known->second;
    const bool is_it = shape.offsets == offsets && shape.lanes == lanes && shape.size == size;
    return is_it && shape.is_shared == is_shared ? &shape : nullptr;
  }
  if (!may_add || used_bytes_ > budget_bytes) return nullptr;
  used_bytes_ += Int64{sizeof(RequestShape)} + cache_line_bytes * Int64{sizeof(void*)};
  RequestShape& shape = by_hash_[hash] = {.offsets = offsets, .lanes = lanes, .size = size, .is_shared = is_shared};
  describe(shape);
  return &shape;
}

const PlacedShape* RequestShapes::add_place(RequestShape& shape, Address first) {
  if (used_bytes_ > 2 * budget_bytes) return nullptr;
  const Address start = first_device_address + first;
  Addresses addresses{};
  for (int lane = 0; lane < warp_lanes; ++lane) addresses[lane] = start + shape.offsets[lane];
  const SpanAccesses accesses(addresses, shape.lanes, shape.size);
  auto placed = std::make_unique<PlacedShape>();
  placed->counts = shape.is_shared ? wavefronts(addresses, shape.lanes, shape.size) : accesses.sectors();
  placed->spans.reserve(accesses.end() - accesses.begin());
  for (const SpanAccess& access : accesses)
    placed->spans.emplace_back(share_of(access, addresses, shape.size)).number =
        static_cast<Int64>(access.span / span_bytes - start / span_bytes);
  used_bytes_ += std::ssize(placed->spans) * Int64{sizeof(SpanShare)};
  return (shape.placed[first] = std::move(placed)).get();
}

}  // namespace bufscope::sim

// Requests whose lanes lie alike touch memory alike, so that is worked out once for them all.
#pragma once

#include <unordered_map>

#include "core/simulator/requests.hpp"

namespace bufscope::sim {

/// What a request touches of one span.
struct SpanShare {
  /// Marks a byte in `lane_at` that higher lanes touch too.
  static constexpr std::uint16_t more_lanes = 1U << 10;

  Int64 number = 0;  ///< Of the span, counted from that of the first lane.
  std::uint64_t bytes = 0;
  std::uint64_t bytes_of_many = 0;                  ///< Those that several lanes touch.
  std::array<std::uint16_t, span_bytes> lane_at{};  ///< The lowest that touches each byte.
};

/// A shape at one place within a cache line.
struct PlacedShape {
  Counts counts;
  std::vector<SpanShare> spans;
};

/// How a request's lanes lie from its first active one. Each lane is aligned if the first is.
struct RequestShape {
  static constexpr int group_lanes = 8;
  /// How a group of lanes that are all active can be moved at once.
  enum class Group : std::uint8_t { apart, side_by_side, same_address };

  /// Whether the lanes' addresses lie so.
  [[nodiscard]] bool fits(const Address* addresses, Lanes active) const {
    if (active != lanes) return false;
    const Address first = addresses[std::countr_zero(active)];
    Address differing = 0;
    if (active == all_lanes) {
      for (int lane = 0; lane < warp_lanes; ++lane) differing |= (addresses[lane] - first) ^ Int64 { offsets[lane] };
    } else {
      for (std::uint64_t lane = 0; lane < warp_lanes; ++lane)
        differing |= ((addresses[lane] - first) ^ Int64{offsets[lane]}) & (0 - (std::uint64_t{active} >> lane & 1));
    }
    return differing == 0;
  }

  std::array<std::int32_t, warp_lanes> offsets{};
  Lanes lanes = 0;
  int size = 0;
  bool is_shared = false;
  bool is_one_run = false;  ///< All lanes are active, and lie side by side.
  std::array<Group, warp_lanes / group_lanes> groups{};
  Int64 begin = 0;  ///< The offset of its lowest byte.
  Int64 end = 0;
  std::vector<std::unique_ptr<PlacedShape>> placed;  ///< By the first lane's address in a cache line, once needed.
};

/// The shapes that one worker has seen.
class RequestShapes {
 public:
  /// Null for lanes that are misaligned or far apart, or when there is no room for more shapes.
  [[nodiscard]] RequestShape* find(const Address* addresses, Lanes lanes, int size, bool is_shared, bool may_add);

  /// `first` is aligned. Null when there is no room for more.
  [[nodiscard]] const PlacedShape* place(RequestShape& shape, Address first) {
    const std::unique_ptr<PlacedShape>& placed = shape.placed[first % cache_line_bytes];
    return placed ? placed.get() : add_place(shape, first % cache_line_bytes);
  }

 private:
  [[nodiscard]] const PlacedShape* add_place(RequestShape& shape, Address first);

  std::unordered_map<std::uint64_t, RequestShape> by_hash_;
  Int64 used_bytes_ = 0;
};

}  // namespace bufscope::sim

// What one warp-wide access costs under NVIDIA's documented rules.
#pragma once

#include <array>

#include "core/geometry/byte_mask.hpp"
#include "core/simulator/executable.hpp"

namespace bufscope::sim {

using Addresses = std::array<Address, warp_lanes>;

/// Bookkeeping goes by spans of this many bytes, which one word can mask.
inline constexpr Int64 span_bytes = 64;

/// What a request touches of one span.
struct SpanAccess {
  Address span;  ///< Its first address.
  std::uint64_t bytes;
  Lanes lanes;
};

/// The bytes of one request, with one access for each span.
class SpanAccesses {
 public:
  SpanAccesses(const Addresses& addresses, Lanes lanes, int size);

  [[nodiscard]] const SpanAccess* begin() const { return accesses_.data(); }
  [[nodiscard]] const SpanAccess* end() const { return accesses_.data() + count_; }
  /// In global memory a request costs the distinct 32 B sectors that it touches.
  [[nodiscard]] Counts sectors() const {
    Counts counts{.requests = 1, .cache_lines = lines_};
    for (const SpanAccess& access : *this) {
      counts.cost += (access.bytes >> sector_bytes != 0 ? 1 : 0) + (access.bytes << sector_bytes != 0 ? 1 : 0);
      counts.bytes += std::popcount(access.bytes);
    }
    counts.ideal = ceil_div(counts.bytes, sector_bytes);
    return counts;
  }

 private:
  void add(Address span, std::uint64_t bytes, int lane);
  /// For lanes that lie within 64 spans from `base`, a cache line's start, and cross into no second span.
  void add_nearby(const Addresses& addresses, Lanes lanes, int size, Address base);

  std::array<SpanAccess, std::size_t{2} * warp_lanes> accesses_;
  int count_ = 0;
  int lines_ = 0;
  std::array<std::uint8_t, 256> places_;  ///< Open hashing by span: its place in `accesses_`, plus one.
};

/// In shared memory, different words of one bank take turns. Accesses of 8 and 16 B are served half and a quarter of
/// the warp at a time.
[[nodiscard]] Counts wavefronts(const Addresses& addresses, Lanes lanes, int size);

[[nodiscard]] LanePattern pattern_of(const Addresses& addresses, Lanes lanes, int size);

}  // namespace bufscope::sim

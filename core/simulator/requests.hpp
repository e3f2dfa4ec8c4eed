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
  [[nodiscard]] Counts sectors() const;

 private:
  SpanAccess& access_at(Address span);

  std::array<SpanAccess, std::size_t{2} * warp_lanes> accesses_;
  int count_ = 0;
  Address highest_ = 0;
};

/// In shared memory, different words of one bank take turns. Accesses of 8 and 16 B are served half and a quarter of
/// the warp at a time.
[[nodiscard]] Counts wavefronts(const Addresses& addresses, Lanes lanes, int size);

[[nodiscard]] LanePattern pattern_of(const Addresses& addresses, Lanes lanes, int size);

}  // namespace bufscope::sim

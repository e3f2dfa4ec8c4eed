// What one warp-wide access costs under NVIDIA's documented rules.
#pragma once

#include <array>

#include "core/simulator/executable.hpp"

namespace bufscope::sim {

using Addresses = std::array<Address, warp_lanes>;

/// Bookkeeping goes by spans of this many bytes, which one word can mask.
inline constexpr Int64 span_bytes = 64;

/// The bits from `begin` up to `end`, either of which may lie outside the word.
[[nodiscard]] constexpr std::uint64_t bits_between(Int64 begin, Int64 end) {
  const auto below = [](Int64 bit) {
    return bit <= 0 ? 0 : bit >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << bit) - 1;
  };
  return below(end) & ~below(begin);
}

/// What a request touches of one span.
struct Piece {
  Address span;  ///< Its first address.
  std::uint64_t bytes;
  Lanes lanes;
};

/// The bytes of one request, with one piece for each span.
class Pieces {
 public:
  Pieces(const Addresses& addresses, Lanes lanes, int size);

  [[nodiscard]] const Piece* begin() const { return pieces_.data(); }
  [[nodiscard]] const Piece* end() const { return pieces_.data() + count_; }
  /// In global memory a request costs the distinct 32 B sectors that it touches.
  [[nodiscard]] Counts sectors() const;

 private:
  Piece& piece_at(Address span);

  std::array<Piece, std::size_t{2} * warp_lanes> pieces_;
  int count_ = 0;
  Address highest_ = 0;
};

/// In shared memory, different words of one bank take turns. Accesses of 8 and 16 B are served half and a quarter of
/// the warp at a time.
[[nodiscard]] Counts wavefronts(const Addresses& addresses, Lanes lanes, int size);

}  // namespace bufscope::sim

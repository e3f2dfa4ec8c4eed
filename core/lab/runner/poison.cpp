#include "core/lab/runner/poison.hpp"

#include <algorithm>

namespace bufscope {
namespace {

constexpr std::uint64_t every_byte = 0x0101010101010101U;

/// A poisoned scalar has the bits `fixed`, and random ones under `varying`.
struct Pattern {
  std::uint64_t fixed;
  std::uint64_t varying;
};

Pattern pattern_of(Scalar scalar, Poison::Side side) {
  const bool high = side == Poison::Side::high;
  const unsigned top_shift = 8U * (size_bytes(scalar) - 1U);
  const std::uint64_t lower_bytes = every_byte & ((std::uint64_t{1} << top_shift) - 1);
  const auto with_top = [&](std::uint64_t fixed, std::uint64_t varying) {
    return Pattern{fixed << top_shift | (high ? lower_bytes * 0x80 : 0), varying << top_shift | lower_bytes * 0x7F};
  };
  switch (kind_of(scalar)) {
    case ScalarKind::unsigned_integer: return high ? with_top(0xC0, 0x3F) : Pattern{0x10, 0x0F};
    case ScalarKind::signed_integer: return with_top(high ? 0x60 : 0x80, 0x1F);
    case ScalarKind::floating: break;
  }
  // Finite in every floating-point type: 8192 to 32752 in f16, and around 10³² in f32.
  return with_top(high ? 0x70 : side == Poison::Side::low ? 0xF0 : 0x08, 0x07);
}

}  // namespace

void Poison::fill(Int64 offset, ByteSpan into) const {
  const Pattern pattern = pattern_of(layout.type.scalar, side);
  const Int64 scalar_bytes = layout.type.scalar_bytes();
  const std::uint64_t salt = side == Side::high ? 0x9E3779B97F4A7C15U : 0xD1B54A32D192ED03U;
  const std::uint64_t shift = (static_cast<std::uint64_t>(buffer_number) & 0x7FU) * every_byte;

  // Scalars are counted from each row's start, since the pitch need not be a multiple of their size.
  Int64 in_row = layout.locate(offset).byte;
  Int64 skipped = in_row % scalar_bytes;
  for (Int64 done = 0; done < std::ssize(into); skipped = 0) {
    const std::uint64_t random =
        scramble(static_cast<std::uint64_t>(offset + done - skipped) ^ salt) & (every_byte * 0x7F);
    const std::uint64_t bits = (pattern.fixed | ((random + shift) & pattern.varying)) >> (8 * skipped);
    const Int64 count = std::min({scalar_bytes - skipped, layout.pitch_bytes - in_row, std::ssize(into) - done});
    if (std::ssize(into) - done >= 8) {
      store(&into[done], bits);  // What it writes too much, the next turn overwrites.
    } else {
      std::memcpy(&into[done], &bits, count);
    }
    done += count;
    in_row = in_row + count == layout.pitch_bytes ? 0 : in_row + count;
  }
}

}  // namespace bufscope

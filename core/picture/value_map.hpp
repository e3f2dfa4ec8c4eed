// Colours for values.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/picture/cells.hpp"

namespace bufscope {

/// 0xAARRGGBB
using Rgb = std::uint32_t;

inline constexpr Rgb finding_rgb = 0xFFFF6E3A;
inline constexpr Rgb not_a_number_rgb = 0xFFFF5CF4;
inline constexpr Rgb infinite_rgb = 0xFFFFFFFF;
inline constexpr Rgb uninitialised_rgb = 0xFF9A8670;

/// A map from 0..255 that rises evenly in lightness, so that it reads in any colour vision and in grey.
[[nodiscard]] const std::array<Rgb, 256>& value_colours();

/// Of a cell that has a value, or one of the flags that take its place.
[[nodiscard]] inline Rgb value_colour(const Cell& cell, double low, double shades_per_unit, bool in_colour,
                                      const std::array<Rgb, 256>& map) {
  if (cell.has(Cell::not_a_number)) return not_a_number_rgb;
  if (cell.has(Cell::infinite)) return infinite_rgb;
  if (cell.has(Cell::uninitialised)) return uninitialised_rgb;
  const auto shade = [&](float value) {
    return static_cast<int>(std::clamp((value - low) * shades_per_unit, 0.0, 255.0));
  };
  const std::array shades{shade(cell.values[0]), shade(cell.values[1]), shade(cell.values[2])};
  if (in_colour) return 0xFF000000U | shades[0] << 16 | shades[1] << 8 | shades[2];
  // A square shows its mean, unless one of its values stands far out: that must not vanish when zoomed out.
  const int farthest = shades[2] - shades[0] > shades[0] - shades[1] ? shades[2] : shades[1];
  return map[std::abs(farthest - shades[0]) > 200 ? farthest : shades[0]];
}

}  // namespace bufscope

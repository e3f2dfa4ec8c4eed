// Which texels a coordinate stands for, and what their bytes mean. The formulas are those of NVIDIA's programming guide
// and of the OpenCL specification, which differ only in the precision of the weights.
#pragma once

#include "core/geometry/texture.hpp"

namespace bufscope::sim {

/// Red, green, blue and alpha: the bits of floats if the texture gives those, or else integers.
using Colour = std::array<std::uint32_t, 4>;

struct Tap {
  Dim3 texel;  ///< One outside the texture stands for the border.
  float weight;
};

/// With x fastest.
struct Taps {
  std::array<Tap, 8> all;
  int count = 0;
};

struct Lookup {
  const Texture& texture;
  const Sampling& sampling;
  TextureShape shape;      ///< As the instruction takes it.
  bool has_exact_weights;  ///< Otherwise they have 8 bits after the point, as in CUDA.

  /// For a cube, `at` is a direction.
  void find_taps(const std::array<float, 3>& at, Int64 layer, Taps& taps) const;
  /// By whole coordinates, which are never filtered.
  [[nodiscard]] Dim3 texel_at(Dim3 at, Int64 layer) const;
};

[[nodiscard]] inline bool has_texel(const Texture& texture, const Dim3& texel) {
  const auto inside = [&](int axis) { return texel[axis] >= 0 && texel[axis] < texture.size[axis]; };
  return inside(0) && inside(1) && inside(2);
}

/// Which of a texel's channels each of red, green, blue and alpha is; −1 for one that it lacks.
[[nodiscard]] std::array<int, 4> channels_of(const Texture& texture);
[[nodiscard]] Colour colour_in(const Texture& texture, const std::array<int, 4>& channels, const std::byte* texel);
/// Values beyond the channels' range are clamped to it.
void put_colour(const Texture& texture, const Colour& colour, std::byte* texel);
/// OpenCL's: black, and opaque unless the image has alpha.
[[nodiscard]] Colour border_of_image(const Texture& image);

}  // namespace bufscope::sim

#include "core/geometry/cuda_textures.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace bufscope::cuda {
namespace {

using FormatCode = std::pair<Scalar, int>;
constexpr auto format_codes = std::to_array<FormatCode>({{Scalar::u8, 1},
                                                         {Scalar::u16, 2},
                                                         {Scalar::u32, 3},
                                                         {Scalar::i8, 8},
                                                         {Scalar::i16, 9},
                                                         {Scalar::i32, 10},
                                                         {Scalar::f16, 16},
                                                         {Scalar::f32, 32}});

}  // namespace

TexelFormat TexelFormat::of(ElementType type) {
  const auto* found = std::ranges::find(format_codes, type.scalar, &FormatCode::first);
  return {found == format_codes.end() ? 0 : found->second, static_cast<unsigned>(type.channels)};
}

std::optional<ElementType> TexelFormat::type() const {
  const auto* found = std::ranges::find(format_codes, code, &FormatCode::second);
  if (found == format_codes.end() || (channels != 1 && channels != 2 && channels != 4)) return std::nullopt;
  return ElementType{found->first, static_cast<int>(channels)};
}

ArrayDescription ArrayDescription::of(const Texture& texture) {
  const TextureShape shape = texture.shape;
  ArrayDescription array{.format = TexelFormat::of(texture.type)};
  std::ranges::copy(texture.size, array.size.begin());
  if (dimensions_of(shape) == 1) array.size[1] = 0;
  if (shape <= TextureShape::flat) array.size[2] = 0;
  if (has_layers(shape)) array.flags |= layered;
  if (is_cube(shape)) array.flags |= cube;
  if (texture.is_writable) array.flags |= for_surfaces;
  return array;
}

Texture ArrayDescription::texels() const {
  using enum TextureShape;
  Texture texture{.type = *format.type(), .is_array = true};
  if ((flags & Flag::cube) != 0) {
    texture.shape = (flags & layered) != 0 ? cube_layers : TextureShape::cube;
  } else if ((flags & layered) != 0) {
    texture.shape = size[1] == 0 ? line_layers : flat_layers;
  } else {
    texture.shape = size[2] > 0 ? volume : size[1] > 0 ? flat : line;
  }
  for (int axis = 0; axis < 3; ++axis)
    texture.size[axis] = static_cast<Int64>(std::clamp<std::size_t>(size[axis], axis == 0 ? 0 : 1, 1 << 28));
  texture.pitch_bytes = texture.row_bytes();
  texture.slice_pitch_bytes = texture.pitch_bytes * texture.size[1];
  return texture;
}

TextureDescription TextureDescription::of(const Texture& texture) {
  const Sampling& sampling = texture.sampling;
  TextureDescription description{.address = sampling.address, .is_linear = sampling.is_linear ? 1 : 0};
  if (!texture.is_normalized) description.flags |= as_integers;
  if (sampling.has_unit_coordinates) description.flags |= unit_coordinates;
  if (texture.is_srgb) description.flags |= srgb;
  if (sampling.is_seamless) description.flags |= seamless;
  for (std::size_t i = 0; i < description.border.size(); ++i) {
    const std::uint32_t bits = sampling.border_bits[i];
    description.border[i] =
        texture.gives_floats() ? std::bit_cast<float>(bits) : static_cast<float>(static_cast<std::int32_t>(bits));
  }
  return description;
}

void TextureDescription::apply_to(Texture& texture) const {
  texture.is_normalized =
      (flags & as_integers) == 0 && is_integer(texture.type.scalar) && texture.type.scalar_bytes() <= 2;
  texture.is_srgb = (flags & srgb) != 0 && texture.is_normalized && texture.type.scalar == Scalar::u8;
  Sampling& sampling = texture.sampling;
  sampling = {};
  // Plain memory has no modes, and zeros beyond its ends.
  if (texture.shape == TextureShape::buffer) return sampling.address.fill(AddressMode::border);

  sampling.is_linear = is_linear != 0 && texture.gives_floats();
  sampling.has_unit_coordinates = (flags & unit_coordinates) != 0;
  sampling.is_seamless = (flags & seamless) != 0;
  for (std::size_t axis = 0; axis < address.size(); ++axis) {
    const bool repeats = address[axis] == AddressMode::wrap || address[axis] == AddressMode::mirror;
    if (address[axis] == AddressMode::border || (repeats && sampling.has_unit_coordinates))
      sampling.address[axis] = address[axis];
  }
  for (std::size_t i = 0; i < border.size(); ++i)
    sampling.border_bits[i] = texture.gives_floats() ? std::bit_cast<std::uint32_t>(border[i])
                                                     : static_cast<std::uint32_t>(std::llrint(border[i]));
}

}  // namespace bufscope::cuda

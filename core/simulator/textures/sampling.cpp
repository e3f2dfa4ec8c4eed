#include "core/simulator/textures/sampling.hpp"

#include <bit>
#include <cmath>

#include "core/simulator/instructions/rounding.hpp"

namespace bufscope::sim {
namespace {

constexpr int alpha = 3;
constexpr int cube_faces = 6;

/// The two texels around a coordinate, and the share of the second.
struct Neighbours {
  std::array<Int64, 2> texels;
  float share;
};

Int64 settled(Int64 texel, Int64 size, AddressMode mode) {
  if (mode == AddressMode::border || mode == AddressMode::none) return texel;
  if (mode == AddressMode::wrap) return texel < 0 ? texel + size : texel >= size ? texel - size : texel;
  return std::clamp<Int64>(texel, 0, size - 1);
}

/// `mode` is not wrap or mirror unless the coordinate is a unit one.
Neighbours neighbours_of(float x, bool is_unit, Int64 size, AddressMode mode, const Lookup& lookup) {
  if (mode == AddressMode::wrap) x -= std::floor(x);
  if (mode == AddressMode::mirror) x = std::abs(x - 2 * std::rint(x / 2));
  if (is_unit) x *= static_cast<float>(size);
  x = std::isnan(x) ? 0 : std::clamp(x, -0x1p31F, 0x1p31F);
  if (!lookup.sampling.is_linear) return {{settled(static_cast<Int64>(std::floor(x)), size, mode)}, 0};
  // A coordinate inside the image keeps the promise of `none`, though the filter reaches past the edge.
  if (mode == AddressMode::none && x >= 0 && x <= static_cast<float>(size)) mode = AddressMode::clamp;
  const float below = std::floor(x - 0.5F);
  const float share = x - 0.5F - below;
  const auto first = static_cast<Int64>(below);
  return {{settled(first, size, mode), settled(first + 1, size, mode)},
          lookup.has_exact_weights ? share : std::floor(share * 256 + 0.5F) / 256};
}

/// Each face's direction, and those in which its x and its y grow: an axis from 1, negative for the reverse.
constexpr std::array<std::array<int, 3>, cube_faces> face_axes{
    {{1, -3, -2}, {-1, 3, -2}, {2, 1, 3}, {-2, 1, -3}, {3, 1, -2}, {-3, -1, -2}}};

struct OnFace {
  int face;
  float x;  ///< This and the next run from 0 to 1.
  float y;
};

OnFace face_toward(const std::array<float, 3>& direction) {
  const auto along = [&](int axis) { return axis > 0 ? direction[axis - 1] : -direction[-axis - 1]; };
  int face = cube_faces - 1;
  for (int other = face - 1; other >= 0; --other) {
    if (along(face_axes[other][0]) > along(face_axes[face][0])) face = other;
  }
  const auto [out, across, down] = face_axes[face];
  return {face, (along(across) / along(out) + 1) / 2, (along(down) / along(out) + 1) / 2};
}

/// For a texel just beyond the edge of its face: the one there, on the next face.
Dim3 around_the_edge(const Dim3& texel, Int64 size) {
  const auto side = static_cast<float>(size);
  const Int64 face = texel[2] % cube_faces;
  const std::array lengths{1.0F, static_cast<float>(2 * texel[0] + 1) / side - 1,
                           static_cast<float>(2 * texel[1] + 1) / side - 1};
  std::array<float, 3> direction{};
  for (int i = 0; i < 3; ++i)
    direction[std::abs(face_axes[face][i]) - 1] = face_axes[face][i] > 0 ? lengths[i] : -lengths[i];
  const OnFace next = face_toward(direction);
  const auto index = [&](float share) { return std::clamp<Int64>(static_cast<Int64>(share * side), 0, size - 1); };
  return {index(next.x), index(next.y), texel[2] - face + next.face};
}

void find_taps_on_cube(const Lookup& lookup, const std::array<float, 3>& direction, Int64 layer, Taps& taps) {
  const Dim3& size = lookup.texture.size;
  const OnFace place = face_toward(direction);
  const bool crosses = lookup.sampling.is_seamless && lookup.sampling.is_linear;
  const AddressMode mode = crosses ? AddressMode::border : AddressMode::clamp;
  const Neighbours x = neighbours_of(place.x, true, size[0], mode, lookup);
  const Neighbours y = neighbours_of(place.y, true, size[1], mode, lookup);
  const Int64 z = cube_faces * std::clamp<Int64>(layer, 0, std::max<Int64>(size[2] / cube_faces, 1) - 1) + place.face;
  taps.count = lookup.sampling.is_linear ? 4 : 1;
  for (int i = 0; i < taps.count; ++i) {
    Tap& tap = taps.all[i];
    tap = {{x.texels[i % 2], y.texels[i / 2], z},
           (i % 2 == 0 ? 1 - x.share : x.share) * (i / 2 == 0 ? 1 - y.share : y.share)};
    if (crosses && !has_texel(lookup.texture, tap.texel)) tap.texel = around_the_edge(tap.texel, size[0]);
  }
}

AddressMode mode_along(const Sampling& sampling, int axis, bool may_repeat) {
  const AddressMode mode = sampling.address[axis];
  return !may_repeat && (mode == AddressMode::wrap || mode == AddressMode::mirror) ? AddressMode::clamp : mode;
}

float without_gamma(float value) {
  return value <= 0.04045F ? value / 12.92F : std::pow((value + 0.055F) / 1.055F, 2.4F);
}

template <class T>
std::uint32_t integer_in(const Texture& texture, const std::byte* bytes) {
  const T value = load<T>(bytes);
  if (!texture.is_normalized) return static_cast<std::uint32_t>(value);  // NOLINT(bugprone-signed-char-misuse)
  return std::bit_cast<std::uint32_t>(std::max(static_cast<float>(value) / std::numeric_limits<T>::max(), -1.0F));
}

template <class T>
void put_integer(const Texture& texture, std::uint32_t bits, std::byte* to) {
  using Limits = std::numeric_limits<T>;
  double value = Limits::is_signed ? static_cast<double>(static_cast<std::int32_t>(bits)) : bits;
  if (texture.is_normalized) value = std::rint(std::bit_cast<float>(bits) * Limits::max());
  store(to, static_cast<T>(std::isnan(value) ? 0 : std::clamp<double>(value, Limits::min(), Limits::max())));
}

std::uint32_t channel_in(const Texture& texture, const std::byte* bytes) {
  switch (texture.type.scalar) {
    case Scalar::u8: return integer_in<std::uint8_t>(texture, bytes);
    case Scalar::i8: return integer_in<std::int8_t>(texture, bytes);
    case Scalar::u16: return integer_in<std::uint16_t>(texture, bytes);
    case Scalar::i16: return integer_in<std::int16_t>(texture, bytes);
    case Scalar::f16:
      return std::bit_cast<std::uint32_t>(static_cast<float>(short_float_value(load<std::uint16_t>(bytes), false)));
    default: return load<std::uint32_t>(bytes);
  }
}

void put_channel(const Texture& texture, std::uint32_t bits, std::byte* to) {
  switch (texture.type.scalar) {
    case Scalar::u8: return put_integer<std::uint8_t>(texture, bits, to);
    case Scalar::i8: return put_integer<std::int8_t>(texture, bits, to);
    case Scalar::u16: return put_integer<std::uint16_t>(texture, bits, to);
    case Scalar::i16: return put_integer<std::int16_t>(texture, bits, to);
    case Scalar::f16: return store(to, short_float_bits(std::bit_cast<float>(bits), false));
    default: return store(to, bits);
  }
}

Colour opaque_black(const Texture& texture) {
  return {0, 0, 0, texture.gives_floats() ? std::bit_cast<std::uint32_t>(1.0F) : 1};
}

}  // namespace

void Lookup::find_taps(const std::array<float, 3>& at, Int64 layer, Taps& taps) const {
  if (is_cube(shape)) return find_taps_on_cube(*this, at, layer, taps);
  taps.all[0] = {{0, 0, std::clamp<Int64>(layer, 0, texture.size[2] - 1)}, 1};
  taps.count = 1;
  const bool is_unit = sampling.has_unit_coordinates;
  for (int axis = 0, axes = dimensions_of(shape); axis < axes; ++axis) {
    const Neighbours near =
        neighbours_of(at[axis], is_unit, texture.size[axis], mode_along(sampling, axis, is_unit), *this);
    for (int i = 0; i < taps.count; ++i) {
      Tap& first = taps.all[i];
      first.texel[axis] = near.texels[0];
      if (!sampling.is_linear) continue;
      Tap& second = taps.all[taps.count + i] = {first.texel, first.weight * near.share};
      second.texel[axis] = near.texels[1];
      first.weight *= 1 - near.share;
    }
    if (sampling.is_linear) taps.count *= 2;
  }
}

Dim3 Lookup::texel_at(Dim3 at, Int64 layer) const {
  if (has_layers(shape)) at[2] = std::clamp<Int64>(layer, 0, texture.size[2] - 1);
  for (int axis = 0, axes = dimensions_of(shape); axis < axes; ++axis)
    at[axis] = settled(at[axis], texture.size[axis], mode_along(sampling, axis, false));
  return at;
}

std::array<int, 4> channels_of(const Texture& texture) {
  switch (texture.order) {
    case ChannelOrder::bgra: return {2, 1, 0, 3};
    case ChannelOrder::argb: return {1, 2, 3, 0};
    case ChannelOrder::a: return {-1, -1, -1, 0};
    case ChannelOrder::ra: return {0, -1, -1, 1};
    case ChannelOrder::intensity: return {0, 0, 0, 0};
    case ChannelOrder::luminance: return {0, 0, 0, -1};
    case ChannelOrder::rgba: break;
  }
  const int count = texture.type.channels;
  return {0, count > 1 ? 1 : -1, count > 2 ? 2 : -1, count > 2 ? 3 : -1};
}

Colour colour_in(const Texture& texture, const std::array<int, 4>& channels, const std::byte* texel) {
  Colour colour = opaque_black(texture);
  const Int64 size = texture.type.scalar_bytes();
  for (int i = 0; i < std::ssize(colour); ++i) {
    if (channels[i] < 0) continue;
    colour[i] = channel_in(texture, texel + channels[i] * size);
    if (texture.is_srgb && i != alpha)
      colour[i] = std::bit_cast<std::uint32_t>(without_gamma(std::bit_cast<float>(colour[i])));
  }
  return colour;
}

// Where several of the four are one channel, red is what it holds.
void put_colour(const Texture& texture, const Colour& colour, std::byte* texel) {
  const std::array<int, 4> channels = channels_of(texture);
  for (int i = alpha; i >= 0; --i) {
    if (channels[i] >= 0) put_channel(texture, colour[i], texel + channels[i] * texture.type.scalar_bytes());
  }
}

Colour border_of_image(const Texture& image) { return channels_of(image)[alpha] >= 0 ? Colour() : opaque_black(image); }

}  // namespace bufscope::sim

#include "core/geometry/texture.hpp"

#include <fmt/format.h>

#include <span>

#include "core/support/error.hpp"

namespace bufscope {
namespace {

struct ShapeEntry {
  TextureShape shape;
  int dimensions;
  bool has_layers;
  Dim3 max_size;
  std::uint32_t image_type;
};

constexpr auto shape_entries = std::to_array<ShapeEntry>({
    {TextureShape::buffer, 1, false, {1 << 28, 1, 1}, 0x10F6},
    {TextureShape::line, 1, false, {131072, 1, 1}, 0x10F4},
    {TextureShape::flat, 2, false, {131072, 65536, 1}, 0x10F1},
    {TextureShape::volume, 3, false, {16384, 16384, 16384}, 0x10F2},
    {TextureShape::line_layers, 1, true, {32768, 1, 2048}, 0x10F5},
    {TextureShape::flat_layers, 2, true, {32768, 32768, 2048}, 0x10F3},
    {TextureShape::cube, 2, false, {32768, 32768, 6}, 0},
    {TextureShape::cube_layers, 2, true, {32768, 32768, 2046}, 0},
});

const ShapeEntry& entry_of(TextureShape shape) {
  const auto* found = std::ranges::find(shape_entries, shape, &ShapeEntry::shape);
  if (found == shape_entries.end()) refuse("a texture has no known shape");
  return *found;
}

struct OrderEntry {
  ChannelOrder order;
  int channels;
  std::uint32_t code;
};

constexpr auto order_entries = std::to_array<OrderEntry>({
    {ChannelOrder::rgba, 1, 0x10B0},
    {ChannelOrder::a, 1, 0x10B1},
    {ChannelOrder::rgba, 2, 0x10B2},
    {ChannelOrder::ra, 2, 0x10B3},
    {ChannelOrder::rgba, 4, 0x10B5},
    {ChannelOrder::bgra, 4, 0x10B6},
    {ChannelOrder::argb, 4, 0x10B7},
    {ChannelOrder::intensity, 1, 0x10B8},
    {ChannelOrder::luminance, 1, 0x10B9},
});

struct ChannelEntry {
  Scalar scalar;
  bool is_normalized;
  std::uint32_t code;
};

constexpr auto channel_entries = std::to_array<ChannelEntry>({
    {Scalar::i8, true, 0x10D0},
    {Scalar::i16, true, 0x10D1},
    {Scalar::u8, true, 0x10D2},
    {Scalar::u16, true, 0x10D3},
    {Scalar::i8, false, 0x10D7},
    {Scalar::i16, false, 0x10D8},
    {Scalar::i32, false, 0x10D9},
    {Scalar::u8, false, 0x10DA},
    {Scalar::u16, false, 0x10DB},
    {Scalar::u32, false, 0x10DC},
    {Scalar::f16, false, 0x10DD},
    {Scalar::f32, false, 0x10DE},
});

/// By their number in a sampler's bits 1 to 3.
constexpr std::array sampler_modes{AddressMode::none, AddressMode::clamp, AddressMode::border, AddressMode::wrap,
                                   AddressMode::mirror};
constexpr std::uint32_t nearest_bit = 0x10;
constexpr std::uint32_t linear_bit = 0x20;

void check_texels(const Texture& texture) {
  const ElementType type = texture.type;
  if (type.channels != 1 && type.channels != 2 && type.channels != 4)
    refuse("a texel has 1, 2 or 4 channels, and {} has {}", name_of(type), type.channels);
  if (type.scalar_bytes() > 4 || type.scalar == Scalar::bf16)
    refuse("a texel holds f16, f32 or integers of up to 32 bits, not {}", name_of(type));
  const ImageFormat format = image_format_of(texture);
  if (format.channel_type == 0) refuse("only integers of 8 and 16 bits can be read normalised, not {}", name_of(type));
  if (format.channel_order == 0) refuse("the order of its channels does not fit {}", name_of(type));
  if (texture.sampling.is_linear && !texture.gives_floats())
    refuse("a linear filter needs floats, or integers that are read normalised, and it has plain {}", name_of(type));
}

}  // namespace

int dimensions_of(TextureShape shape) { return entry_of(shape).dimensions; }
bool has_layers(TextureShape shape) { return entry_of(shape).has_layers; }
Dim3 max_size_of(TextureShape shape) { return entry_of(shape).max_size; }
std::uint32_t image_type_of(TextureShape shape) { return entry_of(shape).image_type; }

std::optional<TextureShape> shape_of_image_type(std::uint32_t type) {
  const auto* found = std::ranges::find(shape_entries, type, &ShapeEntry::image_type);
  return type == 0 || found == shape_entries.end() ? std::nullopt : std::optional(found->shape);
}

void check_texture(const Texture& texture) {
  check_texels(texture);
  const auto is_known = [](AddressMode mode) { return mode >= AddressMode::wrap && mode <= AddressMode::none; };
  if (!std::ranges::all_of(texture.sampling.address, is_known)) refuse("a texture has no known address mode");
  const Dim3 most = max_size_of(texture.shape);
  const Dim3& size = texture.size;
  for (int axis = 0; axis < 3; ++axis) {
    if (size[axis] < 1 || size[axis] > most[axis])
      refuse("its size is {}; that of its shape is 1 to {}", fmt::join(size, " × "), fmt::join(most, " × "));
  }
  if (is_cube(texture.shape) && (size[0] != size[1] || size[2] % 6 != 0))
    refuse("a cube has square faces, six at a time, and its size is {}", fmt::join(size, " × "));
  if (texture.pitch_bytes < texture.row_bytes())
    refuse("its pitch of {} B is less than a row ({} × {} B). The width counts texels, and the pitch bytes",
           texture.pitch_bytes, size[0], texture.type.size_bytes());
  if (texture.pitch_bytes > max_allocation_bytes || texture.slice_pitch_bytes < 0 ||
      texture.slice_pitch_bytes > max_allocation_bytes)
    refuse("a pitch passes the limit of {} B", max_allocation_bytes);
}

void check_alignment(const Texture& texture, Int64 offset_bytes) {
  if (offset_bytes % texture_alignment_bytes != 0)
    refuse("it starts at byte {} of its allocation, which is no multiple of the texture alignment of {} B",
           offset_bytes, texture_alignment_bytes);
  if (texture.shape != TextureShape::buffer && texture.pitch_bytes % texture_pitch_alignment_bytes != 0)
    refuse("its pitch of {} B is no multiple of the texture pitch alignment of {} B", texture.pitch_bytes,
           texture_pitch_alignment_bytes);
}

std::string describe(const Texture& texture) {
  const int axes = texture.size[2] > 1 ? 3 : dimensions_of(texture.shape);
  return fmt::format("{} {}", fmt::join(std::span(texture.size).first(axes), " × "), name_of(texture.type));
}

std::uint32_t sampler_bits(const Sampling& sampling) {
  const auto mode =
      static_cast<std::uint32_t>(std::ranges::find(sampler_modes, sampling.address[0]) - sampler_modes.begin());
  return (sampling.has_unit_coordinates ? 1 : 0) | mode << 1 | (sampling.is_linear ? linear_bit : nearest_bit);
}

Sampling sampling_of(std::uint32_t sampler_bits) {
  const AddressMode mode = sampler_modes[(sampler_bits >> 1 & 7) % sampler_modes.size()];
  return {{mode, mode, mode}, (sampler_bits & linear_bit) != 0, (sampler_bits & 1) != 0};
}

ImageFormat image_format_of(const Texture& image) {
  ImageFormat format;
  for (const OrderEntry& entry : order_entries) {
    if (entry.order == image.order && entry.channels == image.type.channels) format.channel_order = entry.code;
  }
  for (const ChannelEntry& entry : channel_entries) {
    if (entry.scalar == image.type.scalar && entry.is_normalized == image.is_normalized)
      format.channel_type = entry.code;
  }
  return format;
}

bool set_image_format(Texture& image, ImageFormat format) {
  const auto* order = std::ranges::find(order_entries, format.channel_order, &OrderEntry::code);
  const auto* channel = std::ranges::find(channel_entries, format.channel_type, &ChannelEntry::code);
  if (order == order_entries.end() || channel == channel_entries.end()) return false;
  image.type = {channel->scalar, order->channels};
  image.order = order->order;
  image.is_normalized = channel->is_normalized;
  return true;
}

}  // namespace bufscope

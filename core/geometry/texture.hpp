// Memory as a texture, a surface or an image sees it.
#pragma once

#include <cstdint>
#include <string>

#include "core/geometry/launch_shape.hpp"
#include "core/geometry/layout.hpp"

namespace bufscope {

// The values of these enumerations are part of the file format.

/// `buffer` is plain memory that is read by index. A cube's six faces lie behind each other, as layers do.
enum class TextureShape { buffer, line, flat, volume, line_layers, flat_layers, cube, cube_layers };

/// What a coordinate beyond the edge gives. With `none` it is a fault. The first four have CUDA's numbers.
enum class AddressMode { wrap, clamp, mirror, border, none };

/// What a texel's channels are, in the order of memory. With fewer than four, `rgba` is the first of those.
enum class ChannelOrder { rgba, bgra, argb, a, ra, intensity, luminance };

/// How coordinates choose texels.
struct Sampling {
  std::array<AddressMode, 3> address{AddressMode::clamp, AddressMode::clamp, AddressMode::clamp};
  bool is_linear = false;
  bool has_unit_coordinates = false;  ///< They run from 0 to 1, and not up to the size.
  bool is_seamless = false;           ///< A cube is filtered across the edges of its faces.
  std::array<std::uint32_t, 4> border_bits{};
  bool operator==(const Sampling&) const = default;
};

struct Texture {
  std::uint32_t handle = 0;   ///< What a kernel holds for it.
  std::uint64_t address = 0;  ///< Of its first texel.
  TextureShape shape = TextureShape::flat;
  ElementType type;
  Dim3 size{1, 1, 1};  ///< In texels. z counts slices, layers or faces.
  Int64 pitch_bytes = 0;
  Int64 slice_pitch_bytes = 0;
  ChannelOrder order = ChannelOrder::rgba;
  bool is_normalized = false;  ///< Its integers stand for numbers from 0, or from −1, to 1.
  bool is_srgb = false;
  bool is_array = false;     ///< A GPU keeps it in an order of its own, and not in the rows of a buffer.
  bool is_writable = false;  ///< A surface, or an image that is not read-only.
  Sampling sampling;
  bool operator==(const Texture&) const = default;

  [[nodiscard]] bool gives_floats() const { return is_normalized || !is_integer(type.scalar); }
  [[nodiscard]] Int64 row_bytes() const { return size[0] * type.size_bytes(); }
  [[nodiscard]] Int64 offset_of(const Dim3& texel) const {
    return texel[2] * slice_pitch_bytes + texel[1] * pitch_bytes + texel[0] * type.size_bytes();
  }
  /// One past the last byte of its last texel.
  [[nodiscard]] Int64 end_bytes() const { return offset_of({size[0], size[1] - 1, size[2] - 1}); }
};

/// CUDA's rules for a texture over a buffer's own rows.
inline constexpr Int64 texture_alignment_bytes = 512;
inline constexpr Int64 texture_pitch_alignment_bytes = 32;

/// Of the coordinates that are filtered along.
[[nodiscard]] int dimensions_of(TextureShape shape);
[[nodiscard]] bool has_layers(TextureShape shape);
[[nodiscard]] inline bool is_cube(TextureShape shape) { return shape >= TextureShape::cube; }
/// The most texels along each axis, as on an A100.
[[nodiscard]] Dim3 max_size_of(TextureShape shape);

/// Throws InputError, naming the rule, unless a GPU could have it. After that none of its arithmetic can overflow.
void check_texture(const Texture& texture);
/// The same for the alignment of one that is no array. `offset_bytes` is from an address that has it.
void check_alignment(const Texture& texture, Int64 offset_bytes);

/// "101 × 40 f32"
[[nodiscard]] std::string describe(const Texture& texture);

/// Between a Sampling and the bits of OpenCL C's sampler_t.
[[nodiscard]] std::uint32_t sampler_bits(const Sampling& sampling);
[[nodiscard]] Sampling sampling_of(std::uint32_t sampler_bits);

/// OpenCL's cl_image_format. OpenCL C's constants have the same values.
struct ImageFormat {
  std::uint32_t channel_order = 0;
  std::uint32_t channel_type = 0;
};
[[nodiscard]] ImageFormat image_format_of(const Texture& image);
/// Sets its type, its order and whether it is normalised. Returns false for a format that a Texture cannot have.
bool set_image_format(Texture& image, ImageFormat format);
/// Between a shape and a cl_mem_object_type. A cube has none, which is 0.
[[nodiscard]] std::uint32_t image_type_of(TextureShape shape);
[[nodiscard]] std::optional<TextureShape> shape_of_image_type(std::uint32_t type);

}  // namespace bufscope

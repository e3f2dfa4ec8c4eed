// The CUDA driver's descriptions of arrays and textures, as cuda.h lays them out.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "core/geometry/texture.hpp"

namespace bufscope::cuda {

/// A CUarray_format and a number of channels.
struct TexelFormat {
  int code = 0;
  unsigned channels = 0;

  [[nodiscard]] static TexelFormat of(ElementType type);
  /// Nothing for a format that a Texture cannot have.
  [[nodiscard]] std::optional<ElementType> type() const;
};

/// CUDA_ARRAY3D_DESCRIPTOR. The runtime's arrays have the same sizes and flags.
struct ArrayDescription {
  enum Flag : unsigned { layered = 1, for_surfaces = 2, cube = 4, for_gathers = 8 };

  std::array<std::size_t, 3> size{};  ///< 0 along an axis that it does not have.
  TexelFormat format;
  unsigned flags = 0;

  [[nodiscard]] static ArrayDescription of(const Texture& texture);
  /// Its texels, back to back. The format is one that a Texture can have.
  [[nodiscard]] Texture texels() const;
};

/// CUresourcetype and cudaResourceType.
enum class ResourceKind { array, mipmapped_array, linear, pitched };

/// CUDA_RESOURCE_DESC
struct Resource {
  ResourceKind kind = ResourceKind::array;
  std::uint64_t address = 0;  ///< Or the array.
  TexelFormat format;
  std::size_t width = 0;  ///< In texels; of linear memory, in bytes.
  std::size_t height = 0;
  std::size_t pitch_bytes = 0;
  std::array<int, 23> unused{};
};

/// CUDA_TEXTURE_DESC
struct TextureDescription {
  enum Flag : unsigned { as_integers = 1, unit_coordinates = 2, srgb = 0x10, seamless = 0x40 };

  std::array<AddressMode, 3> address{};
  int is_linear = 0;
  unsigned flags = 0;
  std::array<int, 5> for_mipmaps{};
  std::array<float, 4> border{};
  std::array<int, 12> unused{};

  [[nodiscard]] static TextureDescription of(const Texture& texture);
  /// Gives the texture, which has its shape and its type, the modes that CUDA makes of these.
  void apply_to(Texture& texture) const;
};

}  // namespace bufscope::cuda

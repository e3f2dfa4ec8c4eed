// Textures, surfaces, images and samplers as arguments: "src.texture(filter = linear)".
#pragma once

#include <optional>
#include <string>

#include "core/geometry/texture.hpp"
#include "core/lab/experiment/arithmetic.hpp"

namespace bufscope {

/// What is left open follows from the buffer and from the kernel's parameter.
struct TextureOptions {
  std::optional<TextureShape> shape;
  std::optional<ElementType> type;
  std::optional<Int64> width;
  std::optional<Int64> height;
  std::optional<Int64> pitch_bytes;
  std::optional<bool> is_normalized;
  std::optional<bool> is_array;
  ChannelOrder order = ChannelOrder::rgba;
  bool is_srgb = false;
  bool is_surface = false;
  Sampling sampling;
  std::array<float, 4> border{};
};

struct TextureTerm {
  std::string buffer;  ///< Empty for a sampler.
  TextureOptions options;
};

/// Nothing if the text is neither a texture of some sort nor a sampler. Throws InputError for a wrong option.
[[nodiscard]] std::optional<TextureTerm> parse_texture_term(const std::string& text, const LayoutLookup& layout_of);

/// Its address counts from the allocation's start. `image` is the shape of an OpenCL parameter, and nothing in CUDA.
/// Throws InputError for one that cannot be.
[[nodiscard]] Texture texture_over(const Layout& layout, const TextureOptions& options,
                                   std::optional<TextureShape> image);

/// The terms that give these.
[[nodiscard]] std::string texture_term(const std::string& buffer, const Layout& layout, const Texture& texture,
                                       bool is_image);
[[nodiscard]] std::string sampler_term(const Sampling& sampling);

}  // namespace bufscope

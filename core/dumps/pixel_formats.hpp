// The video and colour formats that a dump can have.
#pragma once

#include <string_view>
#include <vector>

#include "core/arrays/array_file.hpp"
#include "core/geometry/layout.hpp"

namespace bufscope {

struct PlaneForm {
  std::string_view name;
  ElementType type;
  int across = 1;  ///< Pixels for one element, and next rows for one row.
  int down = 1;
};

/// Where one of Y, U and V, or of red, green, blue and alpha, lies.
struct Component {
  int plane = 0;
  int first = 0;   ///< In scalars from the row's start.
  int step = 1;    ///< In scalars.
  int pixels = 1;  ///< How many neighbours in a row share it.
};

struct PixelFormat {
  std::vector<std::string_view> names;  ///< Ours first, then those that ffmpeg and others use.
  std::vector<PlaneForm> planes;
  std::vector<Component> components;
  bool yuv = true;

  /// Subsampled sides round up, and so does the width of packed pairs.
  [[nodiscard]] Extent<2> extent_of(std::size_t plane, Extent<2> picture) const;
};

[[nodiscard]] const std::vector<PixelFormat>& pixel_formats();
/// Null if none has that name, in any letter case.
[[nodiscard]] const PixelFormat* find_pixel_format(std::string_view name);

/// How Y, U and V become colours. The first is the usual one.
inline constexpr std::array<std::string_view, 4> colour_matrices{"601", "709", "601-full", "709-full"};

/// The picture as 8-bit red, green and blue, with alpha if it has that. Chroma is repeated, not interpolated.
[[nodiscard]] std::unique_ptr<ArrayFile> colour_picture(const PixelFormat& format, Extent<2> picture,
                                                        std::vector<std::unique_ptr<ArrayFile>> planes,
                                                        std::string_view matrix);

}  // namespace bufscope

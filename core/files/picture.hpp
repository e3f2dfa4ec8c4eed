#pragma once

#include "core/files/array_file.hpp"

namespace bufscope {

/// A PNG or JPEG as u8 or u16 with 1 to 4 channels, as stored: no colour profile or EXIF rotation is applied.
[[nodiscard]] std::unique_ptr<ArrayFile> open_picture(const Path& path);

/// A PNG file's bytes, for 8-bit pixels of 1 to 4 channels that lie back to back.
[[nodiscard]] std::string encode_png(ByteView pixels, Extent<2> extent, int channels);

}  // namespace bufscope

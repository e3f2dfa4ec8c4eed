// Reading and writing PNG and JPEG files.
#pragma once

#include <functional>

#include "core/arrays/array_file.hpp"

namespace bufscope {

/// A PNG or JPEG as u8 or u16 with 1 to 4 channels, as stored: no colour profile or EXIF rotation is applied.
[[nodiscard]] std::unique_ptr<ArrayFile> open_picture(const Path& path);

/// Whether the file starts as a PNG or a JPEG does.
[[nodiscard]] bool is_picture(const Path& path);

/// Hands a PNG file to `write` in pieces. The elements are u8 or u16, with 1 to 4 channels, and `read` supplies them
/// as ArrayFile::read does.
void write_png(const ArrayShape& shape, const std::function<void(Int64 first, ByteSpan into)>& read,
               const std::function<void(ByteView)>& write);

}  // namespace bufscope

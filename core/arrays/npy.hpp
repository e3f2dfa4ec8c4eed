// Reading and writing NumPy's .npy files.
#pragma once

#include <functional>

#include "core/arrays/array_file.hpp"

namespace bufscope {

[[nodiscard]] bool is_npy(const Path& path);

/// In a stack, a third side above this is a width, so that the first counts frames.
inline constexpr Int64 max_stacked_channels = 16;

struct NpyHeader {
  ArrayShape shape;
  Int64 frames = 1;
  bool big_endian = false;
  bool fortran_order = false;
  Int64 data_offset = 0;
};

/// Takes the shapes (width), (height, width) and (height, width, channels), and for a `stack` frames before those.
/// Booleans become u8.
[[nodiscard]] NpyHeader read_npy_header(const Path& path, bool stack = false);
[[nodiscard]] std::unique_ptr<ArrayFile> open_npy(const Path& path, const NpyHeader& header, Int64 frame = 0);

/// Saves atomically. `read` supplies the elements as ArrayFile::read does. NumPy has no bf16, so that is saved as f32.
void save_npy(const Path& path, const ArrayShape& shape, const std::function<void(Int64 first, ByteSpan into)>& read);

}  // namespace bufscope

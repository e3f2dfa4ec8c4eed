// Reading and writing NumPy's .npy files.
#pragma once

#include <functional>
#include <optional>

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
  int sides = 2;  ///< As the file has them.
};

/// What three sides are taken for: (height, width, channels), (frames, height, width), or whichever is likelier.
/// With all but the first, four sides are (frames, height, width, channels).
enum class NpySides { flat, volume, stack };

/// It also takes the shapes (width) and (height, width). Booleans become u8.
[[nodiscard]] NpyHeader read_npy_header(const Path& path, NpySides sides = NpySides::flat);
/// For a buffer, of which it may be known that it is a volume, and how many channels it has. Three sides are a
/// volume's only if they cannot be meant as a picture's.
[[nodiscard]] std::unique_ptr<ArrayFile> open_npy_for_buffer(const Path& path, bool is_volume,
                                                             std::optional<int> channels);
[[nodiscard]] std::unique_ptr<ArrayFile> open_npy(const Path& path, const NpyHeader& header, Int64 frame = 0);

/// Saves atomically. `read` supplies the elements as ArrayFile::read does. NumPy has no bf16, so that is saved as f32.
void save_npy(const Path& path, const ArrayShape& shape, const std::function<void(Int64 first, ByteSpan into)>& read);

}  // namespace bufscope

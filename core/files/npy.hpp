#pragma once

#include <functional>

#include "core/files/array_file.hpp"

namespace bufscope {

[[nodiscard]] bool is_npy(const Path& path);

/// Takes the shapes (width), (height, width) and (height, width, channels), in either byte order and either C or
/// Fortran order. Booleans become u8.
[[nodiscard]] std::unique_ptr<ArrayFile> open_npy(const Path& path);

/// Saves atomically. `read` supplies the elements as ArrayFile::read does. NumPy has no bf16, so that is saved as f32.
void save_npy(const Path& path, const ArrayShape& shape, const std::function<void(Int64 first, ByteSpan into)>& read);

}  // namespace bufscope

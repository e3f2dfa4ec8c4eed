// Opening the file that fills a buffer.
#pragma once

#include "core/arrays/array_file.hpp"
#include "core/lab/experiment/experiment.hpp"

namespace bufscope {

/// The file that fills a buffer. `shape` is the buffer's, as far as `like` or a plan has given it one; a raw file needs
/// it. Throws InputError.
[[nodiscard]] std::unique_ptr<ArrayFile> open_fill_file(const AllocateStep& step, const Inputs& inputs,
                                                        const std::optional<ArrayShape>& shape);

}  // namespace bufscope

// Finds the PTX in what nvcc and NVRTC make. Machine code is never read.
#pragma once

#include <string>

namespace bufscope::gpu {

/// `image` is PTX, a fatbin, or the wrapper around one that a program registers. Empty if it has no PTX as plain text.
[[nodiscard]] std::string ptx_in(const void* image);

}  // namespace bufscope::gpu

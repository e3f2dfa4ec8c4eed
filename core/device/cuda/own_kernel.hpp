// A user's .cu or .ptx file as something that the driver loads. None of this needs a driver or a GPU.
#pragma once

#include "core/device/cuda/nvrtc.hpp"

namespace bufscope::cuda {

/// The folder with the Toolkit's bin and include; empty when there is none.
[[nodiscard]] Path toolkit();

struct OwnImage {
  std::string image;  ///< A CUBIN or PTX.
  std::string entry;  ///< The kernel's name in it.
  Signature signature;
};

/// Uses NVRTC, or nvcc for a file that NVRTC cannot take, such as one with `main`. A .ptx file is taken as it is.
/// Throws InputError with the compiler's log.
[[nodiscard]] OwnImage build_own(const OwnSource& source, int target, Code code);

}  // namespace bufscope::cuda

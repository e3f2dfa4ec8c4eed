// A user's .cu or .ptx file as something that a driver or the simulator loads. None of this needs a GPU.
#pragma once

#include "core/compilers/nvrtc.hpp"

namespace bufscope::cuda {

struct OwnImage : CompiledKernel {
  std::string image;  ///< A CUBIN or PTX.
};

/// Uses NVRTC, or nvcc for a file that NVRTC cannot take, such as one with `main`; the log then says why.
/// Throws InputError with the compiler's log.
[[nodiscard]] OwnImage build_cuda_file(const OwnSource& source, Target target, const Nvrtc& nvrtc);

[[nodiscard]] bool is_ptx_file(const Path& path);
/// A .ptx file is taken as it is. Throws InputError.
[[nodiscard]] OwnImage read_ptx_file(const OwnSource& source);

}  // namespace bufscope::cuda

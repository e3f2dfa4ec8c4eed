// Which of a module's variables are the user's own.
#pragma once

#include "core/compilers/source.hpp"

namespace bufscope::cuda {

/// Sets `has_variables` and `variables`, with the types that PTX tells. `cuda_text` is what the module was compiled
/// from, with the user's headers; it is empty for a .ptx file.
void find_variables(const sim::Module& module, const std::string& cuda_text, CompiledKernel& kernel);

/// Our own variables, which only tell the names of kernels, start with this.
inline constexpr const char* kernel_marker = "bufscope_wanted_kernel";

}  // namespace bufscope::cuda

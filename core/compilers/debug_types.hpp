// The names and types that PTX lacks, from the DWARF of a CUBIN that was built with -G.
#pragma once

#include "core/compilers/source.hpp"

namespace bufscope::cuda {

/// Adds those of the kernel's parameters and of the variables. What the CUBIN does not describe stays as it is.
void add_debug_information(std::string cubin, CompiledKernel& kernel);

}  // namespace bufscope::cuda

#pragma once

#include "core/compilers/signature.hpp"

namespace bufscope::cuda {

/// PTX gives only the parameters' sizes. This adds their names and types from the DWARF of a CUBIN built with -G.
/// The signature stays as it is if that does not describe the kernel.
void add_debug_information(std::string cubin, const std::string& entry, Signature& signature);

}  // namespace bufscope::cuda

// OpenCL leaves it undefined what a kernel does to overlapping sub-buffers. Views whose rows interleave are therefore
// passed as their allocation, to a copy of the kernel that first moves each pointer on by an offset.
#pragma once

#include "core/compilers/source.hpp"

namespace bufscope {

/// The source, with one more parameter of type long for each of the kernel's parameters at `places`, which is added to
/// it in bytes. No line moves. Throws InputError if the file's own text does not define the kernel.
[[nodiscard]] OwnSource with_shifted_pointers(OwnSource source, const Signature& signature,
                                              const std::vector<std::size_t>& places);

}  // namespace bufscope

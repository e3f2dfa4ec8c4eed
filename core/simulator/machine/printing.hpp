// printf and assert in kernels.
#pragma once

#include "core/simulator/executable.hpp"

namespace bufscope::sim {

/// The handler of a function that a driver would supply: CUDA's vprintf and __assertfail, and OpenCL's printf. Its
/// op's `extra` is the call's number. Throws InputError for any other.
[[nodiscard]] Handler supplied_function(const std::string& name, const Call& call);

}  // namespace bufscope::sim

#pragma once

#include <string>
#include <vector>

namespace bufscope {

/// The kernels that OpenCL C, CUDA C++ or PTX text defines, as a launch would name them: with their namespaces, and
/// with `float` for a template's type parameters and 16 for its others. Macros are not expanded.
[[nodiscard]] std::vector<std::string> kernel_names_in(std::string_view text);

}  // namespace bufscope

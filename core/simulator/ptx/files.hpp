// The source files that PTX names, and joining the PTX of several.
#pragma once

#include <functional>

#include "core/support/file.hpp"

namespace bufscope::sim {

/// Whether the path is that of a header of the system or of a CUDA Toolkit, of an installed Python package, or of a
/// file that a compiler makes.
[[nodiscard]] bool is_library_file(std::string_view path);

/// Leaves only the name in each `.file`, marked if `is_library` says so of its path.
[[nodiscard]] std::string with_plain_file_names(const std::string& ptx,
                                                const std::function<bool(const Path&)>& is_library);

/// One module from those that were compiled apart, with `-rdc`.
[[nodiscard]] std::string joined(const std::vector<std::string>& modules);

}  // namespace bufscope::sim

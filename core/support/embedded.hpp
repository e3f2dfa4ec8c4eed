// Source files that are compiled into the program as text.
#pragma once

#include <string_view>

namespace bufscope {

/// The text of a file in source/, such as "builtins.cl", or of a public header, such as "extent.hpp".
/// The build compiles them in; see core/CMakeLists.txt.
[[nodiscard]] std::string_view embedded_text(std::string_view name);

}  // namespace bufscope

#pragma once

#include <string>

namespace bufscope {

/// A C++ symbol as the source would spell it, or else the symbol itself. One that is too long for the C++ runtime to
/// read, as CUTLASS's are, gives only its name: no template arguments and no parameters.
[[nodiscard]] std::string demangled(const std::string& symbol);

}  // namespace bufscope

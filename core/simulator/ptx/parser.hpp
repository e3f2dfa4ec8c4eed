// Reading a PTX module.
#pragma once

#include "core/simulator/ptx/syntax.hpp"

namespace bufscope::sim {

/// Throws InputError, starting with `name` and the line, for text that is not PTX.
[[nodiscard]] Module parse_ptx(std::string_view text, const std::string& name);

}  // namespace bufscope::sim

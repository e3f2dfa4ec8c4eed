// Reading PTX operands.
#pragma once

#include "core/simulator/ptx/syntax.hpp"
#include "core/simulator/ptx/tokens.hpp"

namespace bufscope::sim {

/// An instruction's operand or a variable's initialiser.
[[nodiscard]] Operand read_operand(Tokens& tokens, int depth = 0);
/// A whole number from 0 to `most`.
[[nodiscard]] Int64 read_count(Tokens& tokens, Int64 most);

}  // namespace bufscope::sim

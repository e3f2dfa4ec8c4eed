// Guesses a raw file's element type.
#pragma once

#include "core/dumps/sample.hpp"

namespace bufscope {

struct TypeGuess {
  ElementType type{Scalar::u8};
  bool big_endian = false;
};

/// From the distance at which bytes repeat, and whether they make ordinary floating-point numbers.
/// It cannot tell signed from unsigned, or f16 from u16.
[[nodiscard]] TypeGuess guess_type(const DumpSample& sample);

}  // namespace bufscope

// Scalars as they lie in memory, little-endian and at any alignment, to and from numbers and text.
#pragma once

#include "core/geometry/element_type.hpp"
#include "core/support/bytes.hpp"
#include "core/support/text.hpp"

namespace bufscope {

[[nodiscard]] Number read_scalar(Scalar scalar, const std::byte* from);

/// Reads `into.size()` scalars that start `step_bytes` apart, for display. A finite f64 stays finite.
void read_as_floats(Scalar scalar, const std::byte* from, Int64 step_bytes, std::span<float> into);

/// Stores the nearest floating-point value. `scalar` is not an integer type.
void write_rounded(Scalar scalar, double value, std::byte* to);

/// Stores the nearest value that the type has. For integers NaN is 0.
void write_nearest(Scalar scalar, Number value, std::byte* to);

/// Stores `value`, rounded if `scalar` is a floating-point type. Throws InputError when the type cannot hold it.
void write_scalar(Scalar scalar, Number value, std::byte* to);
[[nodiscard]] Bytes encode_scalar(Scalar scalar, Number value);

enum class Radix { decimal, hex, binary };

/// Hex and binary show the bits. Decimal shows floating-point values to `digits` digits; 0 shows all that matter.
[[nodiscard]] std::string format_scalar(Scalar scalar, const std::byte* from, Radix radix, int digits = 0);

}  // namespace bufscope

// Floating-point formats and rounding. f16 and bf16 are computed in f64 and rounded once.
#pragma once

#include "core/simulator/decode/decoder.hpp"

namespace bufscope::sim {

/// In the order of PTX's .rn, .rz, .rm and .rp.
enum class Rounding { nearest, toward_zero, down, up };

/// Rounding::nearest when the instruction names none.
[[nodiscard]] Rounding take_rounding(Decoder& decoder);
/// Like Decoder::apply, with the processor in that mode.
Register apply_rounded(Decoder& decoder, Rounding rounding, const Lanewise& function,
                       std::span<const Register> sources);

/// Exact, from any floating-point type but a pair.
[[nodiscard]] Register to_double(Decoder& decoder, Register value, Type type);
[[nodiscard]] Register from_double(Decoder& decoder, Register value, Type type, Rounding rounding);
/// Makes a subnormal number zero, and keeps its sign.
[[nodiscard]] Register flushed(Decoder& decoder, Register value, Type type);
/// Clamps an f32 or f64 to [0, 1], with NaN as 0.
[[nodiscard]] Register saturated(Decoder& decoder, Register value, Type type);

/// The lower (0) or upper (1) element of a pair, and its type.
[[nodiscard]] Register half_of(Decoder& decoder, Register pair, int which);
[[nodiscard]] inline Type element_of(Type type) { return type.pair ? Type{type.kind, 16} : type; }
[[nodiscard]] Register paired(Decoder& decoder, Register lower, Register upper);

[[nodiscard]] double short_float_value(std::uint16_t bits, bool is_bf16);
[[nodiscard]] std::uint16_t short_float_bits(double value, bool is_bf16, Rounding rounding = Rounding::nearest);

}  // namespace bufscope::sim

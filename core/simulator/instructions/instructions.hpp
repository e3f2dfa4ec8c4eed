// The instructions, as NVIDIA's PTX ISA defines them.
#pragma once

#include "core/simulator/decode/decoder.hpp"

namespace bufscope::sim {

/// Reads the instruction at hand from the decoder, and emits its ops.
using Describer = void (*)(Decoder&);
using InstructionSet = std::map<std::string_view, Describer>;

[[nodiscard]] InstructionSet arithmetic_instructions();
[[nodiscard]] InstructionSet bit_instructions();
[[nodiscard]] InstructionSet comparison_instructions();
[[nodiscard]] InstructionSet conversion_instructions();
[[nodiscard]] InstructionSet memory_instructions();
[[nodiscard]] InstructionSet control_instructions();
[[nodiscard]] InstructionSet warp_instructions();
[[nodiscard]] InstructionSet matrix_instructions();
[[nodiscard]] InstructionSet async_copy_instructions();

/// Generic if it names none.
Space take_space(Decoder& decoder);
/// A load to the site's elements or a store from them, for other instructions to build on. They are words, or one byte.
void emit_access(Decoder& decoder, const Site& site, const Decoder::Place& place);

/// The rest of an arithmetic instruction whose type is a floating-point one.
void describe_float_arithmetic(Decoder& decoder, Type type);
/// `bar.warp.sync`.
void describe_warp_barrier(Decoder& decoder);

/// Throws Unsupported.
[[nodiscard]] Describer describer_of(std::string_view opcode);

}  // namespace bufscope::sim

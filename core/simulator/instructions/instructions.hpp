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
[[nodiscard]] InstructionSet mbarrier_instructions();
[[nodiscard]] InstructionSet texture_instructions();
[[nodiscard]] InstructionSet video_instructions();
[[nodiscard]] InstructionSet stack_instructions();

/// Generic if it names none.
Space take_space(Decoder& decoder);
/// A load to the site's elements or a store from them, for other instructions to build on.
void emit_access(Decoder& decoder, const Site& site, const Decoder::Place& place);
/// Returns its number, for an op with a handler of its own.
int add_site(Decoder& decoder, Site site, const Decoder::Place& place);
/// Counts the lanes in which `condition` lets the access happen, and shows a replay where the others would have gone.
void emit_guard(Decoder& decoder, const Site& site, const Decoder::Place& place, Register condition);

/// So many bytes of a call's argument, from `offset` on.
[[nodiscard]] Register read_argument(Decoder& decoder, const Call& call, std::size_t index, Int64 offset = 0,
                                     int size = 4);
/// A word of a call's result.
void write_result(Decoder& decoder, const Call& call, Int64 offset, Register value);
/// For a call of a function that a driver would supply. These return false for one that is not theirs.
bool describe_image_function(Decoder& decoder, const std::string& symbol, const Call& call);
bool describe_runtime_function(Decoder& decoder, const std::string& name, const Call& call, int call_number);
/// `cp.async.mbarrier.arrive`.
void describe_arrival_of_copies(Decoder& decoder);

/// The rest of an arithmetic instruction whose type is a floating-point one.
void describe_float_arithmetic(Decoder& decoder, Type type);
/// `bar.warp.sync`.
void describe_warp_barrier(Decoder& decoder);

/// Throws Unsupported.
[[nodiscard]] Describer describer_of(std::string_view opcode);

}  // namespace bufscope::sim

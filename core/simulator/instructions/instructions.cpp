#include "core/simulator/instructions/instructions.hpp"

namespace bufscope::sim {

Describer describer_of(std::string_view opcode) {
  static const InstructionSet all = [] {
    InstructionSet merged;
    for (const auto set :
         {arithmetic_instructions, bit_instructions, comparison_instructions, conversion_instructions,
          memory_instructions, control_instructions, warp_instructions, matrix_instructions, async_copy_instructions,
          mbarrier_instructions, texture_instructions, video_instructions, stack_instructions})
      merged.merge(set());
    return merged;
  }();
  const auto found = all.find(opcode);
  if (found == all.end()) throw Unsupported();
  return found->second;
}

}  // namespace bufscope::sim

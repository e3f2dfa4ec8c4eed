#include "core/picture/placement.hpp"

namespace bufscope {

std::optional<Placement> place_launch(const Recording& recording, const Tiling& tiling, ObjectId allocation) {
  std::optional<Placement> found;
  for (const Operand& operand : tiling.operands) {
    const RecordedObject& buffer = recording.object(operand.object);
    if (buffer.allocation != allocation || operand.mapping == Operand::Mapping::none) continue;
    const Placement placement{recording.object(allocation).layout->region_of(*buffer.layout),
                              operand.mapping == Operand::Mapping::transposed};
    if (placement.turned(placement.region.extent) == tiling.extent && (!found || operand.output)) found = placement;
  }
  return found;
}

}  // namespace bufscope

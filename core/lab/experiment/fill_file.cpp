#include "core/lab/experiment/fill_file.hpp"

#include "core/dumps/dump.hpp"

namespace bufscope {

std::unique_ptr<ArrayFile> open_fill_file(const AllocateStep& step, const Inputs& inputs,
                                          const std::optional<ArrayShape>& shape) {
  const Int64 depth = step.depth.value_or(shape ? shape->depth : 1);
  DumpRequest stated{.type = step.type,
                     .width = step.width,
                     .height = step.height ? std::optional(*step.height * depth) : std::nullopt,
                     .pitch_bytes = step.file_pitch,
                     .offset_bytes = step.file_offset,
                     .is_volume = depth > 1};
  if (shape) stated.add(request_for(*shape));
  // What `native` comes to depends on the device, so it says nothing of a file.
  const bool pitch_is_stated = step.pitch.kind != PitchPolicy::Kind::native;
  return open_exactly(inputs.resolve(step.fill.text), stated,
                      pitch_is_stated ? std::optional(step.pitch) : std::nullopt);
}

}  // namespace bufscope

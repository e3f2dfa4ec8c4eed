#include "core/programs/checked_layouts.hpp"

#include "core/findings/call_text.hpp"
#include "core/findings/struct_fields.hpp"
#include "core/lab/experiment/parameter_roles.hpp"
#include "core/programs/launch_reading.hpp"
#include "core/programs/layouts.hpp"
#include "core/simulator/ptx/declarations.hpp"

namespace bufscope {
namespace {

void give_type(RecordedObject& buffer, ElementType type) {
  Layout& layout = *buffer.layout;
  if (buffer.kind == ObjectKind::image || layout.type != ElementType{Scalar::u8}) return;
  if (buffer.basis == LayoutBasis::none) {
    layout = without_rows(type, buffer.footprint.size_bytes);
  } else if (layout.row_bytes() % type.size_bytes() == 0) {
    layout.extent[1] = layout.row_bytes() / type.size_bytes();
    layout.type = type;
  }
}

/// Only for a buffer that has no rows yet, and that holds several of these.
void give_rows(RecordedObject& buffer, Int64 pitch_bytes, LayoutBasis basis) {
  const Int64 size = buffer.footprint.size_bytes;
  if (!buffer.layout || buffer.basis != LayoutBasis::none || pitch_bytes < 1 ||
      pitch_bytes > std::min(size / 2, max_side) || size / pitch_bytes > max_side)
    return;
  buffer.layout = whole_rows(buffer.layout->type, pitch_bytes, size);
  buffer.basis = basis;
}

/// CUDA's headers pass a `float**` through a template, which stands in the stack as `cudaMalloc<float>`.
std::optional<ElementType> type_at_allocation(const Recording& recording, const RecordedObject& buffer) {
  const RecordedStep* call = recording.step_at(buffer.made);
  if (call == nullptr || call->stack == FrameId{}) return std::nullopt;
  const std::string_view function = recording.text(recording.frame(call->stack).function);
  const std::size_t open = function.find('<', function.find("cudaMalloc"));
  if (open == std::string_view::npos || !function.ends_with('>')) return std::nullopt;
  return sim::element_type_behind(fmt::format("{}*", function.substr(open + 1, function.size() - open - 2)));
}

/// From the kernels' parameters, or else from the pointer that the program allocated.
void read_types(Recording& recording) {
  std::vector<bool> is_typed(recording.objects.size() + 1);
  std::map<TextId, std::optional<ElementType>> types;
  for (const LaunchArgument& argument : recording.arguments) {
    const ObjectId id = argument.pointee != ObjectId{} ? argument.pointee : object_of(argument);
    if (id == ObjectId{} || is_typed[static_cast<std::size_t>(id)] || !recording.object(id).layout) continue;
    if (!types.contains(argument.type))
      types[argument.type] = sim::element_type_behind(as_a_pointer(recording.text(argument.type)));
    const std::optional<ElementType>& type = types[argument.type];
    if (!type) continue;
    give_type(recording.object(id), *type);
    is_typed[static_cast<std::size_t>(id)] = true;
  }
  for (RecordedObject& buffer : recording.objects) {
    if (is_typed[static_cast<std::size_t>(buffer.id)] || !buffer.layout) continue;
    if (const std::optional<ElementType> type = type_at_allocation(recording, buffer)) give_type(buffer, *type);
  }
}

/// For kernels whose threads are in one row.
void read_sizes(Recording& recording, const Launch& launch) {
  std::map<ParameterRole, Int64> sizes;
  for (const LaunchArgument& argument : recording.arguments_of(launch)) {
    if (const std::optional<Int64> size = argument.name == TextId{} ? std::nullopt : size_in(recording, argument))
      sizes.try_emplace(role_of(std::string(recording.text(argument.name))), std::min(*size, max_side));
  }
  for (const LaunchArgument& argument : recording.arguments_of(launch)) {
    if (object_of(argument) == ObjectId{} || !recording.object(object_of(argument)).layout) continue;
    RecordedObject& buffer = recording.object(object_of(argument));
    const Int64 row_bytes = sizes[ParameterRole::width] * buffer.layout->type.size_bytes();
    if (row_bytes > 0 && buffer.footprint.size_bytes % row_bytes == 0 &&
        buffer.footprint.size_bytes / row_bytes == sizes[ParameterRole::height])
      give_rows(buffer, row_bytes, LayoutBasis::names);
  }
}

}  // namespace

void find_checked_layouts(Recording& recording) {
  read_types(recording);
  LayoutFinder(recording).read_calls(LayoutFinder::Calls::all);
  for (const Transfer& copy : recording.transfers) {
    if (copy.region[1] < 2 || recording.step_at(copy.step)->status != 0) continue;
    for (const TransferSide& side : {copy.from, copy.to}) {
      if (side.object != ObjectId{}) give_rows(recording.object(side.object), side.row_pitch, LayoutBasis::copy);
    }
  }
  for (const Trace& trace : recording.traces) {
    for (const TracedBuffer& buffer : trace.buffers) {
      if (buffer.allocation != ObjectId{})
        give_rows(recording.object(buffer.allocation), buffer.row_step_bytes, LayoutBasis::threads);
    }
  }
  for (const Trace& trace : recording.traces) read_sizes(recording, *recording.launch_at(trace.step));
}

}  // namespace bufscope

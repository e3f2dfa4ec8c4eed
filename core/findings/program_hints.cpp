#include "core/findings/program_hints.hpp"

#include "core/findings/call_text.hpp"
#include "core/geometry/scalar_value.hpp"
#include "core/simulator/ptx/declarations.hpp"
#include "core/support/text.hpp"
#include "core/trace/trace_text.hpp"

namespace bufscope {
namespace {

const TracedBuffer* traced(const Recording& recording, StepNumber step, ObjectId allocation) {
  const Trace* trace = recording.trace_at(step);
  if (trace == nullptr) return nullptr;
  const auto found = std::ranges::find(trace->buffers, allocation, &TracedBuffer::allocation);
  return found == trace->buffers.end() ? nullptr : &*found;
}

/// The last launch up to `step` that was given the allocation or touched it. It looks only so far back.
const Launch* last_launch_on(const Recording& recording, ObjectId allocation, StepNumber step) {
  constexpr int most = 1000;
  const Launch* launch = recording.launch_up_to(step);
  for (int i = 0; launch != nullptr && i < most; ++i) {
    if (std::ranges::count(recording.objects_in(launch->step), allocation) > 0) return launch;
    launch = recording.launch_up_to(launch->step - 1);
  }
  return nullptr;
}

/// "`pitch` is 400", for the argument that best explains rows that far apart.
std::string argument_behind(const Recording& recording, const Launch& launch, const Layout& layout, Int64 step_bytes) {
  std::string best;
  std::size_t index = 0;
  for (const LaunchArgument& argument : recording.arguments_of(launch)) {
    const std::string name = argument_name(recording, argument, index++);
    const Bytes bytes = bytes_of_argument(recording, argument);
    if (const std::optional<Scalar> scalar = scalar_of(recording, argument)) {
      const Number value = read_scalar(*scalar, bytes.data());
      const bool counts_elements = value * layout.type.size_bytes() == step_bytes;
      if (value == step_bytes) return fmt::format("`{}` is {}", name, step_bytes);
      if (counts_elements && best.empty())
        best = fmt::format("`{}` is {}, and counts elements of {} B, so rows are taken {} B apart", name,
                           format_number(value), layout.type.size_bytes(), step_bytes);
      continue;
    }
    for (std::size_t at = 0; at + sizeof(Int32) <= bytes.size() && best.empty(); at += sizeof(Int32)) {
      if (load<Int32>(&bytes[at]) == step_bytes) best = fmt::format("Byte {} of `{}` holds {}", at, name, step_bytes);
    }
  }
  return best.empty() ? fmt::format("The kernel takes rows {} B apart", step_bytes) : best;
}

std::string wrong_pitch(const Recording& recording, const Launch& launch, const RecordedObject& buffer) {
  const TracedBuffer* use = traced(recording, launch.step, buffer.id);
  const Layout& layout = *buffer.layout;
  if (use == nullptr || is_guess(buffer.basis) || use->row_step_bytes == 0 || use->row_step_bytes == layout.pitch_bytes)
    return {};
  return fmt::format("{}, but `{}` was allocated with a pitch of {} ({}).",
                     argument_behind(recording, launch, layout, use->row_step_bytes), buffer.called(),
                     layout.pitch_bytes, describe(host_line_of(recording, buffer.made)));
}

std::string too_small(const Recording& recording, const Effects& effects, const RecordedObject& buffer) {
  Int64 beyond = 0;
  for (const Incident& incident : all_at(recording.incidents, effects.step)) {
    if (incident.allocation == buffer.id) beyond = std::max(beyond, incident.far_bytes);
  }
  const Int64 size = buffer.footprint.size_bytes;
  const Int64 element = buffer.layout->type.size_bytes();
  const Int64 touched = beyond + std::max(recording.mask(effects.written, buffer.footprint).count(),
                                          recording.mask(effects.read, buffer.footprint).count());
  const std::string allocated = fmt::format("`{}` was allocated with {} B ({})", buffer.called(), size,
                                            describe(host_line_of(recording, buffer.made)));
  if (element > 1 && touched == size * element)
    return fmt::format("{}, but the kernel takes that many elements of {} B. The size lacks its sizeof.", allocated,
                       element);
  return fmt::format("{}, which is {} of {}.", allocated, counted(size / element, "element"),
                     name_of(buffer.layout->type));
}

std::string short_grid(const Recording& recording, const Launch& launch, const RecordedObject& buffer) {
  const Layout& layout = *buffer.layout;
  if (launch.global[1] == 1) {
    const Int64 elements = layout.extent.size();
    if (launch.global[0] >= elements) return {};
    return fmt::format("The grid of {} covers {} of {} elements.", recording.kernel_of(launch), launch.global[0],
                       elements);
  }
  if (launch.global[0] >= layout.width() && launch.global[1] * launch.global[2] >= layout.height()) return {};
  return fmt::format("In {}, the grid covers {} × {} of {} × {}. Round it up.", recording.kernel_of(launch),
                     std::min(launch.global[0], layout.width()),
                     std::min(launch.global[1] * launch.global[2], layout.height()), layout.width(), layout.height());
}

std::string cause_of_unwritten(const Recording& recording, const Effects& effects, const RecordedObject& buffer) {
  const Launch* launch = last_launch_on(recording, buffer.id, effects.step);
  if (launch == nullptr) return "No kernel was given it, and no copy or set has filled it.";
  if (recording.step_at(launch->step)->status != 0)
    return fmt::format("The launch of {} was refused.", recording.kernel_of(*launch));
  for (const auto cause : {wrong_pitch, short_grid}) {
    if (std::string hint = cause(recording, *launch, buffer); !hint.empty()) return hint;
  }
  return fmt::format(
      "The last kernel that had it was {} ({}). If it fills only a part, copy only that part, or set the buffer first.",
      recording.kernel_of(*launch), describe(host_line_of(recording, launch->step)));
}

/// Whether the kernels that took it declared numbers, as opposed to structs or bytes.
bool has_a_known_type(const Recording& recording, const Effects& copy) {
  const Launch* launch = last_launch_on(recording, copy.allocation, copy.step);
  return launch != nullptr && std::ranges::any_of(recording.arguments_of(*launch), [&](const LaunchArgument& argument) {
           return object_of(argument) == copy.allocation && sim::element_type_behind(recording.text(argument.type));
         });
}

}  // namespace

std::string hint_in_program(const Recording& recording, const Effects& effects, FindingKind kind, bool is_minor) {
  const RecordedObject& buffer = recording.object(effects.allocation);
  if (kind == FindingKind::unwritten)
    return is_minor ? "They are row padding, or lie at the same place in every element, as a struct's padding does."
                    : cause_of_unwritten(recording, effects, buffer);
  if (kind == FindingKind::uninitialized_read)
    return "cudaMalloc does not clear memory, and no copy, set or kernel has written these bytes.";
  const bool is_outside = kind == FindingKind::out_of_bounds_read || kind == FindingKind::out_of_bounds_write;
  const Launch* launch = recording.launch_at(effects.step);
  if (launch == nullptr || (!is_outside && kind != FindingKind::padding_read && kind != FindingKind::padding_write))
    return {};
  if (std::string hint = wrong_pitch(recording, *launch, buffer); !hint.empty()) return hint;
  return is_outside && is_guess(buffer.basis) ? too_small(recording, effects, buffer) : "";
}

bool lie_alike_in_each_element(const Recording& recording, const Effects& copy, const ByteMask& bytes) {
  constexpr Int64 max_struct_bytes = 4096;
  const Transfer& transfer = *recording.transfer_at(copy.step);
  const RecordedObject& buffer = recording.object(copy.allocation);
  const Int64 width = transfer.region[0];
  const Int64 start =
      buffer.footprint.front_bytes + transfer.from.origin[0] + transfer.from.origin[1] * transfer.from.row_pitch;
  if (bytes.empty() || width < 1 || start < 0 || width > bytes.size() - start) return false;
  const auto has = [&](Int64 at) { return (bytes.word(at / 64) >> (at % 64) & 1) != 0; };
  const auto repeats_every = [&](Int64 size) {
    if (width % size != 0 || bytes.find(false, start, start + size) == start + size) return false;
    Int64 in_row = 0;
    for (Int64 at = start; at < start + width; ++at) {
      if (at >= start + size && has(at) != has(at - size)) return false;
      in_row += has(at) ? 1 : 0;
    }
    return static_cast<Number>(in_row) * transfer.region[1] * transfer.region[2] == bytes.count();
  };
  if (has_a_known_type(recording, copy)) return repeats_every(buffer.layout->type.size_bytes());

  for (Int64 size = 2; size <= std::min(max_struct_bytes, width / 2); ++size) {
    if (repeats_every(size)) return true;
  }
  return false;
}

}  // namespace bufscope

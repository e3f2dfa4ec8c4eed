#include "core/findings/program_hints.hpp"

#include <bit>

#include "core/findings/call_text.hpp"
#include "core/findings/hints.hpp"
#include "core/findings/struct_fields.hpp"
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
    for (const StructField& field : fields_of(recording, argument)) {
      if (field.value == std::to_string(step_bytes)) return fmt::format("`{}.{}` is {}", name, field.name, step_bytes);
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
  const Int64 slice = layout.slice_rows * layout.pitch_bytes;
  if (use->row_step_bytes == slice) return {};
  if (slice > 0 && use->row_step_bytes % layout.pitch_bytes == 0)
    return fmt::format("The kernel takes slices {} apart, but a slice of `{}` has {} ({}).",
                       counted(use->row_step_bytes / layout.pitch_bytes, "row"), buffer.called(),
                       slice / layout.pitch_bytes, describe(host_line_of(recording, buffer.made)));
  return fmt::format("{}, but `{}` was allocated with a pitch of {} ({}).",
                     argument_behind(recording, launch, layout, use->row_step_bytes), buffer.called(),
                     layout.pitch_bytes, describe(host_line_of(recording, buffer.made)));
}

/// If the last row is touched up to a multiple of its width.
std::string width_in_elements(const Recording& recording, const Effects& effects, const RecordedObject& buffer) {
  const Layout& layout = *buffer.layout;
  ByteMask touched = recording.mask(effects.written, buffer.footprint);
  touched |= recording.mask(effects.read, buffer.footprint);
  const Int64 last_row = buffer.footprint.front_bytes + (layout.height() - 1) * layout.pitch_bytes;
  const Int64 end = touched.find(false, last_row, touched.size());
  const Int64 factor = (end - last_row) / layout.row_bytes();
  const bool is_its_type = factor == layout.type.size_bytes() || (layout.type.size_bytes() == 1 && factor >= 4);
  if (factor < 2 || !is_its_type || end != last_row + factor * layout.row_bytes()) return {};
  return fmt::format(
      "`{}` was allocated with a width of {} B ({}), but the kernel takes that many elements of {} B. The width lacks "
      "its sizeof.",
      buffer.called(), layout.row_bytes(), describe(host_line_of(recording, buffer.made)), factor);
}

std::string grid_past_the_edge(const Recording& recording, const Launch& launch, const RecordedObject& buffer) {
  const Layout& layout = *buffer.layout;
  const TracedBuffer* use = traced(recording, launch.step, buffer.id);
  const bool is_described = !is_guess(buffer.basis) || buffer.basis == LayoutBasis::names;
  if (!is_described || use == nullptr || use->row_step_bytes != layout.pitch_bytes ||
      launch.global[1] <= layout.height())
    return {};
  return fmt::format("The launch has {} rows of threads, and `{}` has {} ({}). No guard stops an access to row {}.",
                     launch.global[1], buffer.called(), counted(layout.height(), "row"),
                     describe(host_line_of(recording, buffer.made)), layout.height());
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
  const Dim3& global = recording.launch_at(effects.step)->global;
  const Int64 threads = volume(global);
  std::string guard;
  if (touched == threads * element) guard = fmt::format(" All {} threads take one, so a guard is missing.", threads);
  const Int64 rows = buffer.layout->height();
  const TracedBuffer* use = traced(recording, effects.step, buffer.id);
  if (use != nullptr && use->row_step_bytes == buffer.layout->pitch_bytes && rows > 1 && global[1] > rows)
    guard = fmt::format(" That is {} rows, and no guard stops the {} rows of threads there.", rows, global[1]);
  if (touched == size + element) guard = " The kernel takes one more, as with i <= n in place of i < n.";
  return fmt::format("{}, which is {} of {}.{}", allocated, counted(size / element, "element"),
                     name_of(buffer.layout->type), guard);
}

bool declares_its_type(const Recording& recording, const Launch& launch, ObjectId allocation) {
  return std::ranges::any_of(recording.arguments_of(launch), [&](const LaunchArgument& argument) {
    return (object_of(argument) == allocation || argument.pointee == allocation) &&
           sim::element_type_behind(as_a_pointer(recording.text(argument.type)));
  });
}

std::string short_grid(const Recording& recording, const Launch& launch, const RecordedObject& buffer) {
  // Bytes that stand for a struct are no elements to count threads against.
  if (buffer.layout->type.size_bytes() == 1 && !declares_its_type(recording, launch, buffer.id)) return {};
  const Layout& layout = *buffer.layout;
  const std::string kernel =
      fmt::format("{} ({})", recording.kernel_of(launch), describe(host_line_of(recording, launch.step)));
  if (launch.global[1] == 1) {
    const Int64 elements = layout.extent.size();
    if (launch.global[0] >= elements) return {};
    return fmt::format("The grid of {} covers {} of {} elements.", kernel, launch.global[0], elements);
  }
  if (launch.global[0] >= layout.width() && launch.global[1] * launch.global[2] >= layout.height()) return {};
  if (launch.global[0] >= layout.height() && launch.global[1] >= layout.width())
    return fmt::format("In {}, the grid has {} × {} threads for {} × {} elements. Its x and y seem swapped.", kernel,
                       launch.global[0], launch.global[1], layout.width(), layout.height());
  return fmt::format("In {}, the grid covers {} × {} of {} × {}. Round it up.", kernel,
                     std::min(launch.global[0], layout.width()),
                     std::min(launch.global[1] * launch.global[2], layout.height()), layout.width(), layout.height());
}

/// If the last copy or set to the buffer has left some of it out. It looks only so far back.
std::string short_transfer(const Recording& recording, StepNumber step, const RecordedObject& buffer) {
  constexpr StepNumber most = 1000;
  const Transfer* last = nullptr;
  for (StepNumber at = step - 1; last == nullptr && at > std::max(buffer.made, step - most); --at) {
    const Transfer* transfer = recording.transfer_at(at);
    if (transfer != nullptr && transfer->to.object == buffer.id && recording.step_at(at)->status == 0) last = transfer;
  }
  if (last == nullptr) return {};
  const Layout& layout = *buffer.layout;
  const Int64 wanted = layout.row_bytes() * layout.height();
  const Int64 written = volume(last->region);
  const std::string call = fmt::format("{} ({})", recording.text(recording.step_at(last->step)->function),
                                       describe(host_line_of(recording, last->step)));
  if (written == wanted && last->to.row_pitch == 0 && !is_guess(buffer.basis) && layout.row_padding_bytes() > 0)
    return fmt::format("{} puts the rows back to back, but they lie {} B apart. Use its 2D form, with the pitch.", call,
                       layout.pitch_bytes);
  if (written >= wanted) return {};
  std::string_view cause;
  if (written * layout.type.size_bytes() == wanted) cause = " Its size counts bytes, and lacks its sizeof.";
  if (written == 0) cause = " The value comes before the size.";
  return fmt::format("{} wrote only {} of its {} B.{}", call, written, wanted, cause);
}

std::string cause_of_unwritten(const Recording& recording, const Effects& effects, const RecordedObject& buffer) {
  const Launch* launch = last_launch_on(recording, buffer.id, effects.step);
  if (launch == nullptr) {
    const std::string hint = short_transfer(recording, effects.step, buffer);
    return hint.empty() ? "No kernel was given it, and no copy or set has filled it." : hint;
  }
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
  return launch != nullptr && declares_its_type(recording, *launch, copy.allocation);
}

}  // namespace

std::vector<SourceLine> lines_that_touch(const Recording& recording, StepNumber step, ObjectId allocation,
                                         bool writing) {
  const TracedBuffer* use = traced(recording, step, allocation);
  if (use == nullptr) return {};
  return writing ? use->writing_lines : use->reading_lines;
}

bool passes_its_layout(const Recording& recording, StepNumber step, const RecordedObject& buffer) {
  const Launch* launch = recording.launch_at(step);
  if (launch == nullptr || !recording.is_opencl_call(step) || buffer.basis != LayoutBasis::names) return false;
  const auto passes = [&](Int64 number) {
    return std::ranges::any_of(recording.arguments_of(*launch), [&](const LaunchArgument& argument) {
      return argument.kind == LaunchArgument::Kind::bytes && argument.value == number;
    });
  };
  const Layout& layout = *buffer.layout;
  return passes(layout.width()) && passes(layout.height()) &&
         (passes(layout.pitch_bytes) || passes(layout.pitch_bytes / layout.type.size_bytes()));
}

std::string hint_in_program(const Recording& recording, const Effects& effects, FindingKind kind, bool is_minor) {
  const RecordedObject& buffer = recording.object(effects.allocation);
  if (kind == FindingKind::unwritten)
    return is_minor ? "They are row padding, or lie at the same place in every element, as a struct's padding does."
                    : cause_of_unwritten(recording, effects, buffer);
  if (kind == FindingKind::uninitialized_read) {
    const std::string hint = short_transfer(recording, effects.step, buffer);
    return hint.empty() ? "Allocating does not clear memory, and no copy, set or kernel has written these bytes."
                        : hint;
  }
  if (kind == FindingKind::outside_view_write)
    return "The kernel was given a slice or a sub-buffer, and wrote beside it. Its guard or its stride is wrong.";
  const bool is_outside = kind == FindingKind::out_of_bounds_read || kind == FindingKind::out_of_bounds_write;
  const Launch* launch = recording.launch_at(effects.step);
  if (launch == nullptr || (!is_outside && kind != FindingKind::padding_read && kind != FindingKind::padding_write))
    return {};
  if (std::string hint = wrong_pitch(recording, *launch, buffer); !hint.empty()) return hint;
  const bool reads = kind == FindingKind::out_of_bounds_read || kind == FindingKind::padding_read;
  const ByteMask touched = recording.mask(reads ? effects.read : effects.written, buffer.footprint);
  const std::string shift = cause_in_an_index(touched, buffer.footprint, *buffer.layout, reads ? "read" : "written");
  if (!shift.empty())
    return fmt::format("{} `{}` has {} ({}).", shift, buffer.called(), counted(buffer.layout->extent.size(), "element"),
                       describe(host_line_of(recording, buffer.made)));
  if (!is_guess(buffer.basis)) {
    const std::string hint = width_in_elements(recording, effects, buffer);
    return hint.empty() && is_outside ? grid_past_the_edge(recording, *launch, buffer) : hint;
  }
  if (std::string hint = grid_past_the_edge(recording, *launch, buffer); is_outside && !hint.empty()) return hint;
  return is_outside ? too_small(recording, effects, buffer) : "";
}

namespace {

/// Whether each run of `bytes` is what aligning the next member would leave, as in the result of thrust::find.
bool are_gaps_of_one_struct(const ByteMask& bytes, Int64 start, Int64 width) {
  constexpr Int64 small_struct_bytes = 256;
  constexpr Int64 max_alignment = 16;
  if (width > small_struct_bytes) return false;
  const Int64 end = start + width;
  for (Int64 gap = bytes.find(true, start, end); gap < end;) {
    const Int64 next_member = bytes.find(false, gap, end);
    const auto alignment = static_cast<Int64>(std::bit_ceil(static_cast<std::uint64_t>(next_member - gap + 1)));
    if (alignment > max_alignment || (next_member - start) % alignment != 0) return false;
    gap = bytes.find(true, next_member, end);
  }
  return true;
}

}  // namespace

bool lie_alike_in_each_element(const Recording& recording, const Effects& copy, const ByteMask& bytes) {
  constexpr Int64 max_struct_bytes = 4096;
  const Transfer& transfer = *recording.transfer_at(copy.step);
  const RecordedObject& buffer = recording.object(copy.allocation);
  const Int64 width = transfer.region[0];
  // A call may name any numbers, so they are not multiplied as integers.
  const TransferSide& from = transfer.from;
  const double offset =
      static_cast<double>(from.origin[0]) + static_cast<double>(from.origin[1]) * static_cast<double>(from.row_pitch);
  if (offset < 0 || offset >= static_cast<double>(bytes.size())) return false;
  const Int64 start = buffer.footprint.front_bytes + static_cast<Int64>(offset);
  if (bytes.empty() || width < 1 || width > bytes.size() - start) return false;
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
  const bool has_no_type = buffer.layout->type == ElementType{Scalar::u8};
  return has_no_type && transfer.region[1] == 1 && transfer.region[2] == 1 &&
         are_gaps_of_one_struct(bytes, start, width);
}

}  // namespace bufscope

#include "core/findings/call_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/compilers/signature.hpp"
#include "core/findings/struct_fields.hpp"
#include "core/findings/transfer_rules.hpp"
#include "core/geometry/scalar_value.hpp"
#include "core/simulator/ptx/declarations.hpp"
#include "core/simulator/ptx/files.hpp"
#include "core/support/cl_status.hpp"
#include "core/support/cuda_status.hpp"
#include "core/support/process.hpp"
#include "core/support/text.hpp"

namespace bufscope {

namespace {

using Facts = std::vector<std::pair<std::string, std::string>>;

std::string_view last_part(std::string_view path) { return path.substr(path.rfind('/') + 1); }

bool is_in_wrapper(std::string_view file) {
  return sim::is_library_file(file) ||
         std::ranges::count(std::array{"opencl.hpp", "cl2.hpp", "cl.hpp"}, last_part(file)) > 0;
}

std::string device_time(Int64 nanoseconds) {
  return nanoseconds < 0 ? "not known" : format_duration(static_cast<double>(nanoseconds) / 1e6);
}

void add_texture_facts(const Recording& recording, const Trace& trace, Facts& facts) {
  for (const Texture& texture : trace.textures) {
    const TracedBuffer* buffer = trace.buffer_under(texture);
    if (buffer == nullptr || buffer->allocation == ObjectId{}) continue;
    facts.emplace_back(fmt::format("{} {}", texture.is_writable ? "surface" : "texture", texture.handle),
                       fmt::format("{} as {}", describe_object(recording, buffer->allocation), describe(texture)));
  }
}

void add_launch_facts(const Recording& recording, const Launch& launch, Facts& facts) {
  facts.emplace_back("sizes", describe_sizes(launch));
  if (!recording.is_check()) facts.emplace_back("device time", device_time(launch.device_ns));
  std::size_t index = 0;
  for (const LaunchArgument& argument : recording.arguments_of(launch)) {
    const ObjectId object = object_of(argument);
    const std::vector<StructField> fields = fields_of(recording, argument);
    for (const StructField& field : fields)
      facts.emplace_back(fmt::format("{}.{}", argument_name(recording, argument, index), field.name), field.value);
    if (fields.empty())
      facts.emplace_back(argument_declaration(recording, argument, index), object == ObjectId{}
                                                                               ? argument_value(recording, argument)
                                                                               : describe_object(recording, object));
    ++index;
  }
  if (const Trace* trace = recording.trace_at(launch.step)) add_texture_facts(recording, *trace, facts);
}

void add_transfer_facts(const Recording& recording, const Transfer& transfer, Facts& facts) {
  const Dim3& region = transfer.region;
  const bool flat = !transfer.has_rows() && region[1] == 1 && region[2] == 1;
  for (const auto& [label, side] : {std::pair("from", transfer.from), {"to", transfer.to}}) {
    if (side.object == ObjectId{} && transfer.kind != Transfer::Kind::rectangle) continue;
    const std::string name = side.object == ObjectId{} ? "the host" : describe_object(recording, side.object);
    facts.emplace_back(
        label,
        flat ? fmt::format("{} at byte {}", name, side.origin[0])
             : fmt::format(
                   "{} at x {} B, y {}{}, pitch {} B{}", name, side.origin[0], side.origin[1],
                   side.origin[2] == 0 ? "" : fmt::format(", z {}", side.origin[2]),
                   side.row_pitch == 0 ? region[0] : side.row_pitch,
                   side.slice_pitch == 0 || region[2] == 1 ? "" : fmt::format(", slice pitch {} B", side.slice_pitch)));
  }
  if (transfer.kind != Transfer::Kind::unmap)
    facts.emplace_back("size", flat ? fmt::format("{} B", region[0])
                                    : fmt::format("{} B × {}{}", region[0], counted(region[1], "row"),
                                                  region[2] == 1 ? "" : " × " + counted(region[2], "slice")));
  if (transfer.moves_bytes() && !recording.is_check())
    facts.emplace_back("device time", device_time(transfer.device_ns));
}

}  // namespace

std::string describe(const Recording& recording, const StackFrame& frame) {
  const std::string place = frame.line > 0
                                ? fmt::format("{}:{}", last_part(recording.text(frame.file)), frame.line)
                                : fmt::format("{}+{:#x}", last_part(recording.text(frame.module)), frame.offset);
  return frame.function == TextId{} ? place : fmt::format("{} ({})", recording.text(frame.function), place);
}

std::vector<std::string> stack_of(const Recording& recording, StepNumber step) {
  std::vector<std::string> lines;
  for (FrameId id = recording.step_at(step)->stack; id != FrameId{}; id = recording.frame(id).caller)
    lines.push_back(describe(recording, recording.frame(id)));
  return lines;
}

const StackFrame* site_frame(const Recording& recording, StepNumber step) {
  const StackFrame* nameless = nullptr;
  const FrameId innermost = recording.step_at(step)->stack;
  // A script's own line says more than the name of a function in a library that it called.
  FrameId outermost = innermost;
  while (outermost != FrameId{} && recording.frame(outermost).caller != FrameId{})
    outermost = recording.frame(outermost).caller;
  const bool is_a_script = outermost != FrameId{} && recording.frame(outermost).module == TextId{};
  for (FrameId id = innermost; id != FrameId{}; id = recording.frame(id).caller) {
    const StackFrame& frame = recording.frame(id);
    if (is_a_script && (frame.line == 0 || sim::is_library_file(recording.text(frame.module)))) continue;
    if (nameless != nullptr && frame.module != nameless->module) break;
    if (is_in_wrapper(recording.text(frame.file)) || last_part(recording.text(frame.module)).starts_with("libc.so"))
      continue;
    if (frame.function != TextId{} || frame.line > 0) return &frame;
    if (nameless == nullptr) nameless = &frame;
  }
  return nameless != nullptr || innermost == FrameId{} ? nameless : &recording.frame(innermost);
}

SourceLine host_line_of(const Recording& recording, StepNumber step) {
  const StackFrame* frame = recording.step_at(step) == nullptr ? nullptr : site_frame(recording, step);
  if (frame == nullptr) return {};
  return {std::string(last_part(recording.text(frame->line > 0 ? frame->file : frame->module))), frame->line};
}

std::string site_of(const Recording& recording, StepNumber step) {
  const StackFrame* frame = site_frame(recording, step);
  if (frame != nullptr) return describe(recording, *frame);
  return has_a_caller(*recording.step_at(step)) ? "an unknown place" : fmt::format("step {}", step);
}

std::string call_name(const Recording& recording, StepNumber step) {
  const RecordedStep& call = *recording.step_at(step);
  std::string title(recording.text(call.function));
  const std::vector<ObjectId> objects = recording.objects_in(step);
  if (const Launch* launch = recording.launch_at(step)) {
    title = fmt::format("launch {}", recording.kernel_of(*launch));
  } else if (!objects.empty() && objects.front() != call.made) {
    title += " " + recording.object(objects.front()).called();
  }
  if (call.made != ObjectId{}) title += " → " + recording.object(call.made).called();
  return title;
}

std::string call_title(const Recording& recording, StepNumber step) {
  const int status = recording.step_at(step)->status;
  return call_name(recording, step) + (status == 0 ? "" : ": " + status_name(status));
}

Facts call_facts(const Recording& recording, StepNumber step) {
  const RecordedStep& call = *recording.step_at(step);
  Facts facts;
  if (call.status < 0)
    facts.emplace_back("failed with", fmt::format("{} ({})", cl_status_name(call.status), call.status));
  if (call.status >= cuda_statuses) facts.emplace_back("failed with", status_name(call.status));
  if (call.released != ObjectId{}) facts.emplace_back("released before", recording.name(call.released));
  if (call.note != TextId{})
    facts.emplace_back(call.action == Action::launch && !recording.is_check() ? "snapshot skipped" : "detail",
                       recording.text(call.note));
  if (const Launch* launch = recording.launch_at(step)) add_launch_facts(recording, *launch, facts);
  if (const Transfer* transfer = recording.transfer_at(step)) add_transfer_facts(recording, *transfer, facts);
  if (call.object != ObjectId{}) facts.emplace_back("on", describe_object(recording, call.object));
  if (call.made != ObjectId{}) facts.emplace_back("made", describe_object(recording, call.made));
  if (const ProgramCode* program = recording.program_of(call.object);
      program != nullptr && program->options != TextId{})
    facts.emplace_back("options", recording.text(program->options));
  if (has_a_caller(call))
    facts.emplace_back(
        "when", fmt::format("at {}, in thread {} of process {}",
                            format_duration(static_cast<double>(call.time_ns) / 1e6), call.thread, call.process));
  return facts;
}

Bytes bytes_of_argument(const Recording& recording, const LaunchArgument& argument) {
  if (argument.kind == LaunchArgument::Kind::long_bytes) {
    const ByteView bytes = std::as_bytes(std::span(recording.text(TextId{static_cast<Int32>(argument.value)})));
    return {bytes.begin(), bytes.end()};
  }
  Bytes bytes = bytes_of(argument.value);
  bytes.resize(argument.kind == LaunchArgument::Kind::bytes ? argument.size_bytes : 0);
  return bytes;
}

std::optional<Scalar> scalar_of(const Recording& recording, const LaunchArgument& argument) {
  const std::optional<ElementType> type = sim::element_type_named(recording.text(argument.type));
  const bool fits = argument.kind == LaunchArgument::Kind::bytes && type && type->channels == 1 &&
                    type->size_bytes() == argument.size_bytes;
  return fits ? std::optional(type->scalar) : std::nullopt;
}

std::string argument_value(const Recording& recording, const LaunchArgument& argument) {
  switch (argument.kind) {
    case LaunchArgument::Kind::unset: return "not set";
    case LaunchArgument::Kind::not_recorded: return "not recorded";
    case LaunchArgument::Kind::object:
      return recording.name(object_of(argument)) +
             (argument.offset_bytes == 0 ? "" : fmt::format(" + {} B", argument.offset_bytes));
    case LaunchArgument::Kind::null: return "null";
    case LaunchArgument::Kind::local: return fmt::format("local: {}", argument.value);
    case LaunchArgument::Kind::shared_pointer: return "a pointer to shared virtual memory";
    default: break;
  }
  const Bytes bytes = bytes_of_argument(recording, argument);
  if (const std::optional<Scalar> scalar = scalar_of(recording, argument))
    return format_scalar(*scalar, bytes.data(), Radix::decimal);
  std::vector<std::string> fields;
  for (const StructField& field : fields_of(recording, argument))
    fields.push_back(fmt::format("{} = {}", field.name, field.value));
  if (!fields.empty()) return '{' + join(fields) + '}';
  std::string text = "bytes: ";
  for (const std::byte byte : bytes) text += fmt::format("{:02x}", std::to_integer<int>(byte));
  return text;
}

std::string argument_name(const Recording& recording, const LaunchArgument& argument, std::size_t index) {
  return argument.name == TextId{} ? fmt::format("arg{}", index) : std::string(recording.text(argument.name));
}

std::string argument_declaration(const Recording& recording, const LaunchArgument& argument, std::size_t index) {
  if (argument.name == TextId{} && argument.type != TextId{}) return std::string(recording.text(argument.type));
  return describe(Parameter{argument_name(recording, argument, index), std::string(recording.text(argument.type))});
}

std::string describe_sizes(const Launch& launch) {
  const auto sizes = [&](const Dim3& all, const char* between) {
    return fmt::to_string(fmt::join(std::span(all).first(launch.dimensions), between));
  };
  return fmt::format("global {}, block {}{}", sizes(launch.global, " × "),
                     launch.block == Dim3{} ? "by the driver" : sizes(launch.block, " × "),
                     launch.offset == Dim3{} ? "" : ", offset " + sizes(launch.offset, ", "));
}

std::string describe_object(const Recording& recording, ObjectId id) {
  const RecordedObject& object = recording.object(id);
  std::string detail =
      is_memory(object.kind) ? format_size(object.footprint.size_bytes) : std::string(recording.text(object.title));
  if (!object.label.empty()) detail.insert(0, detail.empty() ? object.label : object.label + ", ");
  return detail.empty() ? recording.name(id) : fmt::format("{} ({})", recording.name(id), detail);
}

std::string_view name_of(LayoutBasis basis) {
  switch (basis) {
    case LayoutBasis::image: return "image description";
    case LayoutBasis::copy: return "rectangular copy";
    case LayoutBasis::names: return "argument names";
    case LayoutBasis::contents: return "contents";
    case LayoutBasis::user: return "user";
    case LayoutBasis::stated: return "stated sizes";
    case LayoutBasis::threads: return "step between rows of threads";
    case LayoutBasis::guessed: return "guessed sizes";
    case LayoutBasis::none: break;
  }
  return "none";
}

std::string status_name(int status) {
  if (status >= cuda_statuses) return words_for(CudaStatus{status - cuda_statuses}).runtime_name;
  return status == left_out ? "left out" : cl_status_name(status);
}

std::string describe_ending(const ProgramRun& program) {
  return program.signal != 0 ? fmt::format("It was ended by {}.", describe_signal(program.signal))
                             : fmt::format("It ended with status {}.", program.status);
}

}  // namespace bufscope

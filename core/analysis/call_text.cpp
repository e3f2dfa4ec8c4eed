#include "core/analysis/call_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/analysis/transfers.hpp"
#include "core/compilers/signature.hpp"
#include "core/geometry/scalar_value.hpp"
#include "core/support/cl_status.hpp"
#include "core/support/process.hpp"
#include "core/support/text.hpp"

namespace bufscope {

namespace {

using Facts = std::vector<std::pair<std::string, std::string>>;

std::string_view last_part(std::string_view path) { return path.substr(path.rfind('/') + 1); }

bool is_in_wrapper(std::string_view file) {
  return file.starts_with("/usr/include/") ||
         std::ranges::count(std::array{"opencl.hpp", "cl2.hpp", "cl.hpp"}, last_part(file)) > 0;
}

std::string device_time(Int64 nanoseconds) {
  return nanoseconds < 0 ? "not known" : format_duration(static_cast<double>(nanoseconds) / 1e6);
}

void add_launch_facts(const Capture& capture, const LaunchRow& launch, Facts& facts) {
  facts.emplace_back("sizes", describe_sizes(launch));
  facts.emplace_back("device time", device_time(launch.device_ns));
  std::size_t index = 0;
  for (const ArgumentRow& argument : capture.arguments_of(launch)) {
    const ObjectId object = object_of(argument);
    facts.emplace_back(argument_declaration(capture, argument, index++),
                       object == ObjectId{} ? argument_value(capture, argument) : describe_object(capture, object));
  }
}

void add_transfer_facts(const Capture& capture, const TransferRow& transfer, Facts& facts) {
  const Dim3& region = transfer.region;
  const bool flat = transfer.kind != TransferRow::Kind::rectangle && region[1] == 1 && region[2] == 1;
  for (const auto& [label, side] : {std::pair("from", transfer.from), {"to", transfer.to}}) {
    if (side.object == ObjectId{} && transfer.kind != TransferRow::Kind::rectangle) continue;
    const std::string name = side.object == ObjectId{} ? "the host" : describe_object(capture, side.object);
    facts.emplace_back(label,
                       flat ? fmt::format("{} at byte {}", name, side.origin[0])
                            : fmt::format("{} at x {} B, y {}{}, pitch {} B", name, side.origin[0], side.origin[1],
                                          side.origin[2] == 0 ? "" : fmt::format(", z {}", side.origin[2]),
                                          side.row_pitch == 0 ? region[0] : side.row_pitch));
  }
  if (transfer.kind != TransferRow::Kind::unmap)
    facts.emplace_back("size", flat ? fmt::format("{} B", region[0])
                                    : fmt::format("{} B × {}{}", region[0], counted(region[1], "row"),
                                                  region[2] == 1 ? "" : " × " + counted(region[2], "slice")));
  if (transfer.kind != TransferRow::Kind::sub_buffer)
    facts.emplace_back("device time", device_time(transfer.device_ns));
}

}  // namespace

std::string describe(const Capture& capture, const FrameRow& frame) {
  const std::string place = frame.line > 0
                                ? fmt::format("{}:{}", last_part(capture.text(frame.file)), frame.line)
                                : fmt::format("{}+{:#x}", last_part(capture.text(frame.module)), frame.offset);
  return frame.function == TextId{} ? place : fmt::format("{} ({})", capture.text(frame.function), place);
}

std::vector<std::string> stack_of(const Capture& capture, StepNumber step) {
  std::vector<std::string> lines;
  for (FrameId id = capture.call_at(step)->stack; id != FrameId{}; id = capture.frame(id).caller)
    lines.push_back(describe(capture, capture.frame(id)));
  return lines;
}

const FrameRow* site_frame(const Capture& capture, StepNumber step) {
  const FrameRow* nameless = nullptr;
  const FrameId innermost = capture.call_at(step)->stack;
  for (FrameId id = innermost; id != FrameId{}; id = capture.frame(id).caller) {
    const FrameRow& frame = capture.frame(id);
    if (nameless != nullptr && frame.module != nameless->module) break;
    if (is_in_wrapper(capture.text(frame.file)) || last_part(capture.text(frame.module)).starts_with("libc.so"))
      continue;
    if (frame.function != TextId{} || frame.line > 0) return &frame;
    if (nameless == nullptr) nameless = &frame;
  }
  return nameless != nullptr || innermost == FrameId{} ? nameless : &capture.frame(innermost);
}

std::string site_of(const Capture& capture, StepNumber step) {
  const FrameRow* frame = site_frame(capture, step);
  return frame == nullptr ? "an unknown place" : describe(capture, *frame);
}

std::string call_name(const Capture& capture, StepNumber step) {
  const CallRow& call = *capture.call_at(step);
  std::string title(capture.text(call.function));
  const std::vector<ObjectId> objects = capture.objects_in(step);
  if (const LaunchRow* launch = capture.launch_at(step)) {
    title = fmt::format("launch {}", capture.kernel_of(*launch));
  } else if (!objects.empty() && objects.front() != call.made) {
    title += " " + capture.name(objects.front());
  }
  if (call.made != ObjectId{}) title += " → " + capture.name(call.made);
  return title;
}

std::string call_title(const Capture& capture, StepNumber step) {
  const int status = capture.call_at(step)->status;
  return call_name(capture, step) + (status == 0 ? "" : ": " + cl_status_name(status));
}

Facts call_facts(const Capture& capture, StepNumber step) {
  const CallRow& call = *capture.call_at(step);
  Facts facts;
  if (call.status != 0)
    facts.emplace_back("failed with", fmt::format("{} ({})", cl_status_name(call.status), call.status));
  if (call.released != ObjectId{}) facts.emplace_back("released before", capture.name(call.released));
  if (call.note != TextId{})
    facts.emplace_back(call.action == Action::launch ? "snapshot skipped" : "detail", capture.text(call.note));
  if (const LaunchRow* launch = capture.launch_at(step)) add_launch_facts(capture, *launch, facts);
  if (const TransferRow* transfer = capture.transfer_at(step)) add_transfer_facts(capture, *transfer, facts);
  if (call.object != ObjectId{}) facts.emplace_back("on", describe_object(capture, call.object));
  if (call.made != ObjectId{}) facts.emplace_back("made", describe_object(capture, call.made));
  if (const ObjectRow* program = capture.program_of(call.object); program != nullptr && program->options != TextId{})
    facts.emplace_back("options", capture.text(program->options));
  facts.emplace_back(
      "when", fmt::format("at {}, in thread {} of process {}", format_duration(static_cast<double>(call.time_ns) / 1e6),
                          call.thread, call.process));
  return facts;
}

Bytes bytes_of_argument(const Capture& capture, const ArgumentRow& argument) {
  if (argument.kind == ArgumentRow::Kind::long_bytes) {
    const ByteView bytes = std::as_bytes(std::span(capture.text(TextId{static_cast<Int32>(argument.value)})));
    return {bytes.begin(), bytes.end()};
  }
  Bytes bytes = bytes_of(argument.value);
  bytes.resize(argument.kind == ArgumentRow::Kind::bytes ? argument.size_bytes : 0);
  return bytes;
}

std::optional<Scalar> scalar_of(const Capture& capture, const ArgumentRow& argument) {
  const auto known = opencl_scalars.find(std::string(capture.text(argument.type)));
  const bool fits = argument.kind == ArgumentRow::Kind::bytes && known != opencl_scalars.end() &&
                    size_bytes(known->second) == argument.size_bytes;
  return fits ? std::optional(known->second) : std::nullopt;
}

std::string argument_value(const Capture& capture, const ArgumentRow& argument) {
  switch (argument.kind) {
    case ArgumentRow::Kind::unset: return "not set";
    case ArgumentRow::Kind::object: return capture.name(object_of(argument));
    case ArgumentRow::Kind::null: return "null";
    case ArgumentRow::Kind::local: return fmt::format("local: {}", argument.value);
    case ArgumentRow::Kind::shared_pointer: return "a pointer to shared virtual memory";
    default: break;
  }
  const Bytes bytes = bytes_of_argument(capture, argument);
  if (const std::optional<Scalar> scalar = scalar_of(capture, argument))
    return format_scalar(*scalar, bytes.data(), Radix::decimal);
  std::string text = "bytes: ";
  for (const std::byte byte : bytes) text += fmt::format("{:02x}", std::to_integer<int>(byte));
  return text;
}

std::string argument_name(const Capture& capture, const ArgumentRow& argument, std::size_t index) {
  return argument.name == TextId{} ? fmt::format("arg{}", index) : std::string(capture.text(argument.name));
}

std::string argument_declaration(const Capture& capture, const ArgumentRow& argument, std::size_t index) {
  return describe(Parameter{argument_name(capture, argument, index), std::string(capture.text(argument.type))});
}

std::string describe_sizes(const LaunchRow& launch) {
  const auto sizes = [&](const Dim3& all, const char* between) {
    return fmt::to_string(fmt::join(std::span(all).first(launch.dimensions), between));
  };
  return fmt::format("global {}, block {}{}", sizes(launch.global, " × "),
                     launch.block == Dim3{} ? "by the driver" : sizes(launch.block, " × "),
                     launch.offset == Dim3{} ? "" : ", offset " + sizes(launch.offset, ", "));
}

std::string describe_object(const Capture& capture, ObjectId id) {
  const ObjectRow& object = capture.object(id);
  const std::string detail =
      is_memory(object.kind) ? format_size(object.size_bytes) : std::string(capture.text(object.title));
  return detail.empty() ? capture.name(id) : fmt::format("{} ({})", capture.name(id), detail);
}

std::string_view name_of(LayoutBasis basis) {
  return std::array{
      "none", "image description", "rectangular copy", "argument names", "contents", "user"}[static_cast<int>(basis)];
}

std::string describe_ending(const Capture& capture) {
  return capture.signal != 0 ? fmt::format("It was ended by {}.", describe_signal(capture.signal))
                             : fmt::format("It ended with status {}.", capture.status);
}

}  // namespace bufscope

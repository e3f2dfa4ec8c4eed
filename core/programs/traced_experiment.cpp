#include "core/programs/traced_experiment.hpp"

#include <set>

#include "core/arrays/export.hpp"
#include "core/findings/call_text.hpp"
#include "core/lab/experiment/texture_options.hpp"
#include "core/programs/lab_experiment.hpp"
#include "core/programs/layouts.hpp"
#include "core/simulator/addresses.hpp"
#include "core/simulator/ptx/declarations.hpp"
#include "core/simulator/ptx/parser.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

struct PassedPointer {
  ObjectId buffer{};
  Int64 offset = 0;
};

/// The pointers among a struct's words, by their offsets in it.
std::map<std::size_t, PassedPointer> pointers_in(ByteView value, const Trace& trace) {
  std::map<std::size_t, PassedPointer> found;
  for (std::size_t at = 0; at + sizeof(sim::Address) <= value.size(); at += sizeof(sim::Address)) {
    const auto word = load<sim::Address>(&value[at]);
    for (const TracedBuffer& buffer : trace.buffers) {
      const sim::Address start = word >= sim::first_device_address ? buffer.address : buffer.host_address;
      if (start != 0 && word - start < max_allocation_bytes &&
          (!found.contains(at) || static_cast<Int64>(word - start) < found[at].offset))
        found[at] = {buffer.allocation, static_cast<Int64>(word - start)};
    }
  }
  return found;
}

/// Null unless the argument is the handle of one that the launch used. A small number may look like one, so its
/// parameter must not be declared as another type.
const Texture* texture_in(const Recording& recording, const LaunchArgument& argument, const Trace& trace) {
  const std::string_view type = recording.text(argument.type);
  const bool may_be_one = argument.kind == LaunchArgument::Kind::bytes &&
                          argument.size_bytes == sizeof(std::uint64_t) &&
                          (type.empty() || type.ends_with("unsigned long long") || type.ends_with("Object_t"));
  const auto found =
      std::ranges::find_if(trace.textures, [&](const Texture& texture) { return texture.handle == argument.value; });
  return may_be_one && found != trace.textures.end() && trace.buffer_under(*found) != nullptr ? &*found : nullptr;
}

std::string bytes_term(ByteView bytes) {
  std::string text = "bytes: ";
  for (const std::byte byte : bytes) text += fmt::format("{:02x}", std::to_integer<int>(byte));
  return text;
}

/// The name in the source, unless another kernel has it too.
std::string shortest_name_of(const std::string& entry, std::string_view ptx) {
  const std::string name = sim::declaration_of(entry).name;
  const auto has_that_name = [&](const auto& function) { return sim::declaration_of(function.first).name == name; };
  const bool is_plain = name.find_first_of("<( ") == std::string::npos;
  return is_plain && std::ranges::count_if(sim::parse_ptx(ptx, name).functions, has_that_name) == 1 ? name : entry;
}

class TracedRebuilder {
 public:
  TracedRebuilder(const Recording& recording, StepNumber step, const Path& folder)
      : recording_(recording), launch_(*recording.launch_at(step)), trace_(*recording.trace_at(step)), folder_(folder) {
    made_.inputs.folder = made_.inputs.tree = folder;
  }

  LoadedExperiment build() {
    step_.kernel = shortest_name_of(trace_.entry, recording_.text(trace_.ptx));
    step_.source = name_for_lab(recording_.kernel_of(launch_)) + ".ptx";
    save_text(add_file(step_.source), recording_.text(trace_.ptx));
    for (int axis = 0; axis < launch_.dimensions; ++axis) {
      step_.block.push_back(std::to_string(trace_.shape.block[axis]));
      step_.grid.push_back(std::to_string(trace_.shape.grid[axis]));
    }
    step_.cooperative = trace_.shape.is_cooperative;
    if (trace_.shape.shared_bytes > 0) step_.shared = std::to_string(trace_.shape.shared_bytes);
    for (const LaunchArgument& argument : recording_.arguments_of(launch_)) step_.args.push_back(term_for(argument));
    for (const auto& [symbol, address] : trace_.variables) {
      const auto touched = std::ranges::find(trace_.buffers, address, &TracedBuffer::address);
      if (touched == trace_.buffers.end() || symbol.starts_with('$')) continue;
      const std::string value = recording_.text(contents_of(touched->allocation));
      step_.set.push_back({symbol, bytes_term(std::as_bytes(std::span(value)))});
    }
    made_.experiment.steps.emplace_back(step_);
    return made_;
  }

 private:
  const Path& add_file(const std::string& name) { return made_.inputs.unpacked[name] = folder_ / name; }

  [[nodiscard]] ContentsId contents_of(ObjectId id) const {
    const Snapshot* before = recording_.object(id).snapshot_before(launch_.step);
    return before == nullptr ? ContentsId{} : before->contents;
  }

  std::string term_for(const LaunchArgument& argument) {
    if (object_of(argument) != ObjectId{}) return term_for({object_of(argument), argument.offset_bytes});
    if (argument.kind == LaunchArgument::Kind::null) return "null";
    if (const Texture* texture = texture_in(recording_, argument, trace_)) return term_for(*texture);
    const Bytes value = bytes_of_argument(recording_, argument);
    const std::optional<Scalar> scalar = scalar_of(recording_, argument);
    if (scalar && is_integer(*scalar)) return size_or_number(argument_value(recording_, argument));
    std::vector<std::string> parts;
    std::size_t done = 0;
    for (const auto& [at, pointer] : pointers_in(value, trace_)) {
      if (at > done) parts.push_back(bytes_term(ByteView(value).subspan(done, at - done)));
      parts.push_back(term_for(pointer));
      done = at + sizeof(sim::Address);
    }
    if (parts.empty()) return bytes_term(value);
    if (done < value.size()) parts.push_back(bytes_term(ByteView(value).subspan(done)));
    return "{" + join(parts) + "}";
  }

  std::string term_for(const Texture& texture) {
    const TracedBuffer& under = *trace_.buffer_under(texture);
    const auto offset = static_cast<Int64>(texture.address - under.address);
    const std::string name = term_for(PassedPointer{under.allocation, offset});
    const Layout whole = layout_for(recording_.object(under.allocation));
    const Index<2> start = whole.cell_at(offset);
    return texture_term(
        name, offset == 0 ? whole : whole.view(Region::between(start[0], start[1], start[0] + 1, whole.width())),
        texture, false);
  }

  [[nodiscard]] static Layout layout_for(const RecordedObject& buffer) {
    Layout layout = *buffer.layout;
    if (layout.end_bytes() < buffer.footprint.size_bytes && is_guess(buffer.basis))
      layout = without_rows(layout.type, buffer.footprint.size_bytes);
    if (layout.type.scalar == Scalar::bf16) layout.type.scalar = Scalar::u16;  // NumPy lacks it.
    return layout;
  }

  /// A pitch is written in terms of the buffer before it, so that a sweep changes both.
  [[nodiscard]] std::string size_or_number(const std::string& number) const {
    const RecordedObject* buffer = last_buffer_ == ObjectId{} ? nullptr : &recording_.object(last_buffer_);
    const bool is_its_pitch = buffer != nullptr && !is_guess(buffer->basis) &&
                              number == std::to_string(buffer->layout->pitch_bytes) &&
                              buffer->layout->row_padding_bytes() > 0;
    return is_its_pitch ? names_.at(last_buffer_) + ".pitch" : number;
  }

  std::string term_for(PassedPointer pointer) {
    const RecordedObject& buffer = recording_.object(last_buffer_ = pointer.buffer);
    if (!names_.contains(buffer.id)) add_buffer(buffer);
    if (pointer.offset == 0) return names_.at(buffer.id);
    const Layout layout = layout_for(buffer);
    const RowByte place = layout.locate(pointer.offset);
    if (place.byte % layout.type.size_bytes() != 0)
      refuse("a pointer lies inside an element of {}, where no view can start", buffer.called());
    std::string name = fmt::format("{}_from_{}", names_.at(buffer.id), pointer.offset);
    const Step view = ViewStep{.name = name,
                               .of = names_.at(buffer.id),
                               .x = place.byte / layout.type.size_bytes(),
                               .y = layout.is_volume() ? place.row % layout.slice_rows : place.row,
                               .z = layout.is_volume() ? place.row / layout.slice_rows : 0};
    if (std::ranges::count(made_.experiment.steps, view) == 0) made_.experiment.steps.push_back(view);
    step_.allow = {FindingKind::outside_view_write};
    return name;
  }

  void add_buffer(const RecordedObject& buffer) {
    const auto is_taken = [&](const auto& other) { return other.second == name_for_lab(buffer.called()); };
    const std::string name = name_for_lab(std::ranges::any_of(names_, is_taken) ? buffer.name : buffer.called());
    names_[buffer.id] = name;
    const Layout layout = layout_for(buffer);
    AllocateStep step{.name = name,
                      .width = layout.width(),
                      .height = layout.slice_height(),
                      .type = layout.type,
                      .pitch = {PitchPolicy::Kind::bytes, layout.pitch_bytes}};
    if (layout.is_volume()) step.depth = layout.depth();
    if (const ContentsId id = contents_of(buffer.id); id != ContentsId{}) {
      ContentsReader contents = recording_.reader(id);
      ElementReader elements(
          layout, [&](Int64 offset, ByteSpan into) { contents.read(buffer.footprint.front_bytes + offset, into); });
      step.fill = {Fill::Kind::file, name + ".npy"};
      export_array(elements, add_file(step.fill.text), ExportFormat::npy);
    }
    made_.experiment.steps.emplace_back(step);
  }

  const Recording& recording_;
  const Launch& launch_;
  const Trace& trace_;
  Path folder_;
  LaunchStep step_;
  LoadedExperiment made_;
  std::map<ObjectId, std::string> names_;
  ObjectId last_buffer_{};
};

}  // namespace

std::string obstacle_to_inputs(const Recording& recording, StepNumber step) {
  const Trace* trace = recording.trace_at(step);
  if (recording.step_at(step)->status != 0) return "it was refused";
  if (trace == nullptr || trace->ptx == ContentsId{})
    return "its inputs were not kept. Those of launches with findings, and of the first from each call, are kept first";
  return {};
}

std::string obstacle_to_tracing(const Recording& recording, StepNumber step) {
  if (std::string obstacle = obstacle_to_inputs(recording, step); !obstacle.empty()) return obstacle;
  const Trace* trace = recording.trace_at(step);
  std::set<ObjectId> passed;
  for (const LaunchArgument& argument : recording.arguments_of(*recording.launch_at(step))) {
    passed.insert(object_of(argument));
    if (const Texture* texture = texture_in(recording, argument, *trace))
      passed.insert(trace->buffer_under(*texture)->allocation);
    for (const auto& word : pointers_in(bytes_of_argument(recording, argument), *trace))
      passed.insert(word.second.buffer);
  }
  for (const TracedBuffer& buffer : trace->buffers) {
    if (buffer.heap != ContentsId{}) return "it uses the device's heap, whose blocks the lab cannot set up";
    if (buffer.texture.total().requests > 0 && !passed.contains(buffer.allocation))
      return fmt::format("it reaches {} through a texture that is no argument of its own",
                         recording.object(buffer.allocation).called());
    if (!passed.contains(buffer.allocation) && recording.object(buffer.allocation).kind != ObjectKind::variable)
      return fmt::format("it reaches {} through a pointer that is stored in memory, and the lab's addresses differ",
                         recording.object(buffer.allocation).called());
  }
  return {};
}

LoadedExperiment traced_experiment(const Recording& recording, StepNumber step, const Path& folder) {
  return TracedRebuilder(recording, step, folder).build();
}

}  // namespace bufscope

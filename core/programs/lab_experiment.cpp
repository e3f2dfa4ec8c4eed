#include "core/programs/lab_experiment.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/arrays/export.hpp"
#include "core/findings/call_text.hpp"
#include "core/geometry/scalar_value.hpp"
#include "core/lab/experiment/texture_options.hpp"
#include "core/programs/headers.hpp"
#include "core/programs/launch_reading.hpp"
#include "core/programs/layouts.hpp"
#include "core/programs/traced_experiment.hpp"
#include "core/support/cl_status.hpp"
#include "core/support/text.hpp"

namespace bufscope {

namespace {

/// Another device may round differently.
constexpr Tolerance rounding{1e-6, 1e-5};

std::vector<std::string> terms_of(const Dim3& sizes, int dimensions) {
  std::vector<std::string> terms;
  for (int axis = 0; axis < dimensions && sizes != Dim3{}; ++axis) terms.push_back(std::to_string(sizes[axis]));
  return terms;
}

/// Nothing for one whose format the lab does not have.
std::optional<Texture> texture_of(const RecordedObject& image) {
  const std::optional<TextureShape> shape = shape_of_image_type(image.image.type);
  Texture texture;
  if (!shape || !image.layout || !set_image_format(texture, {image.image.channel_order, image.image.channel_type}))
    return std::nullopt;
  const Layout& layout = *image.layout;
  texture.shape = *shape;
  texture.size = {layout.width(), dimensions_of(*shape) > 1 ? layout.slice_height() : 1, layout.depth()};
  texture.pitch_bytes = layout.pitch_bytes;
  return texture;
}

/// An argument's contents before and after its launch, as far as they were kept.
std::pair<ContentsId, ContentsId> contents_around(const Recording& recording, const Launch& launch,
                                                  const LaunchArgument& argument) {
  if (!recording.is_check()) return {argument.before, argument.after};
  const RecordedObject& buffer = recording.object(object_of(argument));
  const auto contents_of = [](const Snapshot* snapshot) {
    return snapshot == nullptr ? ContentsId{} : snapshot->contents;
  };
  return {contents_of(buffer.snapshot_before(launch.step)), contents_of(buffer.snapshot_after(launch.step))};
}

class Rebuilder {
 public:
  Rebuilder(const Recording& recording, const Launch& launch, const Path& folder)
      : recording_(recording),
        launch_(launch),
        arguments_(recording_.arguments_of(launch)),
        step_(step_with_options(recording_, launch)) {
    made_.inputs.folder = made_.inputs.tree = folder / "source";
    std::filesystem::create_directories(made_.inputs.tree);
  }

  LoadedExperiment build() {
    step_.source = name_for_lab(step_.kernel) + ".cl";
    unpack_headers(recording_, launch_, made_.inputs.tree, step_);
    save_text(made_.inputs.unpacked[step_.source] = made_.inputs.tree / step_.source,
              recording_.text(recording_.program_of(launch_.kernel)->source));
    step_.global = terms_of(launch_.global, launch_.dimensions);
    step_.block = terms_of(launch_.block, launch_.dimensions);
    step_.offset = terms_of(launch_.offset, launch_.dimensions);
    const std::vector<BufferParameter> parameters = buffer_parameters(recording_, launch_);
    for (const BufferParameter& parameter : parameters) choose_layout(parameter);
    for (const LaunchArgument& argument : arguments_)
      step_.args.push_back(object_of(argument) == ObjectId{} ? value_of(argument) : term_for_object(argument));
    for (const BufferParameter& parameter : parameters) follow_layout(parameter);
    std::vector<Step>& steps = made_.experiment.steps;
    steps.emplace_back(step_);
    steps.insert(steps.end(), comparisons_.begin(), comparisons_.end());
    return made_;
  }

 private:
  const Path& add_file(const std::string& name) {
    return made_.inputs.unpacked[name] = made_.inputs.tree.parent_path() / name;
  }

  std::string save_contents(const std::string& name, const Layout& layout, ContentsId id, Int64 front_bytes) {
    ContentsReader contents = recording_.reader(id);
    ElementReader elements(layout, [&](Int64 offset, ByteSpan into) { contents.read(front_bytes + offset, into); });
    export_array(elements, add_file(name), ExportFormat::npy);
    return name;
  }

  void save_without_guards(const Path& path, ContentsId id, const Footprint& footprint) const {
    ContentsReader contents = recording_.reader(id);
    const File file = File::create(path);
    for (Int64 at = 0; at < footprint.size_bytes; at += chunk_bytes) {
      Bytes piece(std::min(chunk_bytes, footprint.size_bytes - at));
      contents.read(footprint.front_bytes + at, piece);
      file.write_at(at, piece);
    }
  }

  /// NaN has many bit patterns, and text would lose the sign of a zero.
  [[nodiscard]] std::string value_of(LaunchArgument argument) const {
    if (const std::optional<Scalar> scalar = scalar_of(recording_, argument)) {
      const Number value = read_scalar(*scalar, bytes_of(argument.value).data());
      if (!std::isfinite(value) || (value == 0 && argument.value != 0)) argument.type = {};
    }
    return argument_value(recording_, argument);
  }

  /// A program may use one buffer in several shapes, so this launch's own arguments come first, after the user's word.
  void choose_layout(const BufferParameter& parameter) {
    const ObjectId id = object_of(arguments_[parameter.index]);
    if (id == ObjectId{} || recording_.object(id).basis == LayoutBasis::user) return;
    const Layout& usual = *recording_.object(id).layout;
    const std::optional<Layout> own = layout_in_launch(recording_, launch_, parameter);
    if (own && (recording_.object(id).basis != LayoutBasis::copy || own->pitch_bytes != usual.pitch_bytes ||
                own->row_padding_bytes() > 0))
      layouts_.try_emplace(id, *own);
  }

  const Layout& layout_for(ObjectId id) {
    return layouts_.try_emplace(id, *recording_.object(id).layout).first->second;
  }

  std::string term_for_object(const LaunchArgument& argument) {
    const RecordedObject& object = recording_.object(object_of(argument));
    if (object.kind == ObjectKind::sampler) return sampler_term(sampling_of(object.image.sampler));
    const std::string name = add_buffer(argument);
    return object.kind == ObjectKind::image ? texture_term(name, *object.layout, *texture_of(object), true) : name;
  }

  std::string add_buffer(const LaunchArgument& argument) {
    const auto [entry, is_new] =
        names_.try_emplace(object_of(argument), name_for_lab(argument_name(recording_, argument, step_.args.size())));
    const std::string& name = entry->second;
    if (!is_new) return name;
    Layout layout = layout_for(object_of(argument));
    const RecordedObject& object = recording_.object(object_of(argument));
    const bool is_guess = object.basis != LayoutBasis::user && object.basis != LayoutBasis::image;
    if (layout.type.scalar == Scalar::bf16) layout.type.scalar = Scalar::u16;  // NumPy lacks it.
    AllocateStep step{.name = name,
                      .width = layout.width(),
                      .height = layout.slice_height(),
                      .type = layout.type,
                      .pitch = {PitchPolicy::Kind::bytes, layout.pitch_bytes}};
    if (layout.is_volume()) step.depth = layout.depth();
    if (is_guess && layout.height() > 1) step.guessed = {"width", "height"};
    const auto [before, after] = contents_around(recording_, launch_, argument);
    const Int64 front = object.footprint.front_bytes;
    if (before == ContentsId{}) {
      step.fill = {};
    } else if (is_guess && layout.row_bytes() * layout.height() < object.footprint.size_bytes) {
      // What a guess leaves outside its elements may be data.
      step.fill = {Fill::Kind::file, name + ".raw"};
      save_without_guards(add_file(step.fill.text), before, object.footprint);
      step.file_pitch = layout.pitch_bytes;
      step.file_offset = 0;
      step.keep_padding = true;
    } else {
      step.fill = {Fill::Kind::file, save_contents(name + ".npy", layout, before, front)};
    }
    made_.experiment.steps.emplace_back(step);
    if (after != ContentsId{} && after != before)
      comparisons_.push_back({name,
                              {Reference::Kind::file, save_contents(name + "-after.npy", layout, after, front)},
                              is_integer(layout.type.scalar) ? Tolerance{} : rounding});
    return name;
  }

  /// Sizes, pitches and offsets are written in terms of the buffer, so that a sweep changes them with it.
  void follow_layout(const BufferParameter& parameter) {
    const ObjectId id = object_of(arguments_[parameter.index]);
    if (id == ObjectId{}) return;
    const Layout& layout = layout_for(id);
    for (const auto& [role, side, size] : {std::tuple(ParameterRole::width, ".width", layout.width()),
                                           {ParameterRole::height, ".height", layout.height()}}) {
      const std::optional<std::size_t> place = parameter.place_of(role);
      if (place && step_.args[*place] == std::to_string(size)) step_.args[*place] = names_.at(id) + side;
    }
    for (const ParameterRole role : {ParameterRole::pitch, ParameterRole::stride}) {
      const std::optional<std::size_t> place = parameter.place_of(role);
      const Int64 given = place ? size_in(recording_, arguments_[*place]).value_or(0) : 0;
      const bool in_bytes = given == layout.pitch_bytes;
      if (layout.height() == 1 || (!in_bytes && given * layout.type.size_bytes() != layout.pitch_bytes)) continue;
      const std::string pitch = names_.at(id) + (in_bytes ? ".pitch" : ".stride");
      step_.args[*place] = pitch;
      const std::optional<std::size_t> offset_place = parameter.place_of(ParameterRole::offset);
      if (const Int64 offset = offset_place ? size_in(recording_, arguments_[*offset_place]).value_or(0) : 0;
          offset >= given && (parameter.points_at_bytes || !in_bytes))
        step_.args[*offset_place] = fmt::format("{} * {} + {}", offset / given, pitch, offset % given);
    }
  }

  const Recording& recording_;
  const Launch& launch_;
  std::span<const LaunchArgument> arguments_;
  LaunchStep step_;
  LoadedExperiment made_;
  std::map<ObjectId, std::string> names_;
  std::map<ObjectId, Layout> layouts_;
  std::vector<CompareStep> comparisons_;
};

}  // namespace

std::string name_for_lab(std::string_view name) {
  std::string plain(name.substr(0, 60));
  std::ranges::replace_if(
      plain, [](unsigned char c) { return c > 127 || std::isalnum(c) == 0; }, '_');
  return plain.empty() || parse_number(plain) || lower_case(plain) == "null" ? "_" + plain : plain;
}

std::string obstacle_to_lab(const Recording& recording, StepNumber step) {
  const Launch* launch = recording.launch_at(step);
  if (launch == nullptr) return "that call does not launch a kernel";
  if (!has_a_caller(*recording.step_at(step))) return "it is a step of an experiment already";
  if (!recording.is_opencl_call(step)) return obstacle_to_tracing(recording, step);
  if (std::string obstacle = recording.is_check() ? obstacle_to_inputs(recording, step) : ""; !obstacle.empty())
    return obstacle;
  const std::string_view kernel = recording.kernel_of(*launch);
  const ProgramCode* program = recording.program_of(launch->kernel);
  if (program == nullptr || program->source == TextId{})
    return fmt::format(
        "{} has no source: it was loaded as a binary, or linked from parts. If the program caches its kernels, empty "
        "that cache and capture again",
        kernel);
  std::string missing = fmt::format("{} takes no buffer", kernel);
  std::size_t index = 0;
  for (const LaunchArgument& argument : recording.arguments_of(*launch)) {
    const std::string name = argument_name(recording, argument, index++);
    if (argument.kind == LaunchArgument::Kind::unset || argument.kind == LaunchArgument::Kind::shared_pointer)
      return fmt::format("the argument {} is {}, which the lab cannot pass", name, argument_value(recording, argument));
    if (object_of(argument) == ObjectId{}) continue;
    const RecordedObject& object = recording.object(object_of(argument));
    const bool is_described = object.image.type != 0 || object.image.sampler != 0;
    if ((object.kind == ObjectKind::sampler || object.kind == ObjectKind::image) && !is_described)
      return fmt::format("this recording lacks the description of {}. Capture the program again", object.name);
    if (object.kind == ObjectKind::sampler) continue;
    if (object.kind == ObjectKind::image && !texture_of(object))
      return fmt::format(
          "the argument {} is an image whose channels are packed, or in an order that the lab does not have", name);
    if (object.kind == ObjectKind::pipe || !object.layout)
      return fmt::format("the argument {} is {}, and the lab passes only buffers, images and samplers", name,
                         recording.name(object_of(argument)));
    missing.clear();
    if (argument.offset_bytes != 0) return fmt::format("the argument {} is a sub-buffer", name);
    if (argument.before != ContentsId{} || recording.is_check()) continue;
    const RecordedStep& call = *recording.step_at(step);
    return call.note != TextId{} ? fmt::format("its snapshot was skipped: {}", recording.text(call.note))
           : call.released != ObjectId{}
               ? fmt::format("{} had been released", recording.name(call.released))
               : fmt::format("its inputs were not kept. Capture again with snapshots (--snapshots {})", kernel);
  }
  return missing;
}

std::vector<std::string> limits_in_lab(const Experiment& made) {
  const auto& launch = std::get<LaunchStep>(
      *std::ranges::find_if(made.steps, [](const Step& step) { return std::holds_alternative<LaunchStep>(step); }));
  std::vector<std::string> limits;
  if (std::ranges::none_of(launch.args, [](const std::string& term) {
        return term.ends_with(".pitch") || term.ends_with(".stride") || term.find(".image") != std::string::npos ||
               term.find(".texture") != std::string::npos;
      }))
    limits.push_back(fmt::format(
        "no argument of {} was found to be a pitch, so its results are right only at the pitches that it had",
        launch.kernel));
  Number threads = 1;
  for (const std::string& side : launch.block) threads *= parse_number(side).value_or(1);
  if (threads > 1024)
    limits.push_back(
        fmt::format("its block has {} threads, and sim takes 1024. Make \"block\" smaller there, unless the kernel was "
                    "built for that size",
                    format_number(threads)));
  return limits;
}

StepNumber choose_launch(const Recording& recording, const std::string& text) {
  if (const std::optional<Number> number = parse_number(text))
    return static_cast<StepNumber>(whole_number(*number, 1, recording.step_count()));
  std::set<std::string> kernels;
  StepNumber first = 0;
  for (const Launch& launch : recording.launches) {
    kernels.emplace(recording.kernel_of(launch));
    if (!text.empty() && recording.kernel_of(launch) != text) continue;
    if (obstacle_to_lab(recording, launch.step).empty()) return launch.step;
    if (first == 0) first = launch.step;
  }
  if (first == 0)
    refuse("the program launched no kernel{}",
           kernels.empty() ? "" : fmt::format(" {}. It launched {}", text, join({kernels.begin(), kernels.end()})));
  return first;
}

LoadedExperiment lab_experiment(const Recording& recording, StepNumber step, const Path& folder) {
  if (const std::string obstacle = obstacle_to_lab(recording, step); !obstacle.empty())
    refuse("step {} cannot open in the lab: {}", step, obstacle);
  if (!recording.is_opencl_call(step)) return traced_experiment(recording, step, folder);
  return Rebuilder(recording, *recording.launch_at(step), folder).build();
}

}  // namespace bufscope

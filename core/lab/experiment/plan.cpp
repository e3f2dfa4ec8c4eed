#include "core/lab/experiment/plan.hpp"

#include <algorithm>

#include "core/arrays/array_file.hpp"
#include "core/dumps/dump.hpp"
#include "core/geometry/scalar_value.hpp"
#include "core/lab/experiment/allocation_shape.hpp"
#include "core/lab/experiment/arithmetic.hpp"
#include "core/lab/experiment/masks.hpp"

namespace bufscope {
namespace {

/// The simulator sees stray accesses anywhere. Its long guards only let small cases be looked at.
Int64 long_guard_budget_bytes(const DeviceInfo& device) { return Int64{device.is_simulator() ? 4 : 128} << 20; }

/// A copy stands for a call of the API that the experiment's kernels are written for.
CopyRules copy_rules_of(const Experiment& experiment, const DeviceInfo& device) {
  const std::string* source = first_own_source(experiment);
  if (source != nullptr) return backend_for(*source) == "cuda" ? CopyRules::cuda : CopyRules::opencl;
  return device.backend == "cuda" ? CopyRules::cuda : CopyRules::both;
}

class Planner {
 public:
  Planner(const Inputs& inputs, const DeviceInfo& device, const NativePitch& native_pitch, Plan& plan,
          Int64 spare_guard_bytes, CopyRules copy_rules)
      : inputs_(inputs),
        device_(device),
        native_pitch_(native_pitch),
        plan_(plan),
        spare_guard_bytes_(spare_guard_bytes),
        copy_rules_(copy_rules) {}

  void add(StepNumber number, const Step& step) {
    step_ = number;
    if (const std::string* name = name_made_by(step); name != nullptr && plan_.buffers.contains(*name)) {
      in_field(verb_of(step), [&] { refuse("step {} already uses the name {}", plan_.buffers.at(*name).step, *name); });
    }
    std::visit([&](const auto& what) { add(what); }, step);
  }

 private:
  [[nodiscard]] const PlannedBuffer& buffer(const std::string& name) const {
    if (const auto found = plan_.buffers.find(name); found != plan_.buffers.end()) return found->second;
    std::vector<std::string> names;
    for (const auto& entry : plan_.buffers) names.push_back(entry.first);
    refuse("no earlier step makes a buffer or view \"{}\". So far there {}", name,
           names.empty() ? "is none" : "are: " + join(names));
  }

  [[nodiscard]] Number number(const std::string& text, bool whole) const { return evaluate(text, layout_of_, whole); }

  /// Throws unless the device can hold it beside what is alive.
  [[nodiscard]] Footprint fit(const Layout& layout) const {
    check_layout(layout);
    if (layout.pitch_bytes > device_.max_pitch_bytes) {
      in_field("pitch", [&] {
        refuse("{} B is above the limit of {} B on {}", layout.pitch_bytes, device_.max_pitch_bytes, device_.id);
      });
    }
    const Footprint footprint = guarded_footprint(layout, device_.base_alignment_bytes);
    const Int64 room = std::min(device_.max_allocation_bytes, device_.memory_bytes - live_bytes_);
    if (footprint.total_bytes() > room) {
      in_field("size", [&] {
        refuse("{} needs {} B with its guards; the limit on {} is {} B, with {} B taken by other buffers",
               describe(layout), footprint.total_bytes(), device_.id, room, live_bytes_);
      });
    }
    return footprint;
  }

  /// So that a byte pitch used as a stride, or x and y swapped, lands in the guard and not in a crash.
  void lengthen_rear_guard(const Layout& layout, Footprint& footprint) {
    const Int64 reach_rows = std::max(layout.height() * layout.type.size_bytes(), layout.width());
    const Int64 room = std::min({spare_guard_bytes_, device_.max_allocation_bytes - footprint.total_bytes(),
                                 (device_.memory_bytes - live_bytes_ - footprint.total_bytes()) / 4});
    const Int64 more_bytes = std::min(reach_rows - layout.height(), room / layout.pitch_bytes) * layout.pitch_bytes;
    footprint.rear_bytes += more_bytes;
    spare_guard_bytes_ -= more_bytes;
  }

  void add(const AllocateStep& step) {
    std::optional<Layout> like;
    if (!step.like.empty()) like = in_field("like", [&] { return buffer(step.like).layout; });
    AllocateStep sized = step;
    const auto side = [&](const char* key, const std::string& term) {
      return in_field(key, [&] { return whole_number(evaluate(term, layout_of_, true), 1, max_side); });
    };
    if (!step.width_term.empty()) sized.width = side("width", step.width_term);
    if (!step.height_term.empty()) sized.height = side("height", step.height_term);
    const ArrayShape shape = shape_of(sized, like, inputs_);
    Layout layout =
        layout_at(step.pitch.pitch_for(shape.extent[1] * shape.type.size_bytes(), device_.pitch_alignment_bytes), shape,
                  step.slice_pitch);
    Footprint footprint = fit(layout);
    if (step.pitch.kind == PitchPolicy::Kind::native && native_pitch_) {
      layout = layout_at(native_pitch_(layout.row_bytes(), layout.height()), shape, step.slice_pitch);
      footprint = fit(layout);
    }
    if (layout.type.scalar == Scalar::f64 && !device_.has_f64)
      in_field("type", [&] { refuse("{} has no f64 arithmetic", device_.id); });
    if (step.fill.kind == Fill::Kind::number) {
      in_field("fill", [&] { return encode_scalar(layout.type.scalar, number(step.fill.text, false)); });
    }
    if (step.keep_padding && (step.fill.kind != Fill::Kind::file || !step.file_pitch || !step.file_offset))
      in_field("keep_padding", [] { refuse("it needs a raw file as the fill, with file_pitch and file_offset"); });
    const bool keeps_padding = step.keep_padding && layout.pitch_bytes == step.file_pitch;
    if (keeps_padding) footprint.size_bytes = File::open(inputs_.resolve(step.fill.text)).size() - *step.file_offset;
    lengthen_rear_guard(layout, footprint);
    live_bytes_ += footprint.total_bytes();
    hold({step.name, step.name, step_, layout, footprint, keeps_padding});
  }

  void add(const ViewStep& step) {
    const PlannedBuffer parent = in_field("of", [&] { return buffer(step.of); });
    in_field("z", [&] { return whole_number(static_cast<Number>(step.z), 0, parent.layout.depth() - 1); });
    if (parent.layout.is_volume())
      in_field("y", [&] { return whole_number(static_cast<Number>(step.y), 0, parent.layout.slice_height() - 1); });
    const Extent<2> extent(step.height.value_or(parent.layout.slice_height() - step.y),
                           step.width.value_or(parent.layout.width() - step.x));
    hold({step.name, parent.allocation, step_,
          parent.layout.view({parent.layout.slice(step.z).origin + Index<2>(step.y, step.x), extent}),
          parent.footprint});
  }

  void hold(const PlannedBuffer& made) {
    plan_.buffers[made.name] = made;
    references_[made.name] = 1;
    ++names_holding_[made.allocation];
  }

  // Misuse of references is a finding of the run, not a fault of the plan.
  void add(const RetainStep& step) {
    Int64& count = references_[in_field("retain", [&] { return buffer(step.name).name; })];
    if (count > 0) ++count;
  }

  void add(const ReleaseStep& step) {
    const PlannedBuffer released = in_field("release", [&] { return buffer(step.name); });
    Int64& count = references_[step.name];
    if (count > 0 && --count == 0 && --names_holding_[released.allocation] == 0)
      live_bytes_ -= released.footprint.total_bytes();
  }

  [[nodiscard]] Int64 size_or(const char* key, const std::string& text, Int64 otherwise) const {
    return in_field(key, [&] {
      return whole_number(text.empty() ? static_cast<Number>(otherwise) : number(text, true), 0, max_side);
    });
  }

  [[nodiscard]] Dim3 origin(const char* key, const std::vector<std::string>& terms) const {
    return in_field(key, [&] {
      if (terms.size() > 3)
        refuse("it has {} numbers. Give x in bytes, y in rows, and for a volume z in slices", terms.size());
      return evaluate_sizes(terms, layout_of_, 0).value_or(Dim3{});
    });
  }

  // A copy that breaks a driver's rule is a finding of the run, so that its rectangles can be looked at.
  void add(const CopyStep& step) {
    const PlannedBuffer to = in_field("copy2d", [&] { return buffer(step.name); });
    const PlannedBuffer from = in_field("from", [&] { return buffer(step.from); });
    const Dim3 start = origin("src_origin", step.src_origin);
    const Extent<2> extent(
        size_or("height", step.height, std::max<Int64>(from.layout.slice_height() - start[1], 0)),
        size_or("width_bytes", step.width_bytes, std::max<Int64>(from.layout.row_bytes() - start[0], 0)));
    const Int64 slices = in_field("depth", [&] {
      return whole_number(
          step.depth.empty() ? std::max<Int64>(from.layout.depth() - start[2], 1) : number(step.depth, true), 1,
          1 << 16);
    });
    const auto side = [&](const PlannedBuffer& of, const Dim3& at, Int64 pitch) {
      const bool pitch_is_zero = pitch == 0;
      if (pitch_is_zero) pitch = std::max<Int64>(extent[1], 1);
      // What is no volume has the slices back to back.
      const Int64 slice_rows = of.layout.is_volume() ? of.layout.slice_rows : extent[0];
      const Number first = static_cast<Number>(at[2] * slice_rows + at[1]) * pitch + of.layout.offset_bytes + at[0];
      const Number last = first + static_cast<Number>((slices - 1) * slice_rows) * pitch;
      if (last > max_allocation_bytes)
        refuse("an origin lies at byte {}; the limit is {}", format_number(last), max_allocation_bytes);
      const Layout bytes{static_cast<Int64>(first), extent, {Scalar::u8}, pitch};
      return CopySide{of.allocation,
                      bytes,
                      at[0],
                      of.footprint.size_bytes,
                      pitch_is_zero,
                      slices,
                      slices > 1 ? slice_rows * pitch : 0};
    };
    check_outputs(step.must_write, step.name);
    plan_.copies[step_] = {
        side(from, start, size_or("src_pitch", step.src_pitch, from.layout.pitch_bytes)),
        side(to, origin("dst_origin", step.dst_origin), size_or("dst_pitch", step.dst_pitch, to.layout.pitch_bytes)),
        copy_rules_};
  }

  void add(const CompareStep& step) {
    const Layout layout = in_field("compare", [&] { return buffer(step.name).layout; });
    if (step.with.kind == Reference::Kind::previous_run) return;
    in_field("with", [&] {
      if (step.with.text.empty())
        refuse(R"(it is missing. Give a buffer's name, {{"file": "expected.npy"}} or {{"run": "previous"}})");
      const ArrayShape reference =
          step.with.kind == Reference::Kind::file
              ? open_exactly(inputs_.resolve(step.with.text), request_for(ArrayShape::of(layout)))->shape()
              : ArrayShape::of(buffer(step.with.text).layout);
      check_comparable(step.name, ArrayShape::of(layout), step.with.text, reference);
    });
  }

  void check_outputs(const std::vector<std::string>& must_write, const std::string& output) const {
    in_field("must_write", [&] {
      for (const std::string& name : must_write) {
        if (buffer(name).allocation != buffer(output).allocation)
          refuse("{} is not an output here; {} is", name, output);
      }
    });
  }

  void add_own(const LaunchStep& step) {
    PlannedOwnLaunch launch = plan_own_launch(
        step, inputs_, device_, [&](const std::string& name) { return plan_.buffers.contains(name); }, layout_of_);
    in_field("must_write", [&] {
      for (const std::string& name : step.must_write) {
        const auto same_memory = [&](const std::string& passed) {
          return buffer(passed).allocation == buffer(name).allocation;
        };
        if (std::ranges::none_of(launch.buffers, same_memory)) refuse("{} is not passed to the kernel", name);
      }
    });
    if (!launch.buffers.empty())
      plan_.outputs[step_] = step.must_write.empty() ? launch.buffers.back() : step.must_write.front();
    plan_.own_launches[step_] = std::move(launch);
  }

  void add(const LaunchStep& step) {
    if (!step.source.empty()) return add_own(step);
    if (!step.options.empty() || !step.global.empty() || !step.offset.empty() || !step.shared.empty() ||
        !step.set.empty() || step.cooperative) {
      in_field("source", [] {
        refuse("it is missing. options, global, offset, shared, cooperative and set are only for a kernel from a file");
      });
    }
    PlannedLaunch launch;
    launch.builtin = in_field("launch", [&] { return &find_builtin(step.kernel); });
    launch.variant = step.variant.empty() || lower_case(step.variant) == "tuned"
                         ? &launch.builtin->tuned(device_.kind == "cpu", !step.block.empty() || !step.grid.empty())
                         : in_field("variant", [&] { return &launch.builtin->variant(step.variant); });
    in_field("args", [&] { bind_arguments(step, launch); });
    const Layout input = buffer(launch.buffers.front()).layout;
    in_field("predicate", [&] { check_mask(step.predicate, inputs_, input.extent); });
    launch.coverage =
        cover(*launch.builtin, *launch.variant, input, sizes("block", step.block), sizes("grid", step.grid), device_);
    check_outputs(step.must_write, launch.buffers.back());
    plan_.outputs[step_] = launch.buffers.back();
    plan_.launches[step_] = std::move(launch);
  }

  /// Buffers are taken in their order, and the number wherever it stands.
  void bind_arguments(const LaunchStep& step, PlannedLaunch& launch) const {
    const Builtin& builtin = *launch.builtin;
    std::vector<std::string> numbers;
    for (const std::string& argument : step.args) {
      if (plan_.buffers.contains(argument)) {
        if (buffer(argument).layout.spare_rows > 0)
          refuse(
              "{} has padding between its slices, which the built-in kernels do not know of. Pass a view of one slice",
              argument);
        launch.buffers.push_back(argument);
      } else {
        static_cast<void>(number(argument, false));
        numbers.push_back(argument);
      }
    }
    const Int64 wanted_numbers = builtin.number.empty() ? 0 : 1;
    if (launch.buffers.size() != builtin.buffers.size() || std::ssize(numbers) != wanted_numbers) {
      refuse("{} takes {} and {}, but got {} and {}", builtin.signature(),
             counted(std::ssize(builtin.buffers), "buffer"), counted(wanted_numbers, "number"),
             counted(std::ssize(launch.buffers), "buffer"), counted(std::ssize(numbers), "number"));
    }
    const PlannedBuffer& in = buffer(launch.buffers.front());
    const PlannedBuffer& out = buffer(launch.buffers.back());
    builtin.check_buffers(in.name, in.layout, out.name, out.layout);
    if (overlap(in, out) && (builtin.reads_neighbours || in.layout != out.layout)) {
      refuse(
          "{} and {} share elements, so the result of {} would depend on the order of its threads. Use another output",
          in.name, out.name, builtin.name);
    }
    const Scalar scalar = in.layout.type.scalar;
    launch.value = encode_scalar(scalar, numbers.empty() ? 0 : number(numbers.front(), is_integer(scalar)));
  }

  [[nodiscard]] bool overlap(const PlannedBuffer& a, const PlannedBuffer& b) const {
    const Layout& whole = buffer(a.allocation).layout;
    return a.allocation == b.allocation && !whole.region_of(a.layout).intersected(whole.region_of(b.layout)).empty();
  }

  [[nodiscard]] std::optional<Dim3> sizes(const char* key, const std::vector<std::string>& terms) const {
    return in_field(key, [&] { return evaluate_sizes(terms, layout_of_); });
  }

  const Inputs& inputs_;
  const DeviceInfo& device_;
  const NativePitch& native_pitch_;
  Plan& plan_;
  const LayoutLookup layout_of_ = [this](const std::string& name) -> const Layout& { return buffer(name).layout; };
  Int64 spare_guard_bytes_;
  CopyRules copy_rules_;
  StepNumber step_ = 0;
  Int64 live_bytes_ = 0;
  std::map<std::string, Int64> references_;
  std::map<std::string, Int64> names_holding_;
};

}  // namespace

bool PlannedCopy::is_allowed() const {
  const auto has_room_for_its_slices = [](const CopySide& side) {
    return side.slices == 1 ||
           (side.slice_pitch_bytes >= side.bytes.size_bytes() && side.end_bytes() <= side.allocation_bytes);
  };
  return broken_copy_rules(from, to, from.name == to.name, rules).empty() && has_room_for_its_slices(from) &&
         has_room_for_its_slices(to);
}

void Plan::check() const {
  if (error) throw InputError(*error);
}

DeviceInfo any_device() {
  constexpr Int64 unlimited = std::numeric_limits<Int64>::max();
  return {.id = "any device",
          .memory_bytes = unlimited,
          .max_allocation_bytes = unlimited,
          .base_alignment_bytes = 128,
          .pitch_alignment_bytes = 128,
          .max_pitch_bytes = unlimited,
          .local_memory_bytes = max_side,
          .max_block_threads = unlimited,
          .max_block = {max_side, max_side, max_side},
          .max_grid = {max_side, max_side, max_side},
          .has_f64 = true};
}

Plan make_plan(const Experiment& experiment, const Inputs& inputs, const DeviceInfo& device,
               const NativePitch& native_pitch) {
  Plan plan;
  Planner planner(inputs, device, native_pitch, plan,
                  first_own_source(experiment) == nullptr ? 0 : long_guard_budget_bytes(device),
                  copy_rules_of(experiment, device));
  try {
    StepNumber number = 0;
    for (const Step& step : experiment.steps) {
      ++number;
      in_step(number, title_of(step), [&] { planner.add(number, step); });
    }
  } catch (const InputError& error) {
    plan.error = error;
  }
  return plan;
}

}  // namespace bufscope

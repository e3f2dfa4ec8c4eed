#include "core/sweep/setting_timer.hpp"

#include <algorithm>

#include "core/arrays/median.hpp"
#include "core/lab/runner/binding.hpp"
#include "core/lab/runner/transfers.hpp"
#include "core/support/stopwatch.hpp"

namespace bufscope {
namespace {

constexpr std::size_t max_passes = 7;
constexpr double visit_budget_ms = 6;
constexpr std::size_t max_kept_bitmaps = 128;
constexpr Int64 assumed_cache_bytes = Int64{64} << 20;

}  // namespace

SettingTimer::SettingTimer(TimerSetup setup, Inputs inputs, ProgramCache& programs)
    : setup_(std::move(setup)), inputs_(std::move(inputs)), programs_(programs) {
  Device& device = programs.device();
  for (const Experiment& experiment : setup_.settings) {
    const Plan& plan =
        plans_.emplace_back(make_plan(experiment, inputs_, device.info(), [&](Int64 row_bytes, Int64 rows) {
          return device.native_pitch(row_bytes, rows);
        }));
    plan.check();
    for (const auto& [name, buffer] : plan.buffers) {
      Footprint& most = slots_[buffer.allocation].allocation.footprint;
      most = {std::max(most.front_bytes, buffer.footprint.front_bytes),
              std::max(most.size_bytes, buffer.footprint.size_bytes),
              std::max(most.rear_bytes, buffer.footprint.rear_bytes)};
    }
  }
  for (auto& [name, slot] : slots_) {
    slot.allocation.name = name;
    slot.memory = zeros(slot.allocation.footprint);
  }
  for (std::unique_ptr<DeviceMemory>& side : copy_) side = zeros({0, setup_.copied_bytes, 0});
  if (setup_.cold) prepare_flush();
}

// Writing also makes the system give it real pages.
std::unique_ptr<DeviceMemory> SettingTimer::zeros(const Footprint& footprint) const {
  std::unique_ptr<DeviceMemory> memory = programs_.device().allocate(footprint, {}, nullptr);
  const Bytes piece(segment_bytes);
  for (Int64 at = 0; at < footprint.size_bytes; at += segment_bytes)
    memory->write(at, ByteView(piece).first(std::min(segment_bytes, footprint.size_bytes - at)));
  return memory;
}

// It reads and writes twice the cache's size, since stores alone may pass a cache by.
void SettingTimer::prepare_flush() {
  const DeviceInfo& device = programs_.device().info();
  constexpr Int64 row_bytes = 16384;
  const Int64 size_bytes = std::min(2 * (device.cache_bytes > 0 ? device.cache_bytes : assumed_cache_bytes),
                                    device.max_allocation_bytes / 2);
  const Layout layout{0, Extent<2>(ceil_div(size_bytes, row_bytes), row_bytes / 4), {Scalar::f32}, row_bytes};
  flushed_ = zeros({0, layout.size_bytes(), 0});
  const Builtin& axpy = find_builtin("axpy");
  const Variant& variant = axpy.tuned(device.kind == "cpu", false);
  const LiveBuffer buffer{.layout = layout, .memory = flushed_.get()};
  flush_ = prepare_builtin(axpy, variant, cover(axpy, variant, layout, {}, {}, device).shape, buffer, buffer, nullptr,
                           bytes_of(0.0F));
}

LiveBuffer SettingTimer::buffer_for(const Plan& plan, const std::string& name) {
  const PlannedBuffer& buffer = plan.buffers.at(name);
  Slot& slot = slots_.at(buffer.allocation);
  return {{}, buffer.layout, slot.memory.get(), &slot.allocation};
}

void SettingTimer::fill(const AllocateStep& step, const Layout& layout) {
  Slot& slot = slots_.at(step.name);
  slot.allocation.layout = layout;
  if (step.fill.kind == Fill::Kind::none) return;
  if (slot.fill_extent == layout.element_extent()) return restore_elements(*slot.memory, layout, slot.fill);
  static_cast<void>(upload_fill(*slot.memory, layout, step, inputs_));
  slot.fill = File::scratch();
  slot.fill_extent = layout.element_extent();
  save_elements(*slot.memory, layout, slot.fill);
}

std::set<std::string> SettingTimer::used_up(const Experiment& experiment, const Plan& plan) const {
  std::set<std::string> names;
  const auto reads = [&](const std::string& name) {
    if (const std::string& allocation = plan.buffers.at(name).allocation; setup_.outputs.contains(allocation))
      names.insert(allocation);
  };
  for (const auto& [number, launch] : plan.launches) {
    if (launch.buffers.size() > 1) reads(launch.buffers.front());
    if (launch.builtin->reads_output) reads(launch.buffers.back());
  }
  for (const auto& [number, launch] : plan.own_launches) {
    for (const std::string& name : launch.buffers) {
      if (std::ranges::count(std::get<LaunchStep>(experiment.steps[number - 1]).must_write, name) == 0) reads(name);
    }
  }
  for (const auto& [number, copy] : plan.copies) reads(copy.from.name);
  return names;
}

SettingTimer::TimedAction SettingTimer::prepare_builtin(const Builtin& builtin, const Variant& variant,
                                                        const LaunchShape& shape, const LiveBuffer& in,
                                                        const LiveBuffer& out, const DeviceMemory* bitmap,
                                                        const Bytes& value) {
  const std::shared_ptr<Kernel> kernel =
      programs_.get(builtin_source(specialise(programs_.device(), in.layout, out.layout)))
          .kernel(variant.entry, {}, nullptr);
  return [kernel, shape,
          arguments = builtin_arguments(builtin, *in.memory, in.layout, *out.memory, out.layout, bitmap, value)] {
    return kernel->launch(shape, arguments);
  };
}

SettingTimer::TimedAction SettingTimer::prepare_own(const LaunchStep& step, const PlannedOwnLaunch& planned,
                                                    const Plan& plan, KernelFiles& files) {
  BuffersByName buffers;
  for (const std::string& name : planned.buffers) buffers[name] = buffer_for(plan, name);
  const KernelFiles::Loaded file = files.load(step);
  const std::shared_ptr<Kernel> kernel = file.program.kernel(file.entry, {}, nullptr);
  const auto set_variables = [this, &planned, buffers, &program = file.program, &variables = file.variables] {
    for (const OwnArgument& value : planned.assignments) {
      const FileVariable& variable = variable_named(variables, value.name);
      assign(value, variable, program.variable(variable.symbol, {}, nullptr).get(), buffers, inputs_);
    }
  };
  return [kernel, set_variables, shape = planned.shape,
          arguments = bind_arguments(planned.arguments, file.compiled.signature, buffers, programs_.device())] {
    set_variables();
    return kernel->launch(shape, arguments);
  };
}

SettingTimer::TimedAction SettingTimer::prepare(const LaunchStep& step, StepNumber number, const Plan& plan) {
  const PlannedLaunch& planned = plan.launches.at(number);
  const LiveBuffer in = buffer_for(plan, planned.buffers.front());
  std::unique_ptr<DeviceMemory>& bitmap = bitmaps_[{number, step.predicate.text, in.allocation->layout.width(),
                                                    in.allocation->layout.region_of(in.layout).left()}];
  if (!bitmap && step.predicate.kind != Predicate::Kind::none)
    bitmap = make_bitmap(step.predicate, in, inputs_, programs_, &Kernel::launch).memory;
  return prepare_builtin(*planned.builtin, *planned.variant, planned.coverage.shape, in,
                         buffer_for(plan, planned.buffers.back()), bitmap.get(), planned.value);
}

double SettingTimer::visit(std::size_t setting) {
  const Experiment& experiment = setup_.settings.at(setting);
  const Plan& plan = plans_[setting];
  const std::set<std::string> refilled = used_up(experiment, plan);
  if (bitmaps_.size() > max_kept_bitmaps + experiment.steps.size()) bitmaps_.clear();
  // Each step runs as it is prepared, because a later predicate may read its result. That is also the warm-up.
  KernelFiles files(experiment, inputs_, programs_);
  std::vector<TimedAction> actions;
  for (StepNumber number = 1; number <= setup_.timed.back(); ++number) {
    const Step& step = experiment.steps[number - 1];
    if (const auto* allocate = std::get_if<AllocateStep>(&step)) {
      const TimedAction refill = [this, allocate, layout = plan.buffers.at(allocate->name).layout] {
        fill(*allocate, layout);
        return 0.0;
      };
      if (const PlannedBuffer& planned = plan.buffers.at(allocate->name); planned.keeps_padding)
        upload_whole_file(*slots_.at(allocate->name).memory, planned.footprint, *allocate, inputs_);
      refill();
      if (refilled.contains(allocate->name)) actions.push_back(refill);
    } else if (const auto* launch = std::get_if<LaunchStep>(&step)) {
      const TimedAction run = launch->source.empty() ? prepare(*launch, number, plan)
                                                     : prepare_own(*launch, plan.own_launches.at(number), plan, files);
      run();
      const bool timed = std::ranges::binary_search(setup_.timed, number);
      actions.emplace_back([this, run, timed] {
        if (timed) flush_();
        const double milliseconds = run();
        return timed ? milliseconds : 0.0;
      });
    } else if (const auto* copy = std::get_if<CopyStep>(&step)) {
      const PlannedCopy& planned = plan.copies.at(number);
      const DeviceMemory* from = buffer_for(plan, copy->from).memory;
      const DeviceMemory* to = buffer_for(plan, copy->name).memory;
      if (!planned.is_allowed()) continue;
      actions.emplace_back([&planned, from, to] {
        copy_slices(*from, planned.from, *to, planned.to);
        return 0.0;
      });
      actions.back()();
    }
  }
  return median_of_passes([&] {
    double milliseconds = 0;
    for (const TimedAction& action : actions) milliseconds += action();
    return milliseconds;
  });
}

double SettingTimer::visit_copy() {
  const TimedAction pass = [&] {
    flush_();
    return copy_[0]->copy_to(*copy_[1], setup_.copied_bytes);
  };
  pass();
  return median_of_passes(pass);
}

double SettingTimer::median_of_passes(const TimedAction& pass) {
  std::vector<double> times;
  for (const Stopwatch watch; times.empty() || (times.size() < max_passes && watch.elapsed_ms() < visit_budget_ms);)
    times.push_back(pass());
  // A clock with coarse ticks can give 0, and ratios need more.
  return std::max(median_interval(times).median, 1e-6);
}

}  // namespace bufscope

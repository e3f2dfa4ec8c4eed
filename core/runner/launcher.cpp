#include "core/runner/launcher.hpp"

#include <set>

#include "core/analysis/hints.hpp"
#include "core/analysis/warps.hpp"
#include "core/runner/binding.hpp"
#include "core/runner/builtin_launch.hpp"
#include "core/runner/simulated_launch.hpp"
#include "core/runner/transfers.hpp"
#include "core/runner/trial.hpp"
#include "core/simulator/simulation.hpp"
#include "core/support/stopwatch.hpp"

namespace bufscope {
namespace {

constexpr std::string_view launching = "launches a kernel on";

std::vector<Operand> operands_of(const Builtin& builtin, const std::vector<Usable>& passed) {
  using Mapping = Operand::Mapping;
  std::vector<Operand> operands;
  if (passed.size() > 1) operands.push_back({passed.front().id, false, Mapping::same});
  const bool transposed = builtin.output == OutputShape::transposed;
  operands.push_back({passed.back().id, true,
                      builtin.sums() ? Mapping::none
                      : transposed   ? Mapping::transposed
                                     : Mapping::same});
  return operands;
}

}  // namespace

void Launcher::launch(const LaunchStep& step, const PlannedLaunch& planned) {
  const auto passed = ledger_.use_all(planned.buffers, launching);
  const auto must_write = passed ? ledger_.use_all(step.must_write, launching) : std::nullopt;
  if (!must_write) return;
  const Builtin& builtin = *planned.builtin;
  const Usable& in = passed->front();
  const Usable& out = passed->back();
  const LaunchShape& shape = planned.coverage.shape;
  const bool in_place = passed->size() > 1 && in.allocation == out.allocation;

  Launch record{.kernel = builtin.name,
                .variant = planned.variant->name,
                .operands = operands_of(builtin, *passed),
                .extent = in.layout.extent,
                .tile = planned.coverage.tile,
                .lanes = planned.coverage.lanes,
                .covered = planned.coverage.covered,
                .block = shape.block,
                .grid = shape.grid,
                .predicate = describe(step.predicate),
                .active = in.layout.extent.size(),
                .per_lane = planned.coverage.per_lane};
  Int64 reached = Region{{}, record.extent}.intersected({{}, record.covered}).extent.size();
  const std::unique_ptr<Memory> bitmap =
      in_field("predicate", [&] { return record_bitmap(step.predicate, in, record, reached); });
  Kernel& kernel = kernel_for(planned, specialise(programs_.device(), in.layout, out.layout), record);
  const auto arguments =
      builtin_arguments(builtin, *in.memory, in.layout, *out.memory, out.layout, bitmap.get(), planned.value);

  record.moved_bytes = builtin.moved_bytes(in.layout, out.layout, reached);
  hold_trial(kernel, shape, arguments, *passed, *must_write, bitmap.get(), builtin.reads_output || in_place, step,
             record);
}

void Launcher::launch(const LaunchStep& step, const PlannedOwnLaunch& planned) {
  const auto passed = ledger_.use_all(planned.buffers, launching);
  const auto must_write = passed ? ledger_.use_all(step.must_write, launching) : std::nullopt;
  if (!must_write) return;
  const LaunchShape& shape = planned.shape;
  const Extent<2> extent = passed->front().layout.extent;
  const Extent<2> block(shape.block[1], shape.block[0]);
  Launch record{.kernel = step.kernel,
                .extent = extent,
                .tile = block,
                .lanes = block,
                .covered = extent.tile(block).pad(),
                .block = shape.block,
                .grid = shape.grid,
                .active = extent.size()};
  std::map<std::string, Usable> by_name;
  for (const Usable& buffer : *passed) {
    by_name[planned.buffers[by_name.size()]] = buffer;
    const bool output = std::ranges::find(*must_write, buffer.id, &Usable::id) != must_write->end();
    record.operands.push_back(
        {buffer.id, output, planned.grid_covers_first ? Operand::Mapping::same : Operand::Mapping::none});
    record.moved_bytes += buffer.layout.row_bytes() * buffer.layout.height();
    warn_of_large_offsets(buffer, step);
  }

  journal_.report("compiling " + step.source);
  const Stopwatch watch;
  const OwnProgram& own = compile_step(step, inputs_, programs_);
  record.parameters = describe_parameters(own.signature);
  record.compiler = own.compiler;
  record.compiler_log = own.log;
  in_field("block", [&] { check_required_block(shape, own.signature); });
  record.compile_ms = watch.elapsed_ms();
  const auto arguments =
      in_field("args", [&] { return bind_arguments(planned.arguments, own.signature, by_name, programs_.device()); });
  const std::unique_ptr<Kernel> kernel = in_field("source", [&] {
    return take_kernel(*own.program, own.entry, step.kernel, fmt::format("step {}", journal_.step()));
  });
  hold_trial(*kernel, shape, arguments, *passed, *must_write, nullptr, true, step, record);
}

void Launcher::warn_of_large_offsets(const Usable& buffer, const LaunchStep& step) {
  std::optional<Finding> finding = check_offsets(buffer.allocation->name, buffer.allocation->layout, buffer.layout);
  if (!finding) return;
  finding->allocation = buffer.allocation->id;
  journal_.add_finding(*finding, step.allow);
}

void Launcher::hold_trial(Kernel& kernel, const LaunchShape& shape, const std::vector<KernelArgument>& arguments,
                          const std::vector<Usable>& passed, const std::vector<Usable>& must_write,
                          const Memory* bitmap, bool reads_output, const LaunchStep& step, Launch& record) {
  const Int64 threads = shape.block[0] * shape.block[1] * shape.block[2];
  if (const Int64 limit = kernel.max_block_threads(); threads > limit) {
    in_field("block", [&] { refuse("it has {} threads; the limit for this kernel is {}", threads, limit); });
  }
  const CauseFinder cause = [&](const LaunchEffects& effects) {
    return step.predicate.kind == Predicate::Kind::none ? hint_from_shape(effects, shape) : "";
  };
  if (sim::Job job; kernel.describe_job(shape, arguments, job))
    return SimulatedLaunch{job, ledger_.live_allocations(), passed, must_write, bitmap}.run(record, step.allow, cause,
                                                                                            store_, journal_);

  std::set<const LiveAllocation*> allocations;
  for (const Usable& buffer : passed) {
    if (allocations.insert(buffer.allocation).second) record.upload_ms += buffer.allocation->upload_ms;
  }
  Launch* first = &record;
  Trial trial(store_, ledger_.allocations_to_watch(passed), passed, must_write,
              [&] { return run_kernel(kernel, shape, arguments, std::exchange(first, nullptr)); });
  trial.run_ordinary();
  const Usable& output = must_write.empty() ? passed.back() : must_write.front();
  record.download_ms = time_download(*output.memory, output.layout);
  if (options_.poisoned) {
    trial.run_under_poisons();
  } else {
    trial.settle_for_one_run();
  }
  if (options_.poisoned && reads_output) trial.find_added_writes();
  if (options_.samples > 0) record.samples_ms = trial.run_for_timing(reads_output, options_.samples);
  record.not_checked = trial.not_checked();
  journal_.report("recording");
  journal_.add(record);
  trial.finish(journal_, step.allow, cause);
}

std::unique_ptr<Kernel> Launcher::take_kernel(const Program& program, const std::string& entry, const std::string& name,
                                              std::string holder) {
  const BackendTraits traits = programs_.device().traits();
  const Journal::Object object = journal_.add_object(
      {.role = ObjectCreated::Role::kernel, .name = name, .type = traits.kernel_type}, traits.driver_counts);
  return program.kernel(entry, std::move(holder), object.observer);
}

Kernel& Launcher::kernel_for(const PlannedLaunch& planned, const Specialisation& wanted, Launch& record) {
  const ProgramSource source = builtin_source(wanted);
  const std::string& entry = planned.variant->entry;
  const std::pair key(entry, source.main.text);
  if (kernels_.size() == max_kept_programs && !kernels_.contains(key)) kernels_.clear();
  std::unique_ptr<Kernel>& kernel = kernels_[key];
  if (!kernel) {
    journal_.report("compiling " + entry);
    const Stopwatch watch;
    const Program& program = programs_.get(source);
    record.compile_ms += watch.elapsed_ms();
    kernel = take_kernel(program, entry, entry, "the experiment");
    journal_.add(EmbeddedFile{.role = EmbeddedFile::Role::source,
                              .name = source.main.name,
                              .contents = journal_.contents().add(std::as_bytes(std::span(source.main.text)))});
  }
  return *kernel;
}

std::unique_ptr<Memory> Launcher::record_bitmap(const Predicate& predicate, const Usable& over, Launch& record,
                                                Int64& reached) {
  if (predicate.kind == Predicate::Kind::none) return nullptr;
  journal_.report("making the predicate's bitmap");
  const Stopwatch watch;
  DeviceBitmap made =
      make_bitmap(predicate, over, inputs_, programs_,
                  [&](Kernel& kernel, const LaunchShape& shape, const std::vector<KernelArgument>& arguments) {
                    record.compile_ms += watch.elapsed_ms();
                    record.bitmap_ms = run_kernel(kernel, shape, arguments, &record);
                  });
  record.active = made.bits.count();
  reached = count_on_within(made.bits, record.covered);
  record.bitmap = journal_.contents().add(std::as_bytes(made.bits.words()));
  return std::move(made.memory);
}

double Launcher::run_kernel(Kernel& kernel, const LaunchShape& shape, const std::vector<KernelArgument>& arguments,
                            Launch* first) {
  journal_.report("running", true);
  const Stopwatch watch;
  const double milliseconds = kernel.launch(shape, arguments);
  if (first != nullptr) first->compile_ms += std::max(watch.elapsed_ms() - milliseconds, 0.0);
  journal_.report("checking");
  return milliseconds;
}

}  // namespace bufscope

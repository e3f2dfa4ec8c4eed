#include "core/lab/runner/launcher.hpp"

#include <set>

#include "core/lab/runner/binding.hpp"
#include "core/lab/runner/builtin_launch.hpp"
#include "core/lab/runner/simulated_launch.hpp"
#include "core/lab/runner/transfers.hpp"
#include "core/lab/runner/trial.hpp"
#include "core/support/stopwatch.hpp"
#include "core/trace/warps.hpp"

namespace bufscope {
namespace {

std::vector<Operand> operands_of(const Builtin& builtin, const std::vector<LiveBuffer>& passed) {
  using Mapping = Operand::Mapping;
  std::vector<Operand> operands;
  if (passed.size() > 1) operands.push_back({passed.front().id, false, Mapping::same});
  const Mapping of_output = builtin.output == OutputShape::transposed ? Mapping::transposed : Mapping::same;
  operands.push_back({passed.back().id, true, builtin.sums() ? Mapping::none : of_output});
  return operands;
}

Tiling tiling_of(const PlannedOwnLaunch& planned, const StepBuffers& buffers) {
  const Extent<2> extent = buffers.passed.front().layout.extent;
  const Extent<2> block(planned.shape.block[1], planned.shape.block[0]);
  Tiling tiling{.extent = extent,
                .tile = block,
                .lanes = block,
                .covered = extent.tile(block).pad(),
                .active = buffers.passed.front().layout.element_extent().size()};
  for (const LiveBuffer& buffer : buffers.passed) {
    const bool output = std::ranges::count(buffers.must_write, buffer.id, &LiveBuffer::id) > 0;
    tiling.operands.push_back(
        {buffer.id, output, planned.grid_covers_first ? Operand::Mapping::same : Operand::Mapping::none});
    tiling.moved_bytes += buffer.layout.row_bytes() * buffer.layout.element_extent()[0];
  }
  return tiling;
}

LaunchArgument row_of(const Parameter& parameter, const KernelArgument& bound, ObjectId buffer, Journal& journal) {
  using Kind = LaunchArgument::Kind;
  LaunchArgument row{.name = journal.text(parameter.name), .type = journal.text(parameter.type), .kind = Kind::null};
  if (const auto* local = std::get_if<LocalMemory>(&bound)) {
    row.kind = Kind::local;
    row.value = local->size_bytes;
  } else if (const auto* bytes = std::get_if<Bytes>(&bound)) {
    row.size_bytes = static_cast<Int32>(bytes->size());
    row.kind = bytes->size() <= sizeof row.value ? Kind::bytes : Kind::not_recorded;
    if (row.kind == Kind::bytes) std::memcpy(&row.value, bytes->data(), bytes->size());
    // Any other struct's fields are in the experiment, in a form that can be read.
    if (row.kind == Kind::not_recorded && buffer != ObjectId{}) {
      row.kind = Kind::long_bytes;
      row.value =
          static_cast<Int64>(journal.text(std::string(reinterpret_cast<const char*>(bytes->data()), bytes->size())));
      row.pointee = buffer;
    }
  } else if (const auto* sampling = std::get_if<Sampling>(&bound)) {
    row.kind = Kind::bytes;
    row.size_bytes = sizeof(std::uint32_t);
    row.value = sampler_bits(*sampling);
  } else if (buffer != ObjectId{}) {
    row.kind = Kind::object;
    row.value = static_cast<Int64>(buffer);
  }
  return row;
}

}  // namespace

void Launcher::launch(const LaunchStep& step, const PlannedLaunch& planned) {
  const std::optional<StepBuffers> buffers = ledger_.use_all(planned.buffers, step.must_write);
  if (!buffers) return;
  const Builtin& builtin = *planned.builtin;
  const LiveBuffer& in = buffers->passed.front();
  const LiveBuffer& out = buffers->passed.back();
  const Coverage& coverage = planned.coverage;
  Tiling tiling{.variant = planned.variant->name,
                .operands = operands_of(builtin, buffers->passed),
                .extent = in.layout.extent,
                .tile = coverage.tile,
                .lanes = coverage.lanes,
                .covered = coverage.covered,
                .per_lane = coverage.per_lane,
                .predicate = describe(step.predicate),
                .active = in.layout.extent.size()};
  Timing timing;
  Int64 reached = Region{{}, tiling.extent}.intersected({{}, tiling.covered}).extent.size();
  const std::unique_ptr<DeviceMemory> bitmap =
      in_field("predicate", [&] { return record_bitmap(step.predicate, in, tiling, timing, reached); });
  tiling.moved_bytes = builtin.moved_bytes(in.layout, out.layout, reached);

  const RecordedKernel& kernel = kernel_for(planned, specialise(programs_.device(), in.layout, out.layout), timing);
  std::vector<LaunchArgument> rows;
  for (const LiveBuffer& buffer : buffers->passed)
    rows.push_back(row_of({builtin.buffers[rows.size()]}, Pointer{}, buffer.id, journal_));
  record_launch(builtin.name, kernel, coverage.shape, rows);
  journal_.add(tiling);
  const bool in_place = buffers->passed.size() > 1 && in.allocation == out.allocation;
  run({*kernel.kernel, coverage.shape,
       builtin_arguments(builtin, *in.memory, in.layout, *out.memory, out.layout, bitmap.get(), planned.value),
       *buffers, bitmap.get(), builtin.reads_output || in_place, timing});
}

void Launcher::launch(const LaunchStep& step, const PlannedOwnLaunch& planned) {
  std::optional<StepBuffers> buffers = ledger_.use_all(planned.buffers, step.must_write);
  if (!buffers) return;
  BuffersByName by_name;
  for (std::size_t i = 0; i < planned.buffers.size(); ++i) by_name[planned.buffers[i]] = buffers->passed[i];

  journal_.report("compiling " + step.source);
  const Stopwatch watch;
  const KernelFiles::Loaded file = files_.load(step);
  const Timing timing{.compile_ms = watch.elapsed_ms()};
  const Signature& signature = file.compiled.signature;
  in_field("block", [&] { check_required_block(planned.shape, signature); });
  const std::vector<KernelArgument> arguments =
      in_field("args", [&] { return bind_arguments(planned.arguments, signature, by_name, programs_.device()); });
  const RecordedKernel kernel = in_field("source", [&] {
    return take_kernel(file.program, file.entry, step.kernel, fmt::format("step {}", journal_.step()));
  });
  const BuffersByName& variables = variables_of(step, file);
  in_field("set", [&] { set_variables(planned, file, variables, by_name); });

  std::vector<LaunchArgument> rows;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Parameter& parameter = signature.parameters[i];
    const std::string& buffer = planned.arguments[i].buffer;
    rows.push_back(row_of(parameter, arguments[i], ledger_.id_of(buffer), journal_));
    if (by_name.contains(buffer) && !parameter.pointee_padding.empty())
      buffers->typed.emplace_back(by_name.at(buffer), parameter.pointee_padding);
  }
  record_launch(step.kernel, kernel, planned.shape, rows);
  if (!file.compiled.compiler.empty())
    journal_.add(Compilation{.compiler = file.compiled.compiler, .log = file.compiled.log});
  if (!buffers->passed.empty()) journal_.add(tiling_of(planned, *buffers));
  for (const auto& variable : variables) buffers->passed.insert(buffers->passed.begin(), variable.second);
  run({*kernel.kernel, planned.shape, arguments, *buffers, nullptr, true, timing});
}

const BuffersByName& Launcher::variables_of(const LaunchStep& step, const KernelFiles::Loaded& file) {
  const auto [entry, is_new] = variables_.try_emplace(file.variables.empty() ? nullptr : &file.program);
  if (!is_new) return entry->second;
  const auto is_taken = [&](const std::string& name) {
    return plan_.buffers.contains(name) || ledger_.id_of(name) != ObjectId{};
  };
  for (const FileVariable& variable : file.variables) {
    if (file.program.variable(variable.symbol, {}, nullptr) == nullptr) continue;
    const std::string with_file = fmt::format("{}:{}", Path(step.source).filename().string(), variable.name);
    std::string name = is_taken(variable.name) ? with_file : variable.name;
    for (int number = 2; is_taken(name); ++number) name = fmt::format("{}:{}", with_file, number);

    const LiveBuffer buffer = entry->second[variable.symbol] =
        ledger_.add_variable(name, layout_of(variable.type), [&](const std::string& holder, HandleObserver* observer) {
          return file.program.variable(variable.symbol, holder, observer);
        });
    if (variable.starts_undefined) buffer.allocation->uninitialised.add(0, variable.type.size_bytes);
    buffer.update_defined_bytes();
    const auto names_it = [&](const Assignment& one) {
      return &variable_named(file.variables, one.variable) == &variable;
    };
    if (!in_field("set", [&] { return std::ranges::any_of(step.set, names_it); }))
      buffer.record_snapshot({}, store_, journal_, true);
  }
  return entry->second;
}

void Launcher::set_variables(const PlannedOwnLaunch& planned, const KernelFiles::Loaded& file,
                             const BuffersByName& variables, const BuffersByName& buffers) {
  for (const OwnArgument& value : planned.assignments) {
    const FileVariable& variable = variable_named(file.variables, value.name);
    const auto found = variables.find(variable.symbol);
    const ByteMask given =
        assign(value, variable, found == variables.end() ? nullptr : found->second.memory, buffers, inputs_);
    const LiveBuffer& buffer = found->second;
    buffer.allocation->contents.clear();
    buffer.record_snapshot(given, store_, journal_, true);
    buffer.update_defined_bytes();
  }
}

void Launcher::record_launch(const std::string& name, const RecordedKernel& kernel, const LaunchShape& shape,
                             const std::vector<LaunchArgument>& arguments) {
  if (const Int64 limit = kernel.kernel->max_block_threads(); volume(shape.block) > limit)
    in_field("block",
             [&] { refuse("it has {} threads; the limit for this kernel is {}", volume(shape.block), limit); });
  Launch launch{.name = journal_.text(name),
                .kernel = kernel.id,
                .block = shape.driver_chooses_block ? Dim3{} : shape.block,
                .offset = shape.offset,
                .dimensions = shape.dimensions};
  for (int axis = 0; axis < 3; ++axis) launch.global[axis] = shape.grid[axis] * shape.block[axis];
  journal_.add_launch(launch, arguments);
}

void Launcher::run(Prepared launch) {
  StepBuffers& buffers = launch.buffers;
  if (const SimulatedKernel* kernel = launch.kernel.simulated())
    return SimulatedLaunch{*kernel, buffers, launch.bitmap, ledger_, store_, journal_}.run(launch.shape,
                                                                                           launch.arguments);

  Timing& timing = launch.timing;
  std::set<const LiveAllocation*> allocations;
  for (const LiveBuffer& buffer : buffers.passed) {
    if (allocations.insert(buffer.allocation).second) timing.upload_ms += buffer.allocation->upload_ms;
  }
  // The kernel runs several times, and all that it can reach must be put back in between.
  std::vector<LiveBuffer> others = ledger_.live_allocations();
  std::erase_if(others, [&](const LiveBuffer& one) {
    return std::ranges::count(buffers.passed, one.allocation->id, &LiveBuffer::id) > 0;
  });
  const std::vector<LiveBuffer> reachable = pointed_to(buffers.passed, others, store_);
  buffers.passed.insert(buffers.passed.begin(), reachable.begin(), reachable.end());

  Timing* first = &timing;
  Trial trial(store_, ledger_.allocations_to_watch(buffers.passed), buffers,
              [&] { return run_kernel(launch.kernel, launch.shape, launch.arguments, std::exchange(first, nullptr)); });
  trial.run_ordinary();
  if (!buffers.passed.empty()) {
    const LiveBuffer& output = buffers.must_write.empty() ? buffers.passed.back() : buffers.must_write.front();
    timing.download_ms = time_download(*output.memory, output.layout);
  }
  if (options_.poisoned) {
    trial.run_under_poisons();
  } else {
    trial.settle_for_one_run();
  }
  if (options_.poisoned && launch.reads_output) trial.find_added_writes();
  if (options_.samples > 0) timing.samples_ms = trial.run_for_timing(launch.reads_output, options_.samples);

  journal_.report("recording");
  if (!timing.samples_ms.empty()) journal_.add(timing);
  trial.finish(journal_);
}

Launcher::RecordedKernel Launcher::take_kernel(const Program& program, const std::string& entry,
                                               const std::string& name, std::string holder) {
  const BackendTraits traits = programs_.device().traits();
  const Journal::Object object =
      journal_.add_object({.kind = ObjectKind::kernel, .name = name, .type = traits.kernel_type}, traits.driver_counts);
  return {object.id, program.kernel(entry, std::move(holder), object.observer)};
}

const Launcher::RecordedKernel& Launcher::kernel_for(const PlannedLaunch& planned, const Specialisation& wanted,
                                                     Timing& timing) {
  const ProgramSource source = builtin_source(wanted);
  const std::string& entry = planned.variant->entry;
  const std::pair key(entry, source.main.text);
  if (kernels_.size() == max_kept_programs && !kernels_.contains(key)) kernels_.clear();
  RecordedKernel& kept = kernels_[key];
  if (!kept.kernel) {
    journal_.report("compiling " + entry);
    const Stopwatch watch;
    const Program& program = programs_.get(source);
    timing.compile_ms += watch.elapsed_ms();
    kept = take_kernel(program, entry, entry, "kept for launches");
    journal_.add(EmbeddedFile{.role = EmbeddedFile::Role::source,
                              .name = source.main.name,
                              .contents = journal_.contents().add(std::as_bytes(std::span(source.main.text)))});
  }
  return kept;
}

// With a predicate, `reached` becomes the number of active elements that the grid covers.
std::unique_ptr<DeviceMemory> Launcher::record_bitmap(const Predicate& predicate, const LiveBuffer& over,
                                                      Tiling& tiling, Timing& timing, Int64& reached) {
  if (predicate.kind == Predicate::Kind::none) return nullptr;
  journal_.report("making the predicate's bitmap");
  const Stopwatch watch;
  DeviceBitmap made =
      make_bitmap(predicate, over, inputs_, programs_,
                  [&](Kernel& kernel, const LaunchShape& shape, const std::vector<KernelArgument>& arguments) {
                    timing.compile_ms += watch.elapsed_ms();
                    timing.bitmap_ms = run_kernel(kernel, shape, arguments, &timing);
                  });
  tiling.active = made.bits.count();
  reached = count_on_within(made.bits, tiling.covered);
  tiling.bitmap = journal_.contents().add(std::as_bytes(made.bits.words()));
  return std::move(made.memory);
}

double Launcher::run_kernel(Kernel& kernel, const LaunchShape& shape, const std::vector<KernelArgument>& arguments,
                            Timing* first) {
  journal_.report("running", true);
  const Stopwatch watch;
  const double milliseconds = kernel.launch(shape, arguments);
  if (first != nullptr) first->compile_ms += std::max(watch.elapsed_ms() - milliseconds, 0.0);
  journal_.report("checking");
  return milliseconds;
}

}  // namespace bufscope

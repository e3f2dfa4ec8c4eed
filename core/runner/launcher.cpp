#include "core/runner/launcher.hpp"

#include "core/analysis/warps.hpp"
#include "core/experiment/masks.hpp"
#include "core/runner/transfers.hpp"
#include "core/runner/trial.hpp"
#include "core/support/stopwatch.hpp"

namespace bufscope {
namespace {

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

/// The compiler's first complaint, without its place, which counts in text that the user never saw.
std::string first_error(const std::string& log) {
  for (const std::string& line : split(log, "\n")) {
    if (line.find("predicate") == std::string::npos || line.find("error") == std::string::npos) continue;
    const auto after_place = line.find(": ", line.find("predicate"));
    return after_place == std::string::npos ? line : line.substr(after_place + 2);
  }
  return log;
}

}  // namespace

void Launcher::launch(const LaunchStep& step, const PlannedLaunch& planned) {
  const auto passed = use_all(planned.buffers);
  const auto must_write = passed ? use_all(step.must_write) : std::nullopt;
  if (!must_write) return;
  const Builtin& builtin = *planned.builtin;
  const Usable& in = passed->front();
  const Usable& out = passed->back();
  const LaunchShape& shape = planned.coverage.shape;
  const bool in_place = passed->size() > 1 && in.allocation == out.allocation;

  Launch record{
      .kernel = builtin.name,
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
      .upload_ms = in.allocation->upload_ms + (in.allocation == out.allocation ? 0 : out.allocation->upload_ms)};
  Int64 reached = Region{{}, record.extent}.intersected({{}, record.covered}).extent.size();
  const std::unique_ptr<Memory> bitmap =
      in_field("predicate", [&] { return make_bitmap(step.predicate, in, record, reached); });
  Kernel& kernel = kernel_for(planned, specialise(in.layout, out.layout), record);
  const auto arguments =
      builtin_arguments(builtin, *in.memory, in.layout, *out.memory, out.layout, bitmap.get(), planned.value);

  Launch* first = &record;
  Trial trial(store_, ledger_.live_allocations(), *passed, *must_write,
              [&] { return run_kernel(kernel, shape, arguments, std::exchange(first, nullptr)); });
  trial.run_ordinary();
  record.download_ms = time_download(*out.memory, out.layout);
  trial.run_under_poisons();
  record.samples_ms = trial.run_for_timing(builtin.reads_output || in_place);
  record.moved_bytes = builtin.moved_bytes(in.layout, out.layout, reached);
  journal_.report("recording");
  journal_.add(record);
  trial.finish(journal_, step.allow);
}

std::optional<std::vector<Usable>> Launcher::use_all(const std::vector<std::string>& names) {
  std::map<std::string, std::optional<Usable>> used;
  std::vector<Usable> buffers;
  for (const std::string& name : names) {
    if (!used.contains(name)) used[name] = ledger_.use(name, "launches a kernel on");
    if (used[name]) buffers.push_back(*used[name]);
  }
  return buffers.size() == names.size() ? std::optional(buffers) : std::nullopt;
}

Specialisation Launcher::specialise(const Layout& in, const Layout& out) const {
  const Device& device = programs_.device();
  return {device.traits().language, device.info().has_f64, in.type, out.type.scalar,
          in.scalars_aligned() && out.scalars_aligned()};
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
    const BackendTraits traits = programs_.device().traits();
    const Journal::Object object = journal_.add_object(
        {.role = ObjectCreated::Role::kernel, .name = entry, .type = traits.kernel_type}, traits.driver_counts);
    kernel = program.kernel(entry, "the experiment", object.observer);
    journal_.add(EmbeddedFile{.role = EmbeddedFile::Role::source,
                              .name = source.main.name,
                              .contents = journal_.contents().add(std::as_bytes(std::span(source.main.text)))});
  }
  const Dim3& block = planned.coverage.shape.block;
  if (const Int64 limit = kernel->max_block_threads(); block[0] * block[1] > limit) {
    in_field("block", [&] {
      refuse("{} × {} is {} threads; the limit for this kernel is {}", block[0], block[1], block[0] * block[1], limit);
    });
  }
  return *kernel;
}

std::unique_ptr<Memory> Launcher::make_bitmap(const Predicate& predicate, const Usable& over, Launch& record,
                                              Int64& reached) {
  if (predicate.kind == Predicate::Kind::none) return nullptr;
  const bool on_device = predicate.kind == Predicate::Kind::expression;
  PredicateBitmap bitmap =
      on_device ? PredicateBitmap(over.layout.extent) : load_mask(predicate, inputs_, over.layout.extent);
  const ByteSpan bytes = std::as_writable_bytes(bitmap.words());
  std::unique_ptr<Memory> memory = programs_.device().allocate({0, std::ssize(bytes), 0}, {}, nullptr);
  if (on_device) {
    evaluate_predicate(predicate.text, over, *memory, std::ssize(bitmap.words()), record);
    memory->read(0, bytes);
  } else {
    memory->write(0, bytes);
  }
  record.active = bitmap.count();
  reached = count_on_within(bitmap, record.covered);
  record.bitmap = journal_.contents().add(bytes);
  return memory;
}

void Launcher::evaluate_predicate(const std::string& expression, const Usable& over, const Memory& bitmap, Int64 words,
                                  Launch& record) {
  journal_.report("compiling the predicate");
  const Stopwatch watch;
  std::unique_ptr<Kernel> kernel;
  try {
    kernel = programs_.get(bitmap_source(specialise(over.layout, over.layout), expression))
                 .kernel(bitmap_entry, {}, nullptr);
  } catch (const InputError& error) {
    refuse("\"{}\" does not compile: {}. It may use x, y, width, height and v", expression, first_error(error.what()));
  }
  record.compile_ms += watch.elapsed_ms();
  record.bitmap_ms = run_kernel(*kernel, cover_words(words, kernel->max_block_threads()),
                                bitmap_arguments(*over.memory, over.layout, bitmap), &record);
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

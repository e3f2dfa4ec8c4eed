#include "app/inject/gpu/running.hpp"

#include <cstring>

#include "app/inject/gpu/gpu.hpp"
#include "app/inject/gpu/launch_facts.hpp"

namespace bufscope::gpu {
namespace {

sim::Expectation expectation_of(Gpu& gpu, const KernelRun& run, const sim::Allocation& allocation) {
  const Memory* memory = gpu.memories.find(allocation.address).memory;
  if (memory == nullptr) return {runs_of(allocation.footprint)};
  sim::Expectation expected{memory->elements(), run.parts_of(*memory)};
  const auto given = std::ranges::find(run.given, memory, &Given::memory);
  if (given != run.given.end() && !given->padding.empty())
    expected.is_struct_padding = [padding = given->padding](Int64 offset) { return padding[offset % padding.size()]; };
  return expected;
}

sim::Outcome run_or_time_out(Call& call, const KernelRun& run, Deadline deadline) {
  Gpu& gpu = call.gpu;
  const auto expect = [&](const sim::Allocation& allocation) { return expectation_of(gpu, run, allocation); };
  try {
    if (std::chrono::steady_clock::now() > deadline) throw Cancelled();
    return sim::simulate(run.job, gpu.memories.space,
                         {.expect = expect, .deadline = deadline, .keeps_inputs = gpu.recorder.keeps_snapshots()});
  } catch (const Cancelled&) {
    const double limit_s = static_cast<double>(gpu.recorder.timeout_ms()) / 1000;
    gpu.recorder.add(Incident{.step = call.step(),
                              .kind = FaultKind::timeout,
                              .text = fmt::format("{} did not end within {} s", run.name, limit_s)});
    end_program(1);
  }
}

}  // namespace

std::vector<StridedRuns> KernelRun::parts_of(const Memory& memory) const {
  std::vector<StridedRuns> parts;
  for (const Given& one : given) {
    if (one.memory != &memory) continue;
    if (!one.part) return {};
    parts.push_back(*one.part);
  }
  return parts;
}

Deadline deadline_from_now(const Call& call) {
  return std::chrono::steady_clock::now() + std::chrono::milliseconds(call.gpu.recorder.timeout_ms());
}

RunResult run_kernel(Call& call, const KernelRun& run, const Stream& stream, Deadline deadline) {
  Gpu& gpu = call.gpu;
  gpu.hazards.lift_guards();
  Repeats::Earlier* earlier = gpu.repeats.find(run.job);
  if (earlier != nullptr && earlier->facts) {
    write_down_again(call, *earlier->facts, stream);
    return {earlier->facts->footsteps};
  }
  sim::Outcome outcome = run_or_time_out(call, run, deadline);
  WrittenFacts facts = write_down(call, run, outcome, stream);
  if (!run.job.kernel->is_opencl) gpu.textures.note_uses(call, outcome.textures);
  if (earlier == nullptr) {
    gpu.repeats.note(run.job, outcome, facts);
  } else {
    earlier->facts = facts;
  }
  const sim::Fault* crash = outcome.crash();
  return {std::move(facts.footsteps), std::move(outcome.nested),
          crash == nullptr ? std::nullopt : std::optional(crash->text)};
}

LaunchArgument plain_argument(layer::Log& log, ByteView value) {
  LaunchArgument row{.kind = LaunchArgument::Kind::bytes, .size_bytes = static_cast<Int32>(value.size())};
  if (value.size() <= sizeof row.value) {
    std::memcpy(&row.value, value.data(), value.size());
    return row;
  }
  row.kind = LaunchArgument::Kind::long_bytes;
  row.value = static_cast<Int64>(log.text({reinterpret_cast<const char*>(value.data()), value.size()}));
  return row;
}

}  // namespace bufscope::gpu

#include "core/lab/runner/simulated_launch.hpp"

#include <set>

#include "core/lab/runner/child_launches.hpp"
#include "core/simulator/ptx/declarations.hpp"
#include "core/trace/summary.hpp"

namespace bufscope {
namespace {

/// Nothing for memory that is no buffer of the experiment: a predicate's bitmap, or a library's variable.
std::optional<LiveBuffer> buffer_at(const SimulatedLaunch& launch, sim::Address address) {
  const auto find_in = [&](const std::vector<LiveBuffer>& buffers) -> std::optional<LiveBuffer> {
    for (const LiveBuffer& buffer : buffers) {
      if (buffer.memory->address() == address) return buffer.whole();
    }
    return std::nullopt;
  };
  const std::optional<LiveBuffer> passed = find_in(launch.buffers.passed);
  return passed ? passed : find_in(launch.ledger.live_allocations());
}

bool is_the_bitmap(const SimulatedLaunch& launch, sim::Address address) {
  return launch.bitmap != nullptr && launch.bitmap->address() == address;
}

/// Empty unless exactly one typed pointer leads into the allocation.
std::function<bool(Int64)> struct_padding_in(const LiveAllocation& allocation, const StepBuffers& buffers) {
  const auto is_in_it = [&](const auto& typed) { return typed.first.allocation == &allocation; };
  if (std::ranges::count_if(buffers.typed, is_in_it) != 1) return {};
  const auto& typed = *std::ranges::find_if(buffers.typed, is_in_it);
  return [layout = typed.first.layout, padding = typed.second](Int64 offset) {
    Int64 position = offset - layout.offset_bytes;
    if (layout.row_padding_bytes() > 0) position %= layout.pitch_bytes;
    return position >= 0 && padding[position % std::ssize(padding)];
  };
}

sim::Expectation expectation_for(const SimulatedLaunch& launch, const sim::Allocation& memory) {
  if (is_the_bitmap(launch, memory.address)) return {.elements = runs_of(memory.footprint), .counted_apart = true};
  const std::optional<LiveBuffer> buffer = buffer_at(launch, memory.address);
  if (!buffer) return {runs_of(memory.footprint)};

  const LiveAllocation& allocation = *buffer->allocation;
  sim::Expectation expected{runs_of(memory.footprint, allocation.layout)};
  for (const Layout& layout : layouts_in(allocation, launch.buffers.passed))
    expected.views.push_back(runs_of(memory.footprint, layout));
  if (std::ranges::count(expected.views, expected.elements) > 0) expected.views.clear();
  for (const Layout& layout : layouts_in(allocation, launch.buffers.must_write))
    expected.outputs.push_back(runs_of(memory.footprint, layout));
  expected.is_struct_padding = struct_padding_in(allocation, launch.buffers);
  return expected;
}

/// No stray access reaches another allocation, so one that was not passed was reached through a stored pointer. One
/// that was passed as a view may have been too.
bool was_given_whole(const SimulatedLaunch& launch, const LiveBuffer& buffer, const sim::Touched& touched) {
  const std::vector<Layout> views = layouts_in(*buffer.allocation, launch.buffers.passed);
  const Footprint& footprint = buffer.allocation->footprint;
  if (views.empty()) return true;
  if (std::ranges::count(views, buffer.layout) > 0) return false;
  ByteMask beside = touched.written & runs_of(footprint, buffer.layout);
  for (const Layout& view : views) beside -= runs_of(footprint, view);
  if (beside.empty()) return false;
  const std::vector<LiveBuffer> reachable =
      pointed_to(launch.buffers.passed, launch.ledger.live_allocations(), launch.store);
  return std::ranges::count(reachable, buffer.id, &LiveBuffer::id) > 0;
}

void record_effects(const SimulatedLaunch& launch, const LiveBuffer& buffer, const sim::Touched& touched) {
  if (!touched.written.empty()) {
    buffer.allocation->contents.clear();
    buffer.record_snapshot(touched.written, launch.store, launch.journal);
  }
  Effects effects = launch.buffers.effects_on(*buffer.allocation);
  if (was_given_whole(launch, buffer, touched)) effects.given.push_back(buffer.id);
  sim::store_masks(touched, launch.buffers.likely_runs(*buffer.allocation), launch.journal.contents(), effects);
  launch.journal.add(effects);
}

Incident incident_of(const SimulatedLaunch& launch, const sim::Job& job, const sim::Outcome& outcome,
                     const sim::Fault& fault) {
  Incident incident = sim::summarise(*job.kernel, fault);
  if (const std::optional<LiveBuffer> buffer =
          fault.allocation == 0 ? std::nullopt : buffer_at(launch, fault.allocation)) {
    incident.allocation = buffer->id;
    incident.offset = static_cast<Int64>(fault.first.address - fault.allocation);
    return incident;
  }
  incident.text = is_the_bitmap(launch, fault.allocation) ? "the predicate's bitmap" : fault.text;
  for (const sim::Touched& touched : outcome.touched) {
    if (touched.allocation->address != fault.allocation) continue;
    if (fault.kind == FaultKind::race) incident.far_bytes += touched.raced.count();
    if (fault.kind == FaultKind::harmless_race) incident.far_bytes += touched.raced_harmlessly.count();
    if (fault.kind == FaultKind::misaligned) incident.far_bytes += touched.misaligned.count();
  }
  return incident;
}

Trace trace_of(const SimulatedLaunch& launch, const sim::Job& job, const sim::Outcome& outcome) {
  ContentsWriter& contents = launch.journal.contents();
  Trace trace = sim::summarise(job, outcome);
  sim::store_job(job, contents, trace);
  trace.variables = launch.kernel.variable_addresses();
  for (const sim::Touched& touched : outcome.touched) {
    const std::optional<LiveBuffer> buffer = buffer_at(launch, touched.allocation->address);
    if (!buffer && !is_the_bitmap(launch, touched.allocation->address)) continue;
    TracedBuffer& traced = trace.buffers.emplace_back(sim::summarise(*job.kernel, touched));
    traced.allocation = buffer ? buffer->id : ObjectId{};
    sim::store_reach(touched, contents, traced);
  }
  return trace;
}

}  // namespace

void SimulatedLaunch::run(const LaunchShape& shape, const std::vector<KernelArgument>& arguments) const {
  if (bitmap != nullptr) bitmap->simulated()->defined.add(0, bitmap->simulated()->defined.size());
  const sim::Job job = kernel.job_for(shape, arguments);
  journal.report("running", true);
  const sim::Settings settings{
      .expect = [this](const sim::Allocation& memory) { return expectation_for(*this, memory); }};
  sim::Outcome outcome = kernel.run(job, settings);
  Trace trace = trace_of(*this, job, outcome);
  std::vector<Incident> incidents;
  for (const sim::Fault& fault : outcome.faults) incidents.push_back(incident_of(*this, job, outcome, fault));
  const auto note_child = [&](const sim::Job& child, const sim::Outcome& its) {
    for (const sim::Fault& fault : its.faults)
      incidents.emplace_back(incident_of(*this, child, its, fault)).child = {
          sim::declaration_of(child.kernel->entry).name, child.shape};
  };
  const bool has_crashed = outcome.crash() != nullptr || run_children(kernel, job, settings, outcome, note_child);

  journal.report("recording");
  trace.printed = outcome.printed;
  journal.add(trace);
  if (!outcome.nested.empty())
    journal.add(NotChecked{.what = "races between a kernel's child launches, and their counts"});
  std::set<ObjectId> recorded;
  for (const sim::Touched& touched : outcome.touched) {
    const std::optional<LiveBuffer> buffer = buffer_at(*this, touched.allocation->address);
    if (!buffer) continue;
    record_effects(*this, *buffer, touched);
    recorded.insert(buffer->id);
  }
  for (const LiveBuffer& output : buffers.must_write) {
    if (recorded.insert(output.allocation->id).second) journal.add(buffers.effects_on(*output.allocation));
  }
  for (const Incident& incident : incidents) journal.add(incident);
  if (has_crashed) throw RunEnded();
}

}  // namespace bufscope

#include "core/runner/simulated_launch.hpp"

#include <algorithm>

#include "core/analysis/trace_checks.hpp"
#include "core/runner/trial.hpp"
#include "core/simulator/summary.hpp"

namespace bufscope {
namespace {

sim::Buffer buffer_for(const Usable& usable, const LaunchEffects& effects, CopyStore& store) {
  const LiveAllocation& allocation = *usable.allocation;
  sim::Buffer buffer{.elements = ByteMask::elements_of(effects.footprint, effects.layout),
                     .given = elements_of_all(effects.footprint, effects.passed),
                     .undefined = elements_of_all(effects.footprint, effects.must_write)};
  buffer.undefined |= allocation.uninitialised;
  usable.memory->map_into(buffer);
  buffer.keep = [&store, usable] { usable.keep_copy(store); };
  buffer.reload = [&store, &allocation, bytes = buffer.bytes] { store.read(allocation.contents, 0, bytes); };
  return buffer;
}

sim::Buffer buffer_for(const Memory& bitmap) {
  sim::Buffer buffer{.counted_apart = true};
  bitmap.map_into(buffer);
  buffer.elements = ByteMask(std::ssize(buffer.bytes)).complement();
  return buffer;
}

Trace trace_of(const sim::Job& job, const std::vector<sim::Buffer>& buffers, const std::vector<Usable>& live,
               const sim::Outcome& outcome, ContentsWriter& contents) {
  Trace trace = sim::summarise(*job.kernel, outcome);
  trace.ptx = contents.add(std::as_bytes(std::span(job.kernel->source->text)));
  trace.ptx_name = job.kernel->source->name;
  trace.entry = job.kernel->entry;
  trace.shape = job.shape;
  trace.parameters = contents.add(job.parameters);
  trace.local_bytes = job.local_bytes;
  for (int i = 0; i < std::ssize(buffers); ++i) {
    if (outcome.reaches[i].empty()) continue;
    trace.buffers.push_back({i < std::ssize(live) ? live[i].allocation->id : ObjectId{}, buffers[i].address,
                             sim::traffic_of(*job.kernel, outcome, i),
                             contents.add(std::as_bytes(std::span(outcome.reaches[i])))});
  }
  return trace;
}

}  // namespace

void SimulatedLaunch::run(const Launch& record, const std::vector<FindingKind>& allowed, const CauseFinder& cause,
                          CopyStore& store, Journal& journal) const {
  std::vector<LaunchEffects> effects;
  std::vector<sim::Buffer> buffers;
  for (const Usable& usable : live)
    buffers.push_back(
        buffer_for(usable, effects.emplace_back(no_effects_on(*usable.allocation, passed, must_write)), store));
  if (bitmap != nullptr) buffers.push_back(buffer_for(*bitmap));

  journal.report("running", true);
  sim::Outcome outcome = sim::simulate(job, buffers);
  journal.report("recording");
  const bool crashed = outcome.crash() != nullptr;
  const Trace trace = trace_of(job, buffers, live, outcome, journal.contents());
  buffers.clear();
  journal.add(record);
  journal.add(trace);

  std::vector<MarkedFinding> found;
  const auto add = [&](MarkedFinding marked, int buffer) {
    if (buffer >= 0 && buffer < std::ssize(live)) marked.finding.allocation = live[buffer].allocation->id;
    found.push_back(std::move(marked));
  };
  for (int i = 0; i < std::ssize(live); ++i) {
    LiveAllocation& allocation = *live[i].allocation;
    effects[i].written = std::move(outcome.written[i]);
    if (!effects[i].written.empty()) {
      allocation.contents.clear();
      allocation.uninitialised -= effects[i].written;
      live[i].record_snapshot(store, journal);
    }
    if (auto unwritten = crashed ? std::nullopt : check_unwritten(effects[i], cause)) add(std::move(*unwritten), i);
    if (auto warning = check_coalescing(*job.kernel, outcome, i, allocation.name)) add({*warning}, i);
  }
  for (sim::Fault& fault : outcome.faults) {
    const int buffer = fault.buffer;
    const LaunchEffects* on = buffer >= 0 && buffer < std::ssize(live) ? &effects[buffer] : nullptr;
    if (on != nullptr && on->keeps_padding && fault.kind == FindingKind::padding_read) continue;
    add(finding_of(std::move(fault), job, on, cause), buffer);
    if (on != nullptr) soften_for_kept_padding(*on, found.back().finding);
  }
  if (auto warning = check_banks(trace)) add({*warning}, -1);

  std::ranges::stable_sort(found, {}, [](const MarkedFinding& marked) { return marked.finding.kind; });
  for (const MarkedFinding& marked : found) journal.add_finding(marked.finding, allowed, marked.bytes);
  if (crashed) throw RunEnded();
}

}  // namespace bufscope

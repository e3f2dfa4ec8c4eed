#include "core/findings/kernel_findings.hpp"

#include "core/trace/trace_text.hpp"

namespace bufscope {
namespace {

struct FaultWording {
  FindingKind kind;
  const char* what = "";
  const char* hint = "";
};

FaultWording wording_of(const Incident& incident, const DeviceInfo& device) {
  switch (incident.kind) {
    case FaultKind::read: return {FindingKind::out_of_bounds_read, "read out of bounds"};
    case FaultKind::write: return {FindingKind::out_of_bounds_write, "written out of bounds"};
    case FaultKind::undefined_read:
      return {FindingKind::uninitialized_read, "read before being written",
              "Shared memory starts undefined in each block."};
    case FaultKind::misaligned: return {FindingKind::misaligned_access, misaligned_wording, misaligned_hint};
    case FaultKind::race: return {FindingKind::race, race_wording, race_hint(incident.across_blocks)};
    case FaultKind::barrier_divergence:
      return {
          FindingKind::barrier_divergence, "",
          "Every thread must reach the same barrier. Guard the work, and do not return or branch around the barrier."};
    case FaultKind::timeout:
      return {FindingKind::timeout, "", "Later steps did not run. If it only needs longer, raise --timeout."};
    case FaultKind::crash: break;
  }
  if (incident.by) return {FindingKind::crash, "", "Later blocks and steps did not run."};
  if (device.is_simulator()) return {FindingKind::crash, "", "Later steps did not run."};
  return {FindingKind::crash, "", "Later steps did not run. A run on sim can name the thread and the line."};
}

Finding finding_of(const Recording& recording, const Incident& incident) {
  const FaultWording wording = wording_of(incident, recording.device);
  Finding finding{.step = incident.step,
                  .kind = wording.kind,
                  .message = incident.text,
                  .hint = wording.hint,
                  .bytes = incident.far_bytes};
  if (finding.bytes > 0) {
    finding.message = fmt::format("{} B {}{}, first at {}", finding.bytes,
                                  incident.far_bytes_cut_short ? "or more " : "", wording.what, incident.text);
  } else if (incident.kind == FaultKind::crash && incident.by) {
    finding.message.insert(0, "the kernel crashed, as ");
  }
  name_the_thread(recording, incident, finding.bytes > 0 ? ", by" : ":", finding);
  return finding;
}

/// If its loads or its stores take at least twice the sectors that their bytes need.
std::optional<Finding> check_coalescing(const Recording& recording, StepNumber step, const TracedBuffer& buffer) {
  Finding finding{.step = step,
                  .kind = FindingKind::uncoalesced,
                  .allocation = buffer.allocation,
                  .hint = "A warp's lanes should touch neighbouring bytes, from a multiple of 32 B on."};
  Int64 most_wasted = 0;
  for (const AccessKind kind : {AccessKind::load, AccessKind::store}) {
    const Counts& counts = buffer.global[kind];
    if (buffer.allocation == ObjectId{} || counts.requests == 0 || counts.cost / 2 < counts.ideal) continue;
    finding.message += fmt::format("{} {}s take {} sectors where {} would do",
                                   finding.message.empty() ? recording.name(buffer.allocation) + ":" : ", and",
                                   name_of(kind), counts.cost, counts.ideal);
    if (counts.cost - counts.ideal <= most_wasted) continue;
    most_wasted = counts.cost - counts.ideal;
    finding.at = kind == AccessKind::load ? buffer.worst_load : buffer.worst_store;
  }
  if (finding.message.empty()) return std::nullopt;
  finding.message += ", most of all at " + describe(finding.at);
  return finding;
}

std::optional<Finding> check_banks(const Trace& trace) {
  const Counts all = trace.shared.total();
  if (all.cost == all.ideal || trace.lines.empty()) return std::nullopt;
  const auto conflicts = [](const LineTraffic& line) { return line.shared.total().cost - line.shared.total().ideal; };
  const SourceLine& worst = std::ranges::max_element(trace.lines, {}, conflicts)->at;
  return Finding{
      .step = trace.step,
      .kind = FindingKind::bank_conflict,
      .message = fmt::format("shared memory takes {} wavefronts where {} would do, most of all at {}", all.cost,
                             all.ideal, describe(worst)),
      .hint =
          "Lanes touch different words of one bank. For a tile that is read by columns, pad each row by one element.",
      .at = worst};
}

}  // namespace

const char* race_hint(bool across_blocks) {
  return across_blocks ? "Nothing orders blocks. Give each its own bytes, or use atomics."
                       : "Put a barrier between the two accesses, use atomics, or give each thread its own bytes.";
}

void name_the_thread(const Recording& recording, const Incident& incident, std::string_view lead, Finding& finding) {
  if (!incident.by) return;
  const LaunchShape& shape = recording.trace_at(incident.step)->shape;
  finding.at = incident.at;
  finding.block = unflatten(incident.by->block, shape.grid);
  finding.thread = unflatten(incident.by->thread, shape.block);
  finding.message += fmt::format("{} {} at {}", lead, describe_thread(incident.by->block, incident.by->thread, shape),
                                 describe(incident.at));
  if (incident.across_blocks) finding.message += ", after an earlier block";
  if (incident.other_thread >= 0)
    finding.message +=
        ", after thread " + describe_position(unflatten(incident.other_thread, shape.block), shape.block);
}

std::vector<Finding> kernel_findings(const Recording& recording) {
  std::vector<Finding> findings;
  for (const Incident& incident : recording.incidents) {
    if (incident.allocation == ObjectId{}) findings.push_back(finding_of(recording, incident));
  }
  for (const Trace& trace : recording.traces) {
    for (const TracedBuffer& buffer : trace.buffers) {
      if (const auto warning = check_coalescing(recording, trace.step, buffer)) findings.push_back(*warning);
    }
    if (const auto warning = check_banks(trace)) findings.push_back(*warning);
  }
  return findings;
}

}  // namespace bufscope

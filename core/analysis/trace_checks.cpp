#include "core/analysis/trace_checks.hpp"

#include <algorithm>

#include "core/analysis/trace_text.hpp"
#include "core/simulator/summary.hpp"

namespace bufscope {
namespace {

struct Wording {
  const char* what;
  const char* hint = "";  ///< Null for one that is drawn from the shape of the writes.
};

Wording wording_of(const sim::Fault& fault, bool in_buffer) {
  switch (fault.kind) {
    case FindingKind::padding_write: return {"written into row padding", nullptr};
    case FindingKind::padding_read: return {"read from row padding"};
    case FindingKind::out_of_bounds_write:
      return {in_buffer ? "written outside the allocation" : "written out of bounds", nullptr};
    case FindingKind::out_of_bounds_read: return {in_buffer ? "read outside the allocation" : "read out of bounds"};
    case FindingKind::outside_view_write: return {"written outside what the kernel was given", nullptr};
    case FindingKind::uninitialized_read:
      return {"read before being written",
              in_buffer
                  ? "No fill and no earlier write set these bytes, or they are a must_write output's old contents."
                  : "Shared memory starts undefined in each block."};
    case FindingKind::misaligned_access:
      return {"accessed at addresses that are no multiple of the access's size",
              "On a GPU this ends the kernel. Check the pitch, the view's origin and the pointer's type."};
    case FindingKind::race:
      return {"written by one thread and touched by another, in no order",
              fault.first.across_blocks
                  ? "Nothing orders blocks. Give each its own bytes, or use atomics."
                  : "Put a barrier between the two accesses, use atomics, or give each thread its own bytes."};
    case FindingKind::barrier_divergence:
      return {
          "",
          "Every thread must reach the same barrier. Guard the work, and do not return or branch around the barrier."};
    default: return {"", "Later blocks and steps did not run."};
  }
}

}  // namespace

MarkedFinding finding_of(sim::Fault fault, const sim::Job& job, const LaunchEffects* effects,
                         const CauseFinder& cause) {
  const sim::Witness& witness = fault.first;
  const Wording wording = wording_of(fault, effects != nullptr);
  Finding finding{.kind = fault.kind,
                  .hint = wording.hint != nullptr ? wording.hint
                          : effects != nullptr    ? cause(*effects)
                                                  : "",
                  .bytes = fault.count(),
                  .at = job.kernel->lines[witness.line],
                  .block = unflatten(witness.block, job.shape.grid),
                  .thread = unflatten(witness.thread, job.shape.block)};
  const std::string what = fault.far_bytes_cut_short ? fmt::format("or more {}", wording.what) : wording.what;
  if (effects != nullptr) {
    finding.first = effects->layout.locate(
        static_cast<Int64>(witness.address - sim::base_of_region(sim::region_of(witness.address))));
    finding.message =
        describe_bytes(effects->name, finding.bytes, what,
                       fault.far_bytes.empty() ? std::optional(rows_touched(fault.bytes, *effects)) : std::nullopt,
                       *finding.first) +
        ", by";
  } else if (finding.bytes > 0) {
    finding.message = fmt::format("{} B {}, first at {}, by", finding.bytes, what,
                                  fault.text.empty() ? "the predicate's bitmap" : fault.text);
  } else {
    finding.message =
        fmt::format("{}{}:", fault.kind == FindingKind::crash ? "the kernel crashed, as " : "", fault.text);
  }
  finding.message +=
      fmt::format(" {} at {}", describe_thread(witness.block, witness.thread, job.shape), describe(finding.at));
  if (witness.across_blocks) finding.message += ", after an earlier block";
  if (witness.other_thread >= 0)
    finding.message +=
        ", after thread " + describe_position(unflatten(witness.other_thread, job.shape.block), job.shape.block);
  return {std::move(finding), std::move(fault.bytes)};
}

std::optional<Finding> check_coalescing(const sim::Executable& kernel, const sim::Outcome& outcome, int buffer,
                                        const std::string& name) {
  const Traffic traffic = sim::traffic_of(kernel, outcome, buffer);
  Finding finding{.kind = FindingKind::uncoalesced,
                  .hint = "A warp's lanes should touch neighbouring bytes, from a multiple of 32 B on."};
  Int64 most_excess = 0;
  for (const AccessKind kind : {AccessKind::load, AccessKind::store}) {
    const Counts& counts = traffic[kind];
    if (counts.requests == 0 || counts.cost < 2 * counts.ideal) continue;
    finding.message +=
        fmt::format("{} {}s take {} sectors where {} would do", finding.message.empty() ? name + ":" : ", and",
                    name_of(kind), counts.cost, counts.ideal);
    for (std::size_t i = 0; i < kernel.sites.size(); ++i) {
      const auto site = outcome.sites[i].by_buffer.find(buffer);
      if (kernel.sites[i].kind != kind || site == outcome.sites[i].by_buffer.end() ||
          site->second.cost - site->second.ideal <= most_excess)
        continue;
      most_excess = site->second.cost - site->second.ideal;
      finding.at = kernel.lines[kernel.sites[i].line];
    }
  }
  if (finding.message.empty()) return std::nullopt;
  finding.message += ", most of all at " + describe(finding.at);
  return finding;
}

std::optional<Finding> check_banks(const Trace& trace) {
  const Counts all = trace.shared.total();
  if (all.cost == all.ideal) return std::nullopt;
  const SourceLine& worst = std::ranges::max_element(trace.lines, {}, [](const LineTraffic& line) {
                              return line.shared.total().cost - line.shared.total().ideal;
                            })->at;
  return Finding{
      .kind = FindingKind::bank_conflict,
      .message = fmt::format("shared memory takes {} wavefronts where {} would do, most of all at {}", all.cost,
                             all.ideal, describe(worst)),
      .hint =
          "Lanes touch different words of one bank. For a tile that is read by columns, pad each row by one element.",
      .at = worst};
}

}  // namespace bufscope

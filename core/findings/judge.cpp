#include "core/findings/judge.hpp"

#include "core/findings/call_findings.hpp"
#include "core/findings/kernel_findings.hpp"
#include "core/findings/leaks.hpp"
#include "core/findings/memory_findings.hpp"
#include "core/findings/traffic_findings.hpp"
#include "core/findings/witnesses.hpp"

namespace bufscope {
namespace {

constexpr Int64 max_findings_of_calls = 500;

void append(std::vector<Finding>& findings, std::vector<Finding> more) {
  std::ranges::move(more, std::back_inserter(findings));
}

void put_errors_first(std::vector<Finding>& findings) {
  std::ranges::stable_sort(findings, {}, [](const Finding& finding) {
    return std::tuple(!finding.is_error(), finding.step, finding.kind, finding.allocation);
  });
}

void add_findings(Recording& recording, std::vector<Finding> findings) {
  for (Finding& finding : findings) {
    const std::span<const Allowance> allowed = all_at(recording.allowances, finding.step);
    if (finding.kind != FindingKind::crash && std::ranges::count(allowed, finding.kind, &Allowance::kind) > 0) {
      recording.allowed_findings.push_back(std::move(finding));
    } else {
      recording.findings.push_back(std::move(finding));
    }
  }
  put_errors_first(recording.findings);
}

void judge_again(Recording& recording, ObjectId allocation) {
  const auto is_outdated = [&](const Finding& finding) {
    return finding.allocation == allocation && depends_on_the_layout(finding.kind);
  };
  std::erase_if(recording.findings, is_outdated);
  std::erase_if(recording.allowed_findings, is_outdated);
  add_findings(recording, memory_findings(recording, allocation));
}

}  // namespace

SharedRecording judge(Recording recording) {
  recording.finish();
  if (!recording.findings_are_saved) {
    std::vector<Finding> findings = call_findings(recording);
    append(findings, find_leaks(recording));
    put_errors_first(findings);
    if (recording.program && std::ssize(findings) > max_findings_of_calls) {
      recording.unlisted_findings = std::ssize(findings) - max_findings_of_calls;
      findings.resize(max_findings_of_calls);
    }
    append(findings, kernel_findings(recording));
    append(findings, traffic_findings(recording));
    append(findings, memory_findings(recording));
    add_findings(recording, std::move(findings));
  }
  return std::make_shared<const Recording>(std::move(recording));
}

SharedRecording open_recording(const Path& path) { return judge(Recording::read(path)); }

SharedRecording with_layout(const Recording& recording, ObjectId allocation, const Layout& layout, LayoutBasis basis) {
  const auto copy = std::make_shared<Recording>(recording);
  copy->add(LayoutSet{allocation, allocation, layout, basis});
  if (copy->findings_are_saved) return copy;

  judge_again(*copy, allocation);
  const std::vector<Incident> witnesses = find_missing_witnesses(copy, allocation);
  if (witnesses.empty()) return copy;
  for (const Incident& witness : witnesses) copy->add(witness);
  copy->finish();
  judge_again(*copy, allocation);
  return copy;
}

ByteMask marked_bytes(const Recording& recording, const Finding& finding) {
  const Footprint& footprint = recording.object(finding.allocation).footprint;
  if (!finding.marked.empty()) return recording.mask(finding.marked, footprint);
  ByteMask bytes(footprint.total_bytes());
  for (const Effects& effects : all_at(recording.effects, finding.step)) {
    if (effects.allocation == finding.allocation) bytes |= bytes_at_fault(recording, effects, finding);
  }
  return bytes;
}

}  // namespace bufscope

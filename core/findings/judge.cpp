#include "core/findings/judge.hpp"

#include "core/findings/call_findings.hpp"
#include "core/findings/cuda_findings.hpp"
#include "core/findings/grouping.hpp"
#include "core/findings/kernel_findings.hpp"
#include "core/findings/leaks.hpp"
#include "core/findings/memory_findings.hpp"
#include "core/findings/questions.hpp"
#include "core/findings/traffic_findings.hpp"
#include "core/findings/witnesses.hpp"

namespace bufscope {
namespace {

constexpr Int64 max_findings_of_calls = 500;

void append(std::vector<Finding>& findings, std::vector<Finding> more) {
  std::ranges::move(more, std::back_inserter(findings));
}

bool is_allowed(const Recording& recording, const Finding& finding) {
  const Launch* launch = recording.launch_at(finding.step);
  const auto covers = [&](const Allowance& allowance) {
    const std::string_view kernel = launch == nullptr ? "" : recording.kernel_of(*launch);
    return allowance.kind == finding.kind &&
           (allowance.kernel.empty() || allowance.kernel == kernel || kernel.starts_with(allowance.kernel + '<'));
  };
  return finding.kind != FindingKind::crash &&
         (std::ranges::any_of(all_at(recording.allowances, 0), covers) ||
          std::ranges::any_of(all_at(recording.allowances, finding.step), covers));
}

void add_findings(Recording& recording, std::vector<Finding> findings) {
  ask_about_guesses(recording, findings);
  for (Finding& finding : findings) {
    if (is_allowed(recording, finding)) {
      recording.allowed_findings.push_back(std::move(finding));
    } else {
      recording.findings.push_back(std::move(finding));
    }
  }
  put_in_order(recording, recording.findings);
}

void judge_all(Recording& recording) {
  recording.findings.clear();
  recording.allowed_findings.clear();
  std::vector<Finding> findings = call_findings(recording);
  append(findings, cuda_findings(recording));
  append(findings, kernel_findings(recording));
  append(findings, traffic_findings(recording));
  append(findings, memory_findings(recording));
  if (recording.is_check()) merge_repeats(recording, findings);
  append(findings, find_leaks(recording));
  add_findings(recording, std::move(findings));
  if (recording.program && std::ssize(recording.findings) > max_findings_of_calls) {
    recording.unlisted_findings = std::ssize(recording.findings) - max_findings_of_calls;
    recording.findings.resize(max_findings_of_calls);
  }
}

void judge_again(Recording& recording, ObjectId allocation) {
  if (recording.is_check()) return judge_all(recording);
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
  if (!recording.findings_are_saved) judge_all(recording);
  return std::make_shared<const Recording>(std::move(recording));
}

SharedRecording open_recording(const Path& path) { return judge(Recording::read(path)); }

SharedRecording with_layout(const Recording& recording, ObjectId allocation, const Layout& layout, LayoutBasis basis) {
  const auto copy = std::make_shared<Recording>(recording);
  copy->add(LayoutSet{allocation, allocation, layout, basis});
  if (copy->findings_are_saved) {
    copy->add(NotChecked{0, "the corrected layout, since a recording of format 1 has no facts to judge again"});
    return copy;
  }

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

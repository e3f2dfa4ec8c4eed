#include "core/report/verdict.hpp"

#include <fmt/format.h>

#include "core/findings/call_text.hpp"
#include "core/findings/headlines.hpp"
#include "core/support/text.hpp"

namespace bufscope {
namespace {

double excess_of(const Counts& counts) {
  return static_cast<double>(counts.cost) / static_cast<double>(std::max<Int64>(counts.ideal, 1));
}

/// It names the launch that is furthest from the ideal, and its most wasteful line.
void check_limit(const Recording& recording, const PassRules& rules, bool of_shared,
                 std::vector<Objection>& objections) {
  const std::optional<double> limit = of_shared ? rules.max_wavefronts : rules.max_sectors;
  const char* unit = of_shared ? "wavefronts" : "sectors";
  if (limit && !recording.device.is_simulator()) refuse("only the simulator counts {}. Add --device sim", unit);
  if (!limit || recording.traces.empty()) return;
  const auto counts_in = [&](const auto& part) { return (of_shared ? part.shared : part.global).total(); };
  const auto excess_in = [&](const Trace& one) { return rules.apply_to(one.step) ? excess_of(counts_in(one)) : 0; };
  const Trace& worst = *std::ranges::max_element(recording.traces, {}, excess_in);
  const Counts counts = counts_in(worst);
  if (excess_in(worst) <= *limit) return;
  const auto line = std::ranges::max_element(
      worst.lines, {}, [&](const LineTraffic& one) { return counts_in(one).cost - counts_in(one).ideal; });
  objections.push_back({fmt::format("max-{}", unit),
                        fmt::format("{} takes {} {}, which is {:.2f} times the ideal of {}. The limit is {} times.",
                                    recording.kernel_of(*recording.launch_at(worst.step)), counts.cost, unit,
                                    excess_of(counts), counts.ideal, *limit),
                        true, line == worst.lines.end() ? SourceLine() : line->at});
}

}  // namespace

std::vector<Objection> objections_to(const Recording& recording, const PassRules& rules) {
  std::vector<Objection> objections;
  for (const Finding& finding : recording.findings)
    objections.push_back(
        {std::string(name_of(finding.kind)), std::string(trimmed(headline_of(recording, finding) + ' ' + finding.hint)),
         finding.is_error() ||
             (rules.apply_to(finding.step) && std::ranges::count(rules.failing_warnings, finding.kind) > 0),
         finding.at.line > 0 ? finding.at : host_line_of(recording, finding.step), &finding});
  check_limit(recording, rules, false, objections);
  check_limit(recording, rules, true, objections);
  if (recording.is_check() && recording.program->status != 0)
    objections.push_back({"program-failed", "The program failed. " + describe_ending(*recording.program)});
  std::stable_partition(objections.begin(), objections.end(), [](const Objection& one) { return one.fails; });
  return objections;
}

Counts total_of(const Recording& recording, Traffic Trace::*memory, const PassRules& rules) {
  Counts sum;
  for (const Trace& trace : recording.traces) {
    if (rules.apply_to(trace.step)) sum += (trace.*memory).total();
  }
  return sum;
}

}  // namespace bufscope

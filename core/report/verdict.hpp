// Whether a run passes, by rules that a teacher or a CI job sets.
#pragma once

#include "core/recording/recording.hpp"

namespace bufscope {

struct PassRules {
  std::vector<FindingKind> failing_warnings;
  std::optional<double> max_sectors;  ///< This and the next are multiples of the ideal, for each launch.
  std::optional<double> max_wavefronts;
  std::vector<StepNumber>
      steps;  ///< The launches that these rules are for, so that a reference is exempt. Empty for all.

  [[nodiscard]] bool apply_to(StepNumber step) const { return steps.empty() || std::ranges::count(steps, step) > 0; }
};

/// A finding, a limit that was passed, or the program's own failure.
struct Objection {
  std::string rule;  ///< A finding's kind, "max-sectors", "max-wavefronts" or "program-failed".
  std::string message;
  bool fails = true;  ///< Otherwise it is only a warning.
  SourceLine at;
  const Finding* finding = nullptr;
};

/// Those that fail come first. Throws InputError for a limit on a device that does not count.
[[nodiscard]] std::vector<Objection> objections_to(const Recording& recording, const PassRules& rules);

[[nodiscard]] inline bool passes(const std::vector<Objection>& objections) {
  return objections.empty() || !objections.front().fails;
}

/// Over the launches whose counts were kept, and that the rules apply to.
[[nodiscard]] Counts total_of(const Recording& recording, Traffic Trace::*memory, const PassRules& rules = {});

}  // namespace bufscope

// Whether a run passes, by rules that a teacher or a CI job sets.
#pragma once

#include "core/recording/recording.hpp"

namespace bufscope {

struct PassRules {
  std::vector<FindingKind> failing_warnings;
  std::optional<double> max_sectors;  ///< This and the next are multiples of the ideal, for each launch.
  std::optional<double> max_wavefronts;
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

/// Over all launches whose counts were kept.
[[nodiscard]] Counts total_of(const Recording& recording, Traffic Trace::*memory);

}  // namespace bufscope

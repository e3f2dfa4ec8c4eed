// Running an experiment once for each value of --vary.
#pragma once

#include "core/lab/worker/client.hpp"
#include "core/sweep/variation.hpp"

namespace bufscope {

/// What one value of a variation gave.
struct VariedRun {
  struct Found {
    FindingKind kind;
    std::string buffer;
    Int64 bytes = 0;
    std::string message;
    std::string hint;
    bool is_error = true;
  };
  Int64 value = 0;
  std::vector<Found> findings;
  std::string refusal;  ///< Why it could not run, such as a pitch that is less than this width needs.
  Int64 allowed = 0;
  std::vector<std::string> not_checked;
};

/// Runs `request` at each value, without timing. Throws InputError if no value can run.
[[nodiscard]] std::vector<VariedRun> run_varied(WorkerClient& worker, RunRequest request, const Variation& variation,
                                                const std::function<void(const VariedRun&)>& done);

/// The values grouped by what was found at them.
[[nodiscard]] std::string varied_text(const Variation& variation, const std::vector<VariedRun>& runs);
[[nodiscard]] std::string varied_json(const Variation& variation, const std::vector<VariedRun>& runs);

}  // namespace bufscope

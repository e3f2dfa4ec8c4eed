#pragma once

#include "core/analysis/memory_checks.hpp"
#include "core/runner/ledger.hpp"

namespace bufscope {

/// Thrown after a kernel's crash has been recorded. No later step runs.
struct RunEnded {};

/// What stands for a Trial on the simulator: one run, which sees every access.
struct SimulatedLaunch {
  const sim::Job& job;
  std::vector<Usable> live;
  std::vector<Usable> passed;
  std::vector<Usable> must_write;
  const Memory* bitmap = nullptr;

  /// Records the launch, its trace, snapshots, and findings other than `allowed`.
  void run(const Launch& record, const std::vector<FindingKind>& allowed, const CauseFinder& cause, CopyStore& store,
           Journal& journal) const;
};

}  // namespace bufscope

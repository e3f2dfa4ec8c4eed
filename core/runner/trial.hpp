#pragma once

#include "core/analysis/memory_checks.hpp"
#include "core/runner/ledger.hpp"

namespace bufscope {

/// The runs that make up one launch: the ordinary one, whose result is kept, then those under each poison and those
/// for timing, which all start from the same inputs. It knows nothing of what the kernel is.
class Trial {
 public:
  /// `run` launches the kernel and returns its time.
  Trial(CopyStore& store, const std::vector<Usable>& live, const std::vector<Usable>& passed,
        const std::vector<Usable>& must_write, std::function<double()> run);

  void run_ordinary();
  /// A write can equal one poison by chance, but not both; and an output that follows the poison has read it.
  void run_under_poisons();
  /// `restore` is for a kernel that reads what it writes.
  [[nodiscard]] std::vector<double> run_for_timing(bool restore);

  /// Leaves the ordinary run's result on the device, and records snapshots and findings other than `allowed`.
  void finish(Journal& journal, const std::vector<FindingKind>& allowed);

 private:
  struct Subject {
    LiveAllocation* allocation;
    const Memory* memory;
    LaunchEffects effects;
    HostCopy after;
    HostCopy on_device;
  };

  void upload(Subject& subject, const HostCopy& wanted);
  /// Downloads, and counts what differs from the copy last uploaded as written.
  HostCopy collect(Subject& subject);
  [[nodiscard]] std::vector<HostCopy> run_under(Poison::Side side);

  CopyStore& store_;
  std::function<double()> run_;
  std::vector<Subject> subjects_;  ///< Those that were passed come first.
  std::size_t passed_count_ = 0;
};

}  // namespace bufscope

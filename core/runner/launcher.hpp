#pragma once

#include "core/device/program_cache.hpp"
#include "core/kernels/sources.hpp"
#include "core/runner/ledger.hpp"

namespace bufscope {

/// Carries out the launch steps of one run: compiles, makes the bitmap, holds the trial and records the launch.
class Launcher {
 public:
  Launcher(ProgramCache& programs, Ledger& ledger, CopyStore& store, Journal& journal, const Inputs& inputs,
           const RunOptions& options)
      : programs_(programs), ledger_(ledger), store_(store), journal_(journal), inputs_(inputs), options_(options) {}

  void launch(const LaunchStep& step, const PlannedLaunch& planned);
  void launch(const LaunchStep& step, const PlannedOwnLaunch& planned);
  /// Releases the kernels that the experiment still holds.
  void finish() { kernels_.clear(); }

 private:
  [[nodiscard]] Kernel& kernel_for(const PlannedLaunch& planned, const Specialisation& wanted, Launch& record);
  /// Records the kernel as an object of the run.
  [[nodiscard]] std::unique_ptr<Kernel> take_kernel(const Program& program, const std::string& entry,
                                                    const std::string& name, std::string holder);
  void warn_of_large_offsets(const Usable& buffer, const LaunchStep& step);
  /// Runs the kernel for its result, its findings and its times, and records all three.
  void hold_trial(Kernel& kernel, const LaunchShape& shape, const std::vector<KernelArgument>& arguments,
                  const std::vector<Usable>& passed, const std::vector<Usable>& must_write, const Memory* bitmap,
                  bool reads_output, const LaunchStep& step, Launch& record);
  /// Null without a predicate. With one, `reached` becomes the number of active elements that the grid covers.
  [[nodiscard]] std::unique_ptr<Memory> record_bitmap(const Predicate& predicate, const Usable& over, Launch& record,
                                                      Int64& reached);
  /// Returns the device's time. What the first launch takes beyond that is compiling that the driver had put off.
  double run_kernel(Kernel& kernel, const LaunchShape& shape, const std::vector<KernelArgument>& arguments,
                    Launch* first);

  ProgramCache& programs_;
  Ledger& ledger_;
  CopyStore& store_;
  Journal& journal_;
  const Inputs& inputs_;
  RunOptions options_;
  std::map<std::pair<std::string, std::string>, std::unique_ptr<Kernel>> kernels_;  ///< By entry and source.
};

}  // namespace bufscope

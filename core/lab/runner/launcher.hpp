// Carries out the launch steps of one run: compiles, sets variables, makes the bitmap, runs and records.
#pragma once

#include "core/device/kernels/sources.hpp"
#include "core/lab/runner/kernel_files.hpp"

namespace bufscope {

class Launcher {
 public:
  Launcher(KernelFiles& files, ProgramCache& programs, Ledger& ledger, CopyStore& store, Journal& journal,
           const Plan& plan, const Inputs& inputs, const RunOptions& options)
      : files_(files),
        programs_(programs),
        ledger_(ledger),
        store_(store),
        journal_(journal),
        plan_(plan),
        inputs_(inputs),
        options_(options) {}

  void launch(const LaunchStep& step, const PlannedLaunch& planned);
  void launch(const LaunchStep& step, const PlannedOwnLaunch& planned);
  /// Releases the kernels that the experiment still holds.
  void finish() { kernels_.clear(); }

 private:
  struct RecordedKernel {
    ObjectId id{};
    std::unique_ptr<Kernel> kernel;
  };

  /// A launch that is ready to run.
  struct Prepared {
    Kernel& kernel;
    LaunchShape shape;
    std::vector<KernelArgument> arguments;
    StepBuffers buffers;
    const DeviceMemory* bitmap = nullptr;
    bool reads_output = true;
    Timing timing;
  };

  [[nodiscard]] const RecordedKernel& kernel_for(const PlannedLaunch& planned, const Specialisation& wanted,
                                                 Timing& timing);
  /// Records the kernel as an object of the run.
  [[nodiscard]] RecordedKernel take_kernel(const Program& program, const std::string& entry, const std::string& name,
                                           std::string holder);
  /// The file's variables by symbol, which become objects of the run at its first launch.
  [[nodiscard]] const BuffersByName& variables_of(const LaunchStep& step, const KernelFiles::Loaded& file);
  void set_variables(const PlannedOwnLaunch& planned, const KernelFiles::Loaded& file, const BuffersByName& variables,
                     const BuffersByName& buffers);
  /// Null without a predicate.
  [[nodiscard]] std::unique_ptr<DeviceMemory> record_bitmap(const Predicate& predicate, const LiveBuffer& over,
                                                            Tiling& tiling, Timing& timing, Int64& reached);
  void record_launch(const std::string& name, const RecordedKernel& kernel, const LaunchShape& shape,
                     const std::vector<LaunchArgument>& arguments);
  /// Runs the kernel for its result, its effects and its times, and records all three.
  void run(Prepared launch);
  /// Returns the device's time. What the first launch takes beyond that is compiling that the driver had put off.
  double run_kernel(Kernel& kernel, const LaunchShape& shape, const std::vector<KernelArgument>& arguments,
                    Timing* first);

  KernelFiles& files_;
  ProgramCache& programs_;
  Ledger& ledger_;
  CopyStore& store_;
  Journal& journal_;
  const Plan& plan_;
  const Inputs& inputs_;
  RunOptions options_;
  std::map<std::pair<std::string, std::string>, RecordedKernel> kernels_;  ///< By entry and source.
  std::map<const Program*, BuffersByName> variables_;
};

}  // namespace bufscope

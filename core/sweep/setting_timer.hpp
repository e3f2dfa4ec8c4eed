// Timing a sweep's settings on a device.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <tuple>
#include <vector>

#include "core/lab/experiment/plan.hpp"
#include "core/lab/runner/builtin_launch.hpp"
#include "core/lab/runner/kernel_files.hpp"

namespace bufscope {

/// Variations of one experiment that have been checked, and how to time them.
struct TimerSetup {
  std::vector<Experiment> settings;
  std::vector<StepNumber> timed;  ///< Ascending.
  std::set<std::string> outputs;  ///< The allocations that any step changes.
  bool cold = false;
  Int64 copied_bytes = 1;
};

/// Times the launches of one setting after another, in any order, with no checks and no recording.
/// All settings take turns in the same allocations, so that none gets luckier pages than another.
class SettingTimer {
 public:
  SettingTimer(TimerSetup setup, Inputs inputs, ProgramCache& programs);

  /// Milliseconds for the timed launches together: the median of a few passes, after one to warm up.
  [[nodiscard]] double visit(std::size_t setting);
  /// The same for the driver's plain copy.
  [[nodiscard]] double visit_copy();

 private:
  struct Slot {
    std::unique_ptr<DeviceMemory> memory;
    LiveAllocation allocation;
    File fill;  ///< The elements as they are filled, for `fill_extent`.
    Extent<2> fill_extent;
  };
  using TimedAction = std::function<double()>;

  [[nodiscard]] LiveBuffer buffer_for(const Plan& plan, const std::string& name);
  void fill(const AllocateStep& step, const Layout& layout);
  /// The allocations whose filled contents a pass reads and also changes.
  [[nodiscard]] std::set<std::string> used_up(const Experiment& experiment, const Plan& plan) const;
  [[nodiscard]] TimedAction prepare(const LaunchStep& step, StepNumber number, const Plan& plan);
  [[nodiscard]] TimedAction prepare_own(const LaunchStep& step, const PlannedOwnLaunch& planned, const Plan& plan,
                                        KernelFiles& files);
  [[nodiscard]] TimedAction prepare_builtin(const Builtin& builtin, const Variant& variant, const LaunchShape& shape,
                                            const LiveBuffer& in, const LiveBuffer& out, const DeviceMemory* bitmap,
                                            const Bytes& value);
  void prepare_flush();
  [[nodiscard]] std::unique_ptr<DeviceMemory> zeros(const Footprint& footprint) const;
  [[nodiscard]] static double median_of_passes(const TimedAction& pass);

  TimerSetup setup_;
  Inputs inputs_;
  ProgramCache& programs_;
  std::vector<Plan> plans_;
  std::map<std::string, Slot> slots_;
  /// By step, predicate, and the width and first column of what it runs over.
  std::map<std::tuple<StepNumber, std::string, Int64, Int64>, std::unique_ptr<DeviceMemory>> bitmaps_;
  std::array<std::unique_ptr<DeviceMemory>, 2> copy_;
  std::unique_ptr<DeviceMemory> flushed_;
  TimedAction flush_ = [] { return 0.0; };
};

}  // namespace bufscope

// Finds what a launch did on a real device, by running it under different poisons.
#pragma once

#include "core/lab/runner/ledger.hpp"

namespace bufscope {

/// What the runs of a Trial have shown of one allocation. The masks cover its footprint.
struct LaunchEffects {
  std::string name;
  Footprint footprint;
  Layout layout;
  std::vector<Layout> passed;  ///< The allocation itself, or its views, as the kernel got them.
  std::vector<Layout> must_write;
  ByteMask written;
  ByteMask changed_with_poison;  ///< Bytes that ended up different under the two poisons.
};

/// Compares an allocation that launches have left unwatched with what it should hold, and records any difference.
void check_unwatched(const LiveBuffer& buffer, CopyStore& store, Journal& journal);

/// The runs that make up one launch: the ordinary one, whose result is kept, then those under each poison and those
/// for timing, which all start from the same inputs. It knows nothing of what the kernel is.
class Trial {
 public:
  /// `run` launches the kernel and returns its time.
  Trial(CopyStore& store, const std::vector<LiveBuffer>& live, const StepBuffers& buffers, std::function<double()> run);

  void run_ordinary();
  /// A write can equal one poison by chance, but not both; and an output that follows the poison has read it.
  void run_under_poisons();
  /// In place of that. After one run, a byte that kept its value may have been written all the same. So only a stretch
  /// of untouched poison that is too long for chance counts as unwritten.
  void settle_for_one_run();
  /// For a kernel that may add to what it finds.
  void find_added_writes();
  /// `restore` is for a kernel that reads what it writes.
  [[nodiscard]] std::vector<double> run_for_timing(bool restore, int max_samples);

  /// Leaves the ordinary run's result on the device, and records its snapshots and effects.
  void finish(Journal& journal);

 private:
  struct Subject {
    LiveAllocation* allocation;
    const DeviceMemory* memory;
    LaunchEffects effects;
    HostCopy after;
    HostCopy on_device;
  };

  void upload(Subject& subject, const HostCopy& wanted);
  /// Downloads, and counts what differs from the copy last uploaded as written.
  HostCopy collect(Subject& subject);
  /// Poisons what `where` gives for each passed allocation, and returns the results. Unless told to `repeat`, it does
  /// not run when that changes nothing.
  std::vector<HostCopy> run_under(Poison::Side side, ByteMask (*where)(const Subject&), bool repeat = false);
  [[nodiscard]] static ByteMask never_to_be_read(const Subject& subject);
  [[nodiscard]] static ByteMask beside_views(const Subject& subject);
  [[nodiscard]] static ByteMask around_floats(const Subject& subject);
  void drop_unrepeatable(const std::vector<HostCopy>& high, const std::vector<HostCopy>& low);
  void find_writes_beside_views();
  /// Runs that tell only what is written in the bytes that they poison.
  void find_writes_in(ByteMask (*where)(const Subject&), std::initializer_list<Poison::Side> sides);

  CopyStore& store_;
  const StepBuffers& buffers_;
  std::function<double()> run_;
  std::vector<Subject> subjects_;  ///< Those that were passed come first.
  std::size_t passed_count_ = 0;
  std::vector<std::string> not_checked_;
};

}  // namespace bufscope

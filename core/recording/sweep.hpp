// A sweep's measurements, as a recording keeps them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/geometry/layout.hpp"
#include "core/recording/device_info.hpp"
#include "core/recording/trace.hpp"
#include "core/support/error.hpp"

namespace bufscope {

// What a recording keeps of a sweep: one experiment at many settings. It holds measurements; verdicts are derived.

inline constexpr Int64 max_sweep_points = 2048;

struct SweepAxis {
  std::string name;  ///< As the user wrote it: "pitch", "src.pitch", "block".
  std::vector<std::string> values;

  /// The name without a buffer's.
  [[nodiscard]] std::string key() const { return name.substr(name.rfind('.') + 1); }
};

/// A buffer or view that a timed launch was given.
struct SweptBuffer {
  std::string name;
  Layout layout;
};

struct SweepPoint {
  std::string refusal;  ///< Why it could not run. The rest is then empty.
  std::string fault;    ///< Why it cannot win: a finding, or an output that differs.
  Int64 device = 0;     ///< Among the sweep's devices.
  std::string kernels;  ///< The timed launches: "transpose (simple)".
  std::vector<SweptBuffer> buffers;
  Int64 pitch_bytes = 0;   ///< Of the first buffer whose pitch is swept, or else of the first.
  Int64 memory_bytes = 0;  ///< This and the padding are of all allocations.
  Int64 padding_bytes = 0;
  Int64 elements = 0;  ///< This and `moved_bytes` are summed over the timed launches.
  Int64 moved_bytes = 0;
  double first_ms = 0;            ///< From the checking run, to show until there are rounds.
  std::vector<double> rounds_ms;  ///< One time from each round, so that equal indices were measured close together.
  std::optional<Counts> counts;   ///< The simulator's, in global memory.

  [[nodiscard]] bool has_run() const { return !kernels.empty(); }
};

/// The driver's plain copy on one device, measured in the same rounds.
struct SweptDevice {
  DeviceInfo info;
  Int64 copied_bytes = 0;
  std::vector<double> copy_ms;
};

struct Sweep {
  enum class State { running, settled, out_of_time, cancelled };

  SweepAxis over;
  SweepAxis series;  ///< Without a second axis it has no name and one empty value.
  bool cold = false;
  double least_difference = 0.05;  ///< The share of a time below which a difference does not matter.
  State state = State::running;
  std::vector<SweptDevice> devices;
  std::vector<SweepPoint> points;  ///< All values of `over` for the first series, then for the next.
  std::vector<std::string> warnings;
  std::vector<std::string> buffers;  ///< Those that `pitch` applied to; empty for all.
  std::vector<StepNumber> launches;  ///< The steps that were timed.

  [[nodiscard]] bool has_series() const { return !series.name.empty(); }
  [[nodiscard]] std::size_t over_index(std::size_t point) const { return point % over.values.size(); }
  [[nodiscard]] std::size_t series_index(std::size_t point) const { return point / over.values.size(); }
  /// On the simulator there are no times, and sectors are compared.
  [[nodiscard]] bool by_counts() const { return !devices.empty() && devices.front().info.is_simulator(); }
};

}  // namespace bufscope

// An experiment's steps checked together and worked out to numbers, without running anything.
#pragma once

#include "core/device/kernels/coverage.hpp"
#include "core/geometry/copy_rules.hpp"
#include "core/lab/experiment/own_launch.hpp"

namespace bufscope {

struct PlannedBuffer {
  std::string name;
  std::string allocation;  ///< Its own name, unless it is a view.
  StepNumber step = 0;
  Layout layout;
  Footprint footprint;         ///< Of the allocation.
  bool keeps_padding = false;  ///< The fill's file gives every byte of the allocation.
};

struct PlannedLaunch {
  const Builtin* builtin = nullptr;
  const Variant* variant = nullptr;
  std::vector<std::string> buffers;  ///< The input first and the output last; they may be one.
  Bytes value;
  Coverage coverage;
};

struct PlannedCopy {
  CopySide from;
  CopySide to;
  CopyRules rules = CopyRules::both;

  [[nodiscard]] bool is_allowed() const;
};

struct Plan {
  std::map<std::string, PlannedBuffer> buffers;
  std::map<StepNumber, PlannedLaunch> launches;
  std::map<StepNumber, PlannedOwnLaunch> own_launches;
  std::map<StepNumber, PlannedCopy> copies;
  std::map<StepNumber, std::string> outputs;  ///< The buffer or view that each launch is most likely to write.
  std::optional<InputError> error;            ///< The first fault. The plan then covers the steps before it.

  /// Throws the error, if there is one.
  void check() const;
};

/// A stand-in with no limits but bufscope's own, for checking an experiment before a device is known.
[[nodiscard]] DeviceInfo any_device();

using NativePitch = std::function<Int64(Int64 row_bytes, Int64 rows)>;

/// Reads only the headers of input files. Without `native_pitch`, that pitch is estimated from the device's figures.
[[nodiscard]] Plan make_plan(const Experiment& experiment, const Inputs& inputs, const DeviceInfo& device,
                             const NativePitch& native_pitch = {});

}  // namespace bufscope

// A launch of a built-in kernel on random data, and the check of its result against the host's reference. Whole
// footprints are compared, so a write to an element that is off, to a view's parent, to padding or to a guard shows
// too.
#pragma once

#include "core/device/kernels/catalogue.hpp"
#include "core/recording/recording.hpp"

namespace bufscope {

struct KernelSetting {
  ElementType type;
  Extent<2> extent{37, 45};
  std::string pitch = "native";
  bool in_views = false;
  bool predicated = true;
  std::optional<Scalar> sum_scalar;
  std::string extra_fields;  ///< More of the launch's JSON, after a comma.
};

struct KernelCase {
  const Builtin& builtin;
  const Variant& variant;
  KernelSetting setting;

  /// "copy (wide) on 45 × 37 f32, pitch native"
  [[nodiscard]] std::string title() const;
  /// The text of an experiment, whose output is the view dst.
  [[nodiscard]] std::string experiment() const;
  /// What is wrong with a run of that experiment; empty if nothing is.
  [[nodiscard]] std::string fault_in(const Recording& recording) const;
  /// Whether devices may round its result differently, as OpenCL lets a division do.
  [[nodiscard]] bool divides() const { return builtin.name == "blur" && !is_integer(setting.type.scalar); }
};

}  // namespace bufscope

// Preparing the predicate of a built-in kernel's launch.
#pragma once

#include <bufscope/predicate_bitmap.hpp>
#include <functional>
#include <memory>

#include "core/device/kernels/sources.hpp"
#include "core/device/program_cache.hpp"
#include "core/lab/experiment/experiment.hpp"
#include "core/lab/runner/ledger.hpp"

namespace bufscope {

// What a launch of a built-in kernel needs on the device, whether it is checked or only timed.

[[nodiscard]] Specialisation specialise(const Device& device, const Layout& in, const Layout& out);

/// A predicate's bitmap on the device, with its copy on the host.
struct DeviceBitmap {
  std::unique_ptr<DeviceMemory> memory;
  PredicateBitmap bits;
};

using KernelRunner = std::function<void(Kernel&, const LaunchShape&, const std::vector<KernelArgument>&)>;

/// For a predicate that is not `none`. An expression is compiled, and its kernel handed to `run`. Throws InputError.
[[nodiscard]] DeviceBitmap make_bitmap(const Predicate& predicate, const LiveBuffer& over, const Inputs& inputs,
                                       ProgramCache& programs, const KernelRunner& run);

}  // namespace bufscope

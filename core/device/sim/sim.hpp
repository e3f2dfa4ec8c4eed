// The simulator as a back end.
#pragma once

#include "core/device/device.hpp"

namespace bufscope {

/// There is always one, since a .ptx file needs no compiler.
[[nodiscard]] std::vector<DeviceInfo> list_sim_devices();
/// `builtins` is the language that built-in kernels and predicates are compiled from. By default it is OpenCL C, or
/// CUDA where only that compiler is there.
[[nodiscard]] std::unique_ptr<Device> open_sim_device(std::optional<Language> builtins = {});

}  // namespace bufscope

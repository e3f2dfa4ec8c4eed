// The OpenCL back end, through the system's ICD loader.
#pragma once

#include "core/device/device.hpp"

namespace bufscope {

/// The devices of all platforms, in the loader's order. Throws DeviceError with the reason when there is none.
[[nodiscard]] std::vector<DeviceInfo> list_opencl_devices();
/// `index` is a place in that list.
[[nodiscard]] std::unique_ptr<Device> open_opencl_device(int index);

}  // namespace bufscope

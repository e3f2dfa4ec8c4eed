// The CUDA back end: the driver API and NVRTC, both loaded at run time.
#pragma once

#include "core/device/device.hpp"

namespace bufscope {

/// Throws DeviceError with the reason when there is none, or when NVRTC is missing.
[[nodiscard]] std::vector<DeviceInfo> list_cuda_devices();
/// `index` is a place in that list. The device is for the calling thread.
[[nodiscard]] std::unique_ptr<Device> open_cuda_device(int index);

}  // namespace bufscope

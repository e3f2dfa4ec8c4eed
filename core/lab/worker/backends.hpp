// The one place that lists the back ends. Only the worker and the tests link it.
#pragma once

#include "core/device/device.hpp"

namespace bufscope {

/// The best default comes first.
[[nodiscard]] DeviceList list_devices();

/// The first device of that back end, or of any if none is named; failing that, the simulator.
[[nodiscard]] std::string default_device(std::string_view for_backend);
/// An empty id means the first device. Throws InputError for a malformed id and DeviceError for a missing device.
[[nodiscard]] std::unique_ptr<Device> open_device(const std::string& id);

}  // namespace bufscope

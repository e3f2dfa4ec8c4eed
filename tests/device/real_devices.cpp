#include "core/lab/worker/backends.hpp"
#include "core/support/process.hpp"
#include "core/support/text.hpp"
#include "tests/device/on_each_device.hpp"

namespace bufscope::test {

std::vector<TestDevice> test_devices() {
  const DeviceList list = list_devices();
  std::vector<TestDevice> devices;
  for (const DeviceInfo& device : list.devices) {
    devices.push_back({join(split(device.id, ":"), "_"), [id = device.id] { return open_device(id); }});
  }
  for (const UnavailableBackend& missing : list.unavailable) {
    const bool is_absent =
        missing.reason.starts_with("no NVIDIA driver found") || missing.reason.ends_with("finds no GPU") ||
        (missing.reason.starts_with("no OpenCL platform") && environment("BUFSCOPE_REQUIRE_OPENCL").empty());
    devices.push_back({missing.backend + "_0", [id = missing.backend + ":0"] { return open_device(id); },
                       is_absent ? missing.reason : ""});
  }
  return devices;
}

}  // namespace bufscope::test

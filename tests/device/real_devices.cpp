#include "core/support/text.hpp"
#include "core/worker/backends.hpp"
#include "tests/device/on_each_device.hpp"

namespace bufscope::test {

std::vector<TestDevice> test_devices() {
  const DeviceList list = list_devices();
  std::vector<TestDevice> devices;
  for (const DeviceInfo& device : list.devices) {
    devices.push_back({join(split(device.id, ":"), "_"), [id = device.id] { return open_device(id); }});
  }
  for (const UnavailableBackend& missing : list.unavailable) {
    devices.push_back({missing.backend + "_0", [id = missing.backend + ":0"] { return open_device(id); }});
  }
  return devices;
}

}  // namespace bufscope::test

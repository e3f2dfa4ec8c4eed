// The device suite through the real CUDA back end, from NVRTC to the stand-in driver.
#include "core/device/cuda/cuda.hpp"
#include "tests/cuda/toolkit.hpp"
#include "tests/device/on_each_device.hpp"

namespace bufscope::test {

std::vector<TestDevice> test_devices() {
  return {{"cuda_stand_in", [] {
             if (stand_in_driver.empty()) throw DeviceError("the build found no CUDA Toolkit");
             ::setenv("BUFSCOPE_CUDA_DRIVER", stand_in_driver.c_str(), 1);
             return open_cuda_device(0);
           }}};
}

}  // namespace bufscope::test

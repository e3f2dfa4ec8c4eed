// The device suite through the real CUDA back end, from NVRTC to the stand-in driver.
#include "core/device/cuda/cuda.hpp"
#include "tests/cuda/toolkit.hpp"
#include "tests/device/on_each_device.hpp"

namespace bufscope::test {

std::vector<TestDevice> test_devices() {
  const auto open = [] {
    ::setenv("BUFSCOPE_CUDA_DRIVER", stand_in_driver.c_str(), 1);
    return open_cuda_device(0);
  };
  const bool may_lack_it = stand_in_driver.empty() && environment("BUFSCOPE_REQUIRE_CUDA").empty();
  return {{"cuda_stand_in", open, may_lack_it ? "the build found no CUDA Toolkit" : ""}};
}

}  // namespace bufscope::test

// The device suite. Each program that links it says which devices it runs on.
#pragma once

#include <functional>

#include "tests/support/expect.hpp"
#include "tests/support/lab.hpp"

namespace bufscope::test {

struct TestDevice {
  std::string name;
  std::function<std::unique_ptr<Device>()> open;
  std::string absence;  ///< Why this machine has no such device at all. Only that skips its tests.
};

inline std::ostream& operator<<(std::ostream& out, const TestDevice& device) { return out << device.name; }

[[nodiscard]] std::vector<TestDevice> test_devices();

class OnEachDevice : public testing::TestWithParam<TestDevice> {
 protected:
  void SetUp() override {
    if (!GetParam().absence.empty()) GTEST_SKIP() << GetParam().absence;
    device_ = GetParam().open();
    programs_.emplace(*device_);
  }

  [[nodiscard]] Device& device() const { return *device_; }
  [[nodiscard]] SharedRecording run(std::string_view steps, const Path& folder = {}) {
    return run_steps(*programs_, steps, folder);
  }

  [[nodiscard]] SharedRecording run_experiment_text(std::string_view text) { return run_text(*programs_, text); }

 private:
  std::unique_ptr<Device> device_;
  std::optional<ProgramCache> programs_;
};

#define BUFSCOPE_ON_EACH_DEVICE(Suite)                                        \
  INSTANTIATE_TEST_SUITE_P(Devices, Suite, testing::ValuesIn(test_devices()), \
                           [](const auto& device) { return device.param.name; })

}  // namespace bufscope::test

// Checks a device against the host's references and against the simulator.
#pragma once

#include <functional>

#include "core/selftest/nsight.hpp"

namespace bufscope {

struct SelfCheck {
  enum class Result { passed, failed, not_run };
  std::string group;  ///< "reference", "simulator" or "counts"
  std::string name;
  Result result = Result::passed;
  std::string detail;      ///< What differed, or why it was not run.
  std::string experiment;  ///< Of one that failed, to repeat it with.
};

struct Selftest {
  DeviceList devices;
  std::string device;
  std::string device_error;  ///< Why it could not be opened.
  std::vector<SelfCheck> checks;
  std::vector<ComparedCount> counts;
  double seconds = 0;

  [[nodiscard]] Int64 count(SelfCheck::Result result) const;
};

/// `program` is bufscope-cli, and an empty `device` is the first. Checks that do not fit in five minutes are not run.
/// Throws InputError for a malformed id.
[[nodiscard]] Selftest run_selftest(const Path& program, const std::string& device,
                                    const std::function<void(const std::string& activity)>& listener);

[[nodiscard]] std::string selftest_text(const Selftest& result);
[[nodiscard]] std::string selftest_json(const Selftest& result);

}  // namespace bufscope

#include <iostream>

#include "app/commands.hpp"
#include "core/selftest/selftest.hpp"

namespace bufscope {

ExitStatus selftest_command(const Options& options) {
  const std::string report = options.output.empty() ? "bufscope-selftest.json" : options.output;
  check_writable(report);
  const Selftest result =
      run_selftest(this_program(), options.device, [](const std::string& activity) { std::cerr << activity << '\n'; });
  save_text(report, selftest_json(result));
  std::cout << (options.json
                    ? selftest_json(result)
                    : selftest_text(result) + fmt::format("The report is in {}. Attach it to a bug report.\n", report));
  if (!result.device_error.empty()) return device_failed;
  return result.count(SelfCheck::Result::failed) > 0 ? found_errors : nothing_wrong;
}

}  // namespace bufscope

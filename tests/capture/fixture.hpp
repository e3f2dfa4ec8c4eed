#pragma once

#include <gmock/gmock.h>

#include "core/support/json.hpp"
#include "core/support/text.hpp"
#include "tests/support/capturing.hpp"
#include "tests/support/expect.hpp"

namespace bufscope::test {

using Report = nlohmann::json;

class Capturing : public testing::Test {
 protected:
  /// Returns the JSON report, and leaves how the capture ended in `ended`.
  Report capture(const std::vector<std::string>& program, const std::vector<std::string>& options = {}) {
    ended = capture_to(file, program, options);
    const Finished report = run_command({BUFSCOPE_CLI, "report", file, "--json"});
    EXPECT_LE(report.status, 1) << ended.err << report.err;
    return Report::parse(report.out);
  }

  static std::vector<std::string> subject(const std::string& mode) {
    std::vector<std::string> words = split(mode, " ");
    words.insert(words.begin(), BUFSCOPE_SUBJECT);
    return words;
  }

  /// "error leak", in order.
  static std::vector<std::string> kinds_in(const Report& report) {
    std::vector<std::string> kinds;
    for (const Report& finding : report["findings"])
      kinds.push_back(finding["severity"].get<std::string>() + " " + finding["kind"].get<std::string>());
    return kinds;
  }

  /// Writes a launch as an experiment, and expects that it has its captured output on PoCL and on the simulator.
  void expect_replay(const std::string& launch, const std::vector<std::string>& options = {}) {
    std::vector<std::string> words{BUFSCOPE_CLI, "lab", file, "--launch", launch, "-o", experiment};
    words.insert(words.end(), options.begin(), options.end());
    const Finished written = run_command(words);
    ASSERT_EQ(written.status, 0) << written.err;
    for (const char* device : {"opencl:0", "sim"}) {
      const Finished run = run_command({BUFSCOPE_CLI, "run", experiment, "--device", device, "--json"});
      ASSERT_EQ(run.status, 0) << launch << " on " << device << run.out;
      const Report comparison = Report::parse(run.out)["comparisons"].at(0);
      EXPECT_GT(comparison["compared"], 0);
      EXPECT_EQ(comparison["largest_error"], 0);
    }
  }

  Scratch scratch;
  Path file = scratch / "run.bufscope";
  Path experiment = scratch / "launch.json";
  Finished ended;
};

}  // namespace bufscope::test

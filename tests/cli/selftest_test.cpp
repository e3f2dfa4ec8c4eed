#include "core/support/json.hpp"
#include "tests/cuda/toolkit.hpp"
#include "tests/support/command.hpp"
#include "tests/support/expect.hpp"

namespace bufscope::test {
namespace {

struct SelftestRun {
  explicit SelftestRun(const std::string& device, std::vector<std::string> words = {}) {
    const Scratch scratch;
    words.insert(words.end(), {BUFSCOPE_CLI, "selftest", "--device", device, "-o", scratch / "report.json"});
    ended = run_command(words);
    report = nlohmann::json::parse(contents_of(scratch / "report.json"));
  }

  [[nodiscard]] std::ptrdiff_t count(const std::string& group, const std::string& result) const {
    return std::ranges::count_if(
        report["checks"], [&](const auto& check) { return check["group"] == group && check["result"] == result; });
  }

  Finished ended;
  nlohmann::json report;
};

TEST(SelftestCommand, ChecksOpenClAgainstTheReferencesAndTheSimulator) {
  const SelftestRun run("opencl:0");
  EXPECT_EQ(run.ended.status, 0) << run.ended.out;
  EXPECT_GT(run.count("reference", "passed"), 50);
  EXPECT_EQ(run.count("simulator", "passed"), run.count("reference", "passed"));
  EXPECT_THAT(run.ended.out, says("not run", "needs a CUDA device", "0 failed"));
}

TEST(SelftestCommand, ReportsADeviceThatIsMissing) {
  const SelftestRun run("opencl:99");
  EXPECT_EQ(run.ended.status, 3);
  EXPECT_THAT(run.report["error"].get<std::string>(), says("opencl:99"));
  EXPECT_FALSE(run.report["devices"].empty());
}

using SelftestOnCuda = NeedsToolkit;

// It measures 7 of everything.
constexpr std::string_view wrong_nsight = R"(#!/bin/sh
while [ "$1" != --log-file ]; do [ "$1" = --metrics ] && metrics=$2; shift; done
log=$2; shift 2; "$@"
echo '"ID","Kernel Name","Metric Name","Metric Value"' > "$log"
for id in 0 1 2; do for metric in $(echo "$metrics" | tr , ' '); do echo "\"$id\",\"k\",\"$metric\",\"7\"" >> "$log"; done; done
)";

TEST_F(SelftestOnCuda, ComparesResultsAndCounts) {
  const Scratch scratch;
  std::filesystem::permissions(scratch.write("ncu", wrong_nsight), std::filesystem::perms::owner_all);
  const SelftestRun run(
      "cuda:0", {"BUFSCOPE_CUDA_DRIVER=" + stand_in_driver.string(), "BUFSCOPE_NCU=" + (scratch / "ncu").string()});
  EXPECT_EQ(run.ended.status, 1);
  EXPECT_EQ(run.report["failed"], 1) << run.ended.out;
  EXPECT_EQ(run.count("counts", "failed"), 1);
  EXPECT_THAT(run.ended.out, says("global load sectors: 16384 on sim and 7 measured"));
  EXPECT_GT(run.count("simulator", "passed"), 50);
}

}  // namespace
}  // namespace bufscope::test

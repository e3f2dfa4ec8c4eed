#include "tests/cuda/toolkit.hpp"
#include "tests/simulator/harness.hpp"
#include "tests/support/command.hpp"

namespace bufscope::test {
namespace {

using Nsight = NeedsToolkit;

// It runs the program as Nsight Compute would, and writes a log in that format with figures of its own.
constexpr std::string_view fake_nsight = R"(#!/bin/sh
case "$*" in *"--clock-control none"*) ;; *) exit 1 ;; esac
while [ "$1" != --log-file ]; do [ "$1" = --metrics ] && metrics=$2; shift; done
log=$2; shift 2; "$@"
echo '==PROF== Connected' > "$log"
echo '"ID","Kernel Name","Block Size","Metric Name","Metric Unit","Metric Value"' >> "$log"
id=0
for kernel in $KERNELS; do
  for metric in $(echo "$metrics" | tr , ' '); do echo "\"$id\",\"$kernel\",\"(32, 8, 1)\",\"$metric\",\"\",\"1,024\"" >> "$log"; done
  id=$((id + 1))
done
)";

TEST_F(Nsight, CountsStandSideBySide) {
  const Scratch scratch;
  std::filesystem::permissions(scratch.write("ncu", fake_nsight), std::filesystem::perms::owner_all);
  const auto compare = [&](const std::string& kernels, const std::string& pitch) {
    const Path file = scratch.write(
        "e.json", experiment_with(R"({"allocate": "a", "width": 256, "height": 128, "type": "f32", "pitch": ")" +
                                  pitch + R"("}, {"launch": "fill", "args": ["a", 1], "predicate": "x >= 0"})"));
    return run_command({"KERNELS=" + kernels, "BUFSCOPE_NCU=" + (scratch / "ncu").string(),
                        "BUFSCOPE_CUDA_DRIVER=" + stand_in_driver.string(), BUFSCOPE_CLI, "nsight", file});
  };
  const Finished done = compare("make_bitmap fill", "tight");
  EXPECT_EQ(done.status, 0) << done.err;
  EXPECT_THAT(done.out, testing::AllOf(testing::ContainsRegex("load requests +1024 +1024\n"),
                                       testing::ContainsRegex("store sectors +4096 +1024  differs")));
  EXPECT_THAT(compare("", "tight").err, says("measured 0 of 1"));
  EXPECT_THAT(compare("fill", "native").err, says("1536 B on cuda:0", "1024 B on sim"));
}

}  // namespace

}  // namespace bufscope::test

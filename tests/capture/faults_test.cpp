#include "tests/capture/fixture.hpp"

namespace bufscope::test {

namespace {

using testing::Each;
using testing::ElementsAre;
using testing::IsEmpty;

TEST_F(Capturing, ACleanProgramHasItsObjectsLaunchesAndTransfers) {
  const Report report = capture(subject("clean"));
  EXPECT_THAT(kinds_in(report), IsEmpty());
  for (const auto& [type, made] : {std::pair("cl_context", 1),
                                   {"cl_command_queue", 1},
                                   {"cl_mem", 2},
                                   {"cl_sampler", 1},
                                   {"cl_program", 1},
                                   {"cl_kernel", 1}})
    EXPECT_EQ(report["objects"][type], (Report{{"created", made}, {"live", 0}})) << type;
  EXPECT_FALSE(report["objects"].contains("cl_event")) << "the layer's own events are not the program's";
  ASSERT_EQ(report["launches"].size(), 3);
  const Report& launch = report["launches"][2];
  EXPECT_EQ(launch["global_size"], (Report{112, 64, 1}));
  EXPECT_EQ(launch["block"], (Report{16, 8, 1}));
  EXPECT_GT(launch["time_ms"]["median"], 0);
  EXPECT_EQ(launch["args"][2]["value"], "buffer2");
  EXPECT_EQ(launch["args"][5], (Report{{"name", "cols"}, {"type", "int"}, {"value", 100}}));
  EXPECT_EQ(report["transfers"][0]["function"], "clEnqueueMapBuffer");
  EXPECT_EQ(report["transfers"][0]["bytes"], 1024);
  EXPECT_EQ(report["programs"][0]["options"], "-D T=float -cl-mad-enable -w");
  EXPECT_THAT(report["programs"][0]["source"], says("kernel void scale"));
  EXPECT_EQ(report["buffers"][0]["refcounts"], (Report{1, 0}));
}

TEST_F(Capturing, AGrowingLeakIsAnErrorAtItsLine) {
  const Report report = capture(subject("leak-events 50"));
  ASSERT_THAT(kinds_in(report), ElementsAre("error leak"));
  const Report& leak = report["findings"][0];
  EXPECT_EQ(leak["count"], 50);
  EXPECT_EQ(leak["object"], "cl_event");
  EXPECT_EQ(leak["site"], "launch (" + subject_line("launch"));
  EXPECT_THAT(leak["calls"][0]["stack"].back(), says("main (subject.cpp:"));
  EXPECT_EQ(report["objects"]["cl_event"]["live"], 50);
  EXPECT_EQ(ended.status, 0);
  EXPECT_THAT(kinds_in(capture(subject("early-leak 50"))), ElementsAre("error leak"));
}

TEST_F(Capturing, LinesComeFromASeparateDebugFile) {
  const std::string stripped = scratch / "stripped";
  ASSERT_EQ(run_command({"objcopy", "--only-keep-debug", BUFSCOPE_SUBJECT, scratch / "lines.dbg"}).status, 0);
  ASSERT_EQ(
      run_command({"objcopy", "--strip-all", "--add-gnu-debuglink", scratch / "lines.dbg", BUFSCOPE_SUBJECT, stripped})
          .status,
      0);
  EXPECT_EQ(capture({stripped, "leak-events", "50"})["findings"][0]["site"], "launch (" + subject_line("launch"));
}

TEST_F(Capturing, WhatIsMerelyHeldUntilExitIsAWarning) {
  for (const char* mode : {"leak-events 3", "ring", "unmatched-retain 1", "pool"})
    EXPECT_THAT(kinds_in(capture(subject(mode))), ElementsAre("warning leak")) << mode;
}

TEST_F(Capturing, NamesTheRetainThatWasNeverMatched) {
  const Report report = capture(subject("unmatched-retain 20"));
  ASSERT_THAT(kinds_in(report), ElementsAre("error leak"));
  EXPECT_THAT(report["findings"][0]["hint"], says("matches 20 retains in keep (" + subject_line("unmatched") + "."));
}

TEST_F(Capturing, WhatALeakKeepsAliveStandsUnderIt) {
  const Report report = capture(subject("leak-sub-buffer"));
  ASSERT_THAT(kinds_in(report), ElementsAre("warning leak"));
  EXPECT_THAT(report["findings"][0]["site"], says(subject_line("sub-buffer")));
  EXPECT_THAT(report["findings"][0]["keeps_alive"].dump(), says("context1", "buffer1", subject_line("picture")));
  EXPECT_EQ(report["objects"]["cl_mem"]["live"], 2);
}

TEST_F(Capturing, AReusedHandleIsANewObject) {
  const Report report = capture(subject("churn 500"));
  EXPECT_THAT(kinds_in(report), IsEmpty());
  EXPECT_EQ(report["objects"]["cl_event"], (Report{{"created", 500}, {"live", 0}}));
}

TEST_F(Capturing, MisuseIsWrittenBeforeTheDriverCrashes) {
  for (const auto& [mode, kind, used, freed] :
       {std::array{"double-release", "double-release", "second release", "first release"},
        {"stale-argument", "use-after-release", "launch", "early release"},
        {"stale-event", "use-after-release", "stale wait", "last release"}}) {
    const Report report = capture(subject(mode));
    ASSERT_THAT(kinds_in(report), ElementsAre(std::string("error ") + kind, "error crash")) << mode;
    EXPECT_THAT(report["findings"][0]["site"], says(subject_line(used)));
    EXPECT_THAT(report["findings"][0]["calls"][1]["stack"][0], says(subject_line(freed)));
    EXPECT_GT(ended.status, 128);
  }
}

TEST_F(Capturing, FailedCallsNameTheirErrorsAndTheBrokenRules) {
  const Report report = capture(subject("bad-calls"));
  std::vector<std::string> messages;
  for (const Report& finding : report["findings"])
    messages.push_back(finding["kind"].get<std::string>() + " " + finding["message"].get<std::string>());
  EXPECT_THAT(
      messages,
      ElementsAre(says("invalid-copy", "CL_INVALID_VALUE", "pitch of 100 B is less than the width of 400 B"),
                  says("ends at byte 35792, past the 30720 B of buffer2"), says("0 slices"),
                  says("negative", "(-4, 0, 0)"),
                  says("invalid-sub-buffer", "CL_MISALIGNED_SUB_BUFFER_OFFSET", "origin of 100 B"),
                  says("1024 B plus its size of 30720 B"), says("failed-call", "CL_INVALID_KERNEL_NAME (3 times)")));
  EXPECT_EQ(report["failed_calls"].size(), 9);
  EXPECT_EQ(report["buffers"][1]["layout_from"], "rectangular copy");
  EXPECT_EQ(report["buffers"][1]["pitch"], 512);
}

TEST_F(Capturing, FailedBuildsAndLaunchesSayWhatWasWrong) {
  const Report findings = capture(subject("bad-kernels"))["findings"];
  ASSERT_EQ(findings.size(), 3);
  EXPECT_THAT(findings[0]["hint"], says("undeclared identifier 'nope'"));
  EXPECT_THAT(findings[1]["hint"], says("4 B for index 1 of wild"));
  EXPECT_THAT(findings[2]["hint"], says("argument data was not set"));
}

TEST_F(Capturing, AKilledProgramKeepsWhatItDid) {
  const Report killed = capture(subject("killed 30"));
  EXPECT_EQ(ended.status, 137);
  EXPECT_EQ(killed["launches"].size(), 30);
  EXPECT_THAT(kinds_in(killed), ElementsAre("error leak"));
  EXPECT_EQ(capture(subject("stop-parent"))["capture"]["signal"], 15) << "capture passes a request to end on";
}

TEST_F(Capturing, AKernelThatCrashesKeepsItsInputs) {
  const Report report = capture(subject("wild-kernel"), {"--snapshots=wild"});
  ASSERT_THAT(kinds_in(report), ElementsAre("error crash"));
  EXPECT_THAT(report["findings"][0]["hint"], says("launch of wild"));
  ASSERT_EQ(run_command({BUFSCOPE_CLI, "lab", file, "-o", experiment}).status, 0);
  EXPECT_THAT(run_command({BUFSCOPE_CLI, "run", experiment, "--device", "sim"}).out, says("out-of-bounds-write"));
}

}  // namespace

}  // namespace bufscope::test

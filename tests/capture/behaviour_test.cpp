#include <set>

#include "core/arrays/export.hpp"
#include "core/findings/judge.hpp"
#include "core/programs/layouts.hpp"
#include "tests/capture/fixture.hpp"
#include "tests/support/lab.hpp"

namespace bufscope::test {

namespace {

using testing::Each;
using testing::ElementsAre;
using testing::IsEmpty;

TEST_F(Capturing, ProgramsBehaveAsWithoutUs) {
  for (const char* mode : {"queries", "threads", "out-of-order", "user-event", "callback", "revive", "from-binary",
                           "no-access", "bad-calls", "fork", "exit 7"}) {
    const Finished plain = run_command(subject(mode));
    ASSERT_EQ(plain.status, mode == std::string("exit 7") ? 7 : 0) << mode;
    for (const char* snapshots : {"--snapshots=none", "--snapshots=all"}) {
      const Report report = capture(subject(mode), {snapshots});
      EXPECT_EQ(ended.out, plain.out) << mode;
      EXPECT_EQ(ended.status, plain.status) << mode;
      if (mode != std::string("bad-calls")) {
        EXPECT_THAT(kinds_in(report), Each(says("warning"))) << mode;
      }
    }
  }
}

TEST_F(Capturing, ThreadsAndChildProcessesAreToldApart) {
  const std::string one = std::string("'") + BUFSCOPE_SUBJECT + "' threads";
  const Report report = capture({"sh", "-c", one + " & " + one + "; wait"});
  std::set<Int64> processes;
  std::set<Int64> threads;
  for (const Report& launch : report["launches"]) {
    processes.insert(launch["process"].get<Int64>());
    threads.insert(launch["thread"].get<Int64>());
  }
  EXPECT_EQ(report["launches"].size(), 400);
  EXPECT_EQ(processes.size(), 2);
  EXPECT_EQ(threads.size(), 8);
  EXPECT_THAT(kinds_in(report), IsEmpty());
  EXPECT_EQ(capture(subject("fork"))["objects"]["cl_mem"], (Report{{"created", 3}, {"live", 1}}));
}

TEST_F(Capturing, OtherLayersStay) {
  EXPECT_EQ(capture(subject("launches 2"), {"OPENCL_LAYERS=" BUFSCOPE_OTHER_LAYER})["launches"].size(), 2);
  EXPECT_THAT(ended.out, says("the other layer saw clFinish"));
}

TEST_F(Capturing, ASnapshotThatCouldDeadlockIsSkippedAndNoted) {
  const Report report = capture(subject("user-event"), {"--snapshots=all"});
  EXPECT_THAT(report["launches"][1]["snapshot_skipped"], says("user event"));
  EXPECT_EQ(report["launches"][2]["args"][0]["snapshots"], 2);
  EXPECT_THAT(ended.err, says("skipped in 2 launches"));
  EXPECT_THAT(capture(subject("callback"), {"--snapshots=all"})["launches"][1]["snapshot_skipped"], says("callback"));
}

TEST_F(Capturing, SnapshotsHoldEachLaunchsOwnResult) {
  for (const char* mode : {"out-of-order", "no-access"}) {
    const Report report = capture(subject(mode), {"--snapshots=bump"});
    const SharedRecording recording = open_recording(file);
    const double start = values_of(*recording, "buffer1", report["launches"][0]["step"].get<int>() - 1)[0];
    int done = 0;
    for (const Report& launch : report["launches"])
      EXPECT_EQ(values_of(*recording, "buffer1", launch["step"])[0], start + ++done) << mode;
    EXPECT_GT(done, 0);
  }
}

TEST_F(Capturing, TheBudgetCountsEqualContentsOnce) {
  // Three launches on two buffers have twelve snapshots of 30 KiB, of which two differ.
  EXPECT_THAT(capture(subject("clean"), {"--snapshots=all", "--budget=0.06"})["capture"]["notes"], IsEmpty());
  EXPECT_THAT(capture(subject("clean"), {"--snapshots=all", "--budget=0.05"})["capture"]["notes"].dump(),
              says("budget", "51.2 KiB"));
  EXPECT_THAT(capture(subject("clean"), {"--snapshots=scael"})["capture"]["notes"].dump(),
              says("No kernel scael", "launched scale"));
}

TEST_F(Capturing, LayoutsSayWhereTheyCameFrom) {
  const auto layout = [&](const std::string& mode) {
    const Report buffer = capture(subject(mode), {"--snapshots=all"})["buffers"][0];
    return Report{buffer["width"], buffer["height"], buffer["type"], buffer["pitch"], buffer["layout_from"]};
  };
  EXPECT_EQ(layout("clean"), (Report{100, 60, "f32", 512, "argument names"}));
  EXPECT_EQ(layout("launches 1"), (Report{100, 60, "f32", 512, "contents"}));
  EXPECT_EQ(layout("leak-sub-buffer"), (Report{30720, 1, "u8", 30720, "none"}));
  EXPECT_EQ(layout("images"), (Report{33, 20, "u8x4", 132, "image description"}));
  const std::vector<double> pixels = values_of(*open_recording(file), "image1");
  EXPECT_THAT(std::vector(pixels.end() - 4, pixels.end()), ElementsAre(32, 19, 7, 9));
  expect_replay("paint");
}

TEST_F(Capturing, ALaunchWithAVolumeAndASamplerOpensInTheLab) {
  const Report volume = capture(subject("sampled"), {"--snapshots=all"})["buffers"][0];
  EXPECT_EQ((Report{volume["width"], volume["height"], volume["depth"]}), (Report{4, 3, 2}));
  expect_replay("resample");
  EXPECT_THAT(contents_of(experiment),
              says("shape = 3d", "order = bgra", "sampler(address = mirror, coordinates = normalized)"));
}

TEST_F(Capturing, ACorrectedLayoutIsSavedAndMustFit) {
  capture(subject("launches 1"), {"--snapshots=all"});
  with_layout(*open_recording(file), "buffer1", "u16 pitch 1024")->save(file);
  const SharedRecording recording = open_recording(file);
  EXPECT_EQ(describe(*recording->find_buffer("buffer1")->layout), "512 × 30 u16 · pitch 1024 B");
  EXPECT_EQ(recording->find_buffer("buffer1")->basis, LayoutBasis::user);
  EXPECT_THAT(error_of([&] { return with_layout(*recording, "buffer1", "128x61 f32"); }), says("31232 B", "30720 B"));
  expect_replay("bump", {"--layout", "buffer1=128x60,f32"});
  EXPECT_THAT(contents_of(experiment), says(R"("width": 128)", R"({"local": 64})", R"({"bytes": "000000000000803f"})"));
}

TEST_F(Capturing, TheLabTakesEachLaunchsOwnShape) {
  capture({BUFSCOPE_PYTHON, BUFSCOPE_SOURCE_DIR "/tests/capture/shapes_client.py"}, {"--snapshots=all"});
  for (const auto& [kernel, shape] : {std::pair("second", R"("width": 50, "height": 64)"),
                                      {"vectors", R"("width": 48, "height": 20)"},
                                      {"stencil", R"("width": 32, "height": 22)"},
                                      {"groups", R"("width": 160, "height": 30)"}}) {
    expect_replay(kernel);
    EXPECT_THAT(contents_of(experiment), says(shape));
  }
  ASSERT_EQ(run_command({BUFSCOPE_CLI, "lab", file, "--launch", "unguarded", "-o", experiment}).status, 0);
  const Finished run = run_command({BUFSCOPE_CLI, "run", experiment});
  EXPECT_THAT(run.out, says("warning padding-write", "at least", "in 20 rows", "remove keep_padding"));
  EXPECT_THAT(run_command({BUFSCOPE_CLI, "run", experiment, "--device", "sim"}).out, says("padding-write", "480 B"));
}

TEST_F(Capturing, ALaunchInTheLabCanBeSweptOverPitches) {
  capture(subject("from-binary"), {"--snapshots=all"});
  expect_replay("scale");
  const Finished sweep =
      run_command({BUFSCOPE_CLI, "sweep", experiment, "--device", "sim", "--pitch", "400,512,644", "--json"});
  EXPECT_EQ(sweep.status, 0) << sweep.out;
  EXPECT_EQ(Report::parse(sweep.out)["points"].size(), 3);
  capture(subject("clean"));
  EXPECT_THAT(run_command({BUFSCOPE_CLI, "lab", file, "-o", experiment}).err, says("--snapshots scale"));
}

TEST_F(Capturing, SaysWhyThereIsNothingToRecord) {
  ended = capture_to(file, {"sh", "-c", "echo hello; exit 5"});
  EXPECT_EQ(ended.status, 5);
  EXPECT_EQ(ended.out, "hello\n");
  EXPECT_THAT(ended.err, says("never loaded", "CUDA", "bufscope/dump.hpp"));
  EXPECT_FALSE(std::filesystem::exists(file));
  EXPECT_THAT(capture_to(file, subject("clean"), {"OCL_ICD_VENDORS=" + scratch.path().string()}).err,
              says("was not written"));
  ended = capture_to(file, {"no such program"});
  EXPECT_EQ(ended.status, 2);
  EXPECT_THAT(ended.err, says("cannot start no such program"));
  EXPECT_THAT(ended.err, says("arguments"));
  const Path script = scratch.write("host.sh", "#!/no/such/interpreter\n");
  std::filesystem::permissions(script, std::filesystem::perms::owner_all);
  EXPECT_THAT(capture_to(file, {script}).err, says("interpreter"));
  EXPECT_THAT(run_command({"-C", scratch.path(), BUFSCOPE_CLI, "capture", "-o", file, "--", "host.sh"}).err,
              says("write ./host.sh"));
  EXPECT_EQ(capture_to(scratch / "no/folder", subject("clean")).out, "") << "the program must not run in vain";
}

}  // namespace

}  // namespace bufscope::test

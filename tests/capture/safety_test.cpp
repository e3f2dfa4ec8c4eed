// A capture leaks nothing, loses nothing and leaves nothing running.
#include <csignal>
#include <regex>
#include <thread>

#include "tests/capture/fixture.hpp"

namespace bufscope::test {
namespace {

const std::string later_writes_client = BUFSCOPE_SOURCE_DIR "/tests/capture/later_writes_client.py";

TEST_F(Capturing, ThePageHasTheProgramsNameOnly) {
  capture(subject("clean 0 --password=hunter2"));
  const std::string page = run_command({BUFSCOPE_CLI, "report", "--html", file}).out;
  EXPECT_THAT(page, testing::AllOf(says("Captured capture_subject:"), testing::Not(says("hunter2"))));
}

TEST_F(Capturing, SavingNothingIsAFailure) {
  EXPECT_EQ(capture_to(file, {"true"}).status, 3);
  EXPECT_FALSE(std::filesystem::exists(file));
}

TEST_F(Capturing, AFailedSaveKeepsTheLogs) {
  const Path gone = scratch / "gone";
  std::filesystem::create_directory(gone);
  ended = capture_to(gone / "run.bufscope", {"sh", "-c", R"("$0" clean && rmdir "$1")", BUFSCOPE_SUBJECT, gone},
                     {"TMPDIR=" + scratch.path().string()});
  EXPECT_EQ(ended.status, 3);
  std::smatch logs;
  ASSERT_TRUE(std::regex_search(ended.err, logs, std::regex("--logs '(.*)'"))) << ended.err;
  const Finished again = run_command(
      {"TMPDIR=" + scratch.path().string(), BUFSCOPE_CLI, "capture", "--logs", logs[1], "-o", file, "--json"});
  EXPECT_EQ(again.status, 0) << again.err;
  EXPECT_EQ(Report::parse(again.out)["launches"].size(), 3);
}

TEST_F(Capturing, AKilledCaptureTakesTheProgramAndItsChildrenAlong) {
  // The script's parent is the keeper, whose parent is bufscope-cli.
  capture_to(file, {"sh", "-c", R"(sleep 100 & echo $$ $! > "$0"; kill -9 $(cut -d' ' -f4 /proc/$PPID/stat); wait)",
                    scratch / "ids"});
  const std::vector<std::string> ids = split(contents_of(scratch / "ids"), " ");
  ASSERT_EQ(ids.size(), 2U);
  for (const std::string& id : ids) {
    for (int tries = 0; tries < 1000 && ::kill(std::stoi(id), 0) == 0; ++tries)
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    EXPECT_NE(::kill(std::stoi(id), 0), 0);
  }
}

TEST_F(Capturing, ExportRefusesASnapshotThatALaterCallOutdated) {
  scratch.write("inc/halo.h", "#define HALO 4");
  const Report report = capture({BUFSCOPE_PYTHON, later_writes_client, scratch / "inc"}, {"--snapshots=all_six"});
  const auto export_of = [&](const char* buffer, const std::vector<std::string>& more = {}) {
    std::vector<std::string> words{BUFSCOPE_CLI, "export", file, "--buffer", buffer, "-o", scratch / "a.npy"};
    words.insert(words.end(), more.begin(), more.end());
    return run_command(words);
  };
  for (const auto& [buffer, call] : {std::pair("buffer1", "clEnqueueWriteBuffer"),
                                     {"buffer2", "clEnqueueNDRangeKernel"},
                                     {"buffer3", "clEnqueueMapBuffer"},
                                     {"buffer4", "clEnqueueWriteBuffer"}}) {
    const Finished refused = export_of(buffer);
    EXPECT_EQ(refused.status, 2) << buffer;
    EXPECT_THAT(refused.err, says(call, "--step"));
    EXPECT_EQ(export_of(buffer, {"--step", report["launches"][0]["step"].dump()}).status, 0);
  }
  for (const char* only_read : {"buffer5", "buffer6"}) EXPECT_EQ(export_of(only_read).status, 0) << only_read;
  EXPECT_EQ(export_of("buffer5", {"--step", "100000"}).status, 2);
}

TEST_F(Capturing, EachLaunchOfAProgramThatWasBuiltTwiceHasItsOwnOptions) {
  const Report launches = capture(subject("rebuilt"), {"--snapshots=all"})["launches"];
  EXPECT_EQ(launches.back()["options"], "-D T=int");
  expect_replay(launches.front()["step"].dump());
  EXPECT_THAT(contents_of(experiment), says("T=float"));
  experiment = scratch / "second.json";
  expect_replay(launches.at(3)["step"].dump());
  EXPECT_THAT(contents_of(experiment), says("T=int"));
}

TEST_F(Capturing, TheLabKeepsTheBytesOutsideAGuessedLayoutAndTheHeaders) {
  scratch.write("inc/halo.h", "#define HALO 4");
  capture({BUFSCOPE_PYTHON, later_writes_client, scratch / "inc"}, {"--snapshots=with_halo"});
  scratch.write("inc/halo.h", "#error the lab must not read this machine's files");
  expect_replay("with_halo");
  EXPECT_THAT(contents_of(experiment), says(R"("width": 28)", "keep_padding"));

  ASSERT_EQ(run_command({BUFSCOPE_CLI, "lab", file, "--launch", "with_halo", "--layout", "buffer7=28x16,f32,pitch128",
                         "-o", experiment})
                .status,
            0);
  EXPECT_THAT(run_command({BUFSCOPE_CLI, "run", experiment, "--device", "sim"}).out, says("error padding-read"));
}

}  // namespace
}  // namespace bufscope::test

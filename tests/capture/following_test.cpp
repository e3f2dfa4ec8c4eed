// A capture reads and saves while its program runs.
#include "core/findings/judge.hpp"
#include "tests/capture/fixture.hpp"

namespace bufscope::test {
namespace {

/// Writes the logs of an earlier run again, slowly and in pieces that end anywhere.
constexpr const char* slow_copy = R"(
import os, pathlib, random, sys, time
random.seed(5)
logs = sorted(pathlib.Path(sys.argv[1]).glob("log-*"))
left = {log.name: log.read_bytes() for log in logs}
pieces = {name: len(data.rstrip(b"\0")) // 25 + 1 for name, data in left.items()}
while left:
    name = random.choice(sorted(left))
    size = random.randint(1, pieces[name]) if any(left[name]) else len(left[name])
    with open(os.path.join(os.environ["BUFSCOPE_CAPTURE"], name), "ab") as log:
        log.write(left[name][:size])
    left[name] = left[name][size:]
    if not left[name]:
        del left[name]
    time.sleep(0.008)
)";

class Following : public Capturing {
 protected:
  /// Records the program as it runs, from its logs at the end, and into `file` from a slow copy of those.
  void record_three_ways(const std::vector<std::string>& program) {
    const Path logs = scratch / "logs";
    std::filesystem::remove_all(logs);
    std::vector<std::string> words{"sh", "-c", R"("$@"; cp -r "$BUFSCOPE_CAPTURE" "$0")", logs};
    words.insert(words.end(), program.begin(), program.end());
    ASSERT_EQ(capture_to(live, words, {"--snapshots=all"}).status, 0);
    ASSERT_EQ(run_command({BUFSCOPE_CLI, "capture", "--logs", logs, "-o", whole}).status, 0);
    ASSERT_EQ(capture_to(file, {BUFSCOPE_PYTHON, "-c", slow_copy, logs}).status, 0);
  }

  /// The file as it is when saved in one go, which leaves out layouts that were corrected.
  std::string saved_anew(const Path& path) {
    Recording recording = Recording::read(path);
    recording.program->command = {"program"};
    recording.program->notes.clear();
    recording.save(scratch / "anew");
    return contents_of(scratch / "anew");
  }

  Path live = scratch / "live";
  Path whole = scratch / "whole";
};

TEST_F(Following, GivesTheRecordingThatReadingAtTheEndDoes) {
  const std::vector<std::string> script{BUFSCOPE_PYTHON, BUFSCOPE_SOURCE_DIR "/tests/capture/shapes_client.py"};
  for (const std::vector<std::string>& program : {subject("clean"), subject("bad-calls"), script}) {
    SCOPED_TRACE(program.back());
    record_three_ways(program);
    EXPECT_GT(open_recording(whole)->step_count(), 5);
    EXPECT_TRUE(saved_anew(file) == saved_anew(whole));
    EXPECT_TRUE(saved_anew(live) == saved_anew(whole));
  }
}

TEST_F(Following, LosesNothingOfAProcessWhoseCallsShowLate) {
  record_three_ways({"sh", "-c", R"("$0" clean & "$0" clean; wait)", BUFSCOPE_SUBJECT});
  for (const Path& path : {live, file}) {
    const SharedRecording followed = open_recording(path);
    EXPECT_EQ(followed->step_count(), open_recording(whole)->step_count());
    EXPECT_TRUE(std::ranges::is_sorted(followed->steps, {}, &RecordedStep::time_ns));
    EXPECT_EQ(std::ranges::count_if(followed->launches, [](const Launch& one) { return one.device_ns >= 0; }), 6);
    EXPECT_THAT(followed->findings, testing::IsEmpty());
  }
}

TEST_F(Capturing, TheProgramSeesNoDraftAndMayMakeTheOutputsFolderAnew) {
  const Path folder = scratch / "out";
  std::filesystem::create_directory(folder);
  ended = capture_to(folder / "run.bufscope",
                     {"sh", "-c", R"("$0" clean && sleep 0.2 && rmdir "$1" && mkdir "$1")", BUFSCOPE_SUBJECT, folder});
  EXPECT_EQ(ended.status, 0) << ended.err;
  EXPECT_EQ(open_recording(folder / "run.bufscope")->launches.size(), 3U);
}

TEST_F(Capturing, AnOlderRecordingIsReplacedWithItsPermissions) {
  using std::filesystem::perms;
  save_text(file, "older");
  std::filesystem::permissions(file, perms::owner_read | perms::owner_write);
  EXPECT_EQ(capture(subject("clean"))["launches"].size(), 3);
  EXPECT_EQ(std::filesystem::status(file).permissions(), perms::owner_read | perms::owner_write);
}

TEST_F(Capturing, AProgramThatIsDeletedAfterItRanStillHasItsLines) {
  // It waits until the file is being read. The script's parent is the keeper, whose parent is bufscope-cli.
  const char* script = R"(cp "$0" "$1" && "$1" clean && maps=/proc/$(cut -d' ' -f4 /proc/$PPID/stat)/maps
    for try in $(seq 3000); do grep -q short-lived "$maps" && break; sleep 0.01; done
    sleep 0.1; rm "$1")";
  capture({"sh", "-c", script, BUFSCOPE_SUBJECT, scratch / "short-lived"});
  const SharedRecording recording = open_recording(file);
  EXPECT_THAT(std::string(recording->text(recording->frame(recording->steps.front().stack).file)), says("subject.cpp"));
}

}  // namespace
}  // namespace bufscope::test

// Nothing is overwritten, lost, leaked or left behind.
#include <SQLiteCpp/SQLiteCpp.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "core/findings/judge.hpp"
#include "core/lab/experiment/experiment_file.hpp"
#include "core/lab/experiment/kernel_file.hpp"
#include "tests/support/command.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/lab.hpp"

namespace bufscope::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<std::string> names_in(const Path& folder) {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

class Safety : public testing::Test {
 protected:
  void SetUp() override {
    scratch.write("work/h.h", "#define VALUE 3");
    scratch.write("work/k.cl",
                  "#include \"h.h\"\n#if 0\n#include \"../../../secret.h\"\n#endif\nkernel void k(global int* a) { *a "
                  "= VALUE; }");
    experiment =
        scratch.write("work/e.json", experiment_with(R"({"allocate": "a", "width": 1, "height": 1, "type": "i32"},
      {"launch": "k", "source": "k.cl", "args": ["a"], "block": [1]}, {"release": "a"})"));
    ASSERT_EQ(run_command({BUFSCOPE_CLI, "run", experiment, "-o", recording}).status, 0);
  }

  Scratch scratch;
  Path experiment;
  Path recording = scratch / "run.bufscope";
};

TEST_F(Safety, ARecordingCannotNameALocalFileAsItsContents) {
  scratch.write("run.bufscope", contents_of(source_folder / "tests/data/format-1/sample.bufscope"));
  SQLite::Database(recording.string(), SQLite::OPEN_READWRITE)
      .exec(fmt::format(
          R"(UPDATE contents SET json = json_set(json, '$.size_bytes', 10, '$.chunks', json('[]'), '$.outside_file', '{}'))",
          scratch.write("secret.txt", "top secret").string()));
  const Finished page = run_command({BUFSCOPE_CLI, "report", "--html", recording});
  EXPECT_EQ(page.status, 2);
  EXPECT_THAT(page.out + page.err, testing::Not(says("top secret")));
}

TEST_F(Safety, ARecordingsExperimentReachesNoLocalFile) {
  scratch.write("secret.h", "");
  std::filesystem::create_directories(scratch / "a/b");
  const LoadedExperiment honest = unpack_experiment(*open_recording(recording), scratch / "a/b");
  for (const Path& file : files_read_by(honest.experiment, honest.inputs))
    EXPECT_TRUE(lies_within(file, scratch / "a/b")) << file;

  Recording file;
  const std::string text =
      experiment_with(fmt::format(R"({{"launch": "k", "source": "{}"}})", (scratch / "work/k.cl").string()));
  file.add(EmbeddedFile{.role = EmbeddedFile::Role::experiment,
                        .contents = ContentsWriter(file).add(std::as_bytes(std::span(text)))});
  const LoadedExperiment forged = unpack_experiment(file, scratch / "a/b");
  for (const Path& named : files_read_by(forged.experiment, forged.inputs))
    EXPECT_FALSE(std::filesystem::exists(named)) << named;
}

TEST_F(Safety, OpeningARecordingWritesNothingBesideIt) {
  SQLite::Database(recording.string(), SQLite::OPEN_READWRITE).exec("PRAGMA journal_mode = WAL");
  const SharedRecording open = open_recording(recording);
  EXPECT_THAT(values_of(*open, "a"), ElementsAre(3));
  EXPECT_THAT(names_in(scratch.path()), ElementsAre("run.bufscope", "work"));
}

TEST_F(Safety, NoOutputReplacesAnInput) {
  const std::string before = contents_of(recording);
  std::filesystem::create_symlink(recording, scratch / "link");
  for (const Path& output : {recording, scratch / "link", scratch / "work/h.h"}) {
    const Finished run = run_command({BUFSCOPE_CLI, "run", experiment, "--previous", recording, "-o", output});
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.err, says("which is an input"));
  }
  EXPECT_EQ(contents_of(recording), before);
}

TEST_F(Safety, LostOutputIsAFailure) {
  for (const char* words : {"report \"$1\"", "report \"$1\" --html", "devices --json", "--version"}) {
    const Finished run = run_command({"sh", "-c", fmt::format("\"$0\" {} >/dev/full", words), BUFSCOPE_CLI, recording});
    EXPECT_EQ(run.status, 2) << words;
    EXPECT_THAT(run.err, says("standard output"));
  }
}

TEST_F(Safety, ExportRefusesAStepPastTheEnd) {
  const auto export_step = [&](const char* step) {
    return run_command({BUFSCOPE_CLI, "export", recording, "--buffer", "a", "-o", scratch / "a.npy", "--step", step});
  };
  EXPECT_THAT(export_step("4").err, says("--step", "4", "the limit is 3"));
  EXPECT_FALSE(std::filesystem::exists(scratch / "a.npy"));
  EXPECT_EQ(export_step("3").status, 0);
}

TEST_F(Safety, ATemporaryFolderMayHaveASpaceAndIsLeftEmpty) {
  std::filesystem::create_directory(scratch / "my temp");
  for (const char* device : {"opencl:0", "sim"})
    EXPECT_EQ(
        run_command({"TMPDIR=" + (scratch / "my temp").string(), BUFSCOPE_CLI, "run", experiment, "--device", device})
            .status,
        0);
  EXPECT_THAT(names_in(scratch / "my temp"), IsEmpty());
}

/// Runs `work` in a child, which is to die in it.
void die_in(const std::function<void()>& work) {
  if (::fork() == 0) {
    work();
    ::_exit(0);
  }
  int status = 0;
  ::wait(&status);
  ASSERT_TRUE(WIFSIGNALED(status));
}

TEST(TemporaryFiles, GoWithAnInterruptedSaveOrWithTheNextAfterAKill) {
  const Scratch scratch;
  const Path target = scratch.write("a.txt", "old");
  const auto interrupt_with = [&](int signal) {
    die_in([&] {
      clean_up_temporary_files();
      save_atomically(target, [&](const Path&) { std::raise(signal); });
    });
  };
  interrupt_with(SIGTERM);
  EXPECT_THAT(names_in(scratch.path()), ElementsAre("a.txt"));
  interrupt_with(SIGKILL);
  EXPECT_EQ(names_in(scratch.path()).size(), 2U);
  EXPECT_EQ(contents_of(target), "old");

  // One save within another has a name of its own, and leaves the other's file alone.
  save_atomically(target, [&](const Path& partial) {
    File::create(partial).write_at(0, bytes_of('1'));
    save_text(scratch / "b.txt", "2");
  });
  EXPECT_EQ(contents_of(target) + contents_of(scratch / "b.txt"), "12");
  EXPECT_THAT(names_in(scratch.path()), ElementsAre("a.txt", "b.txt"));
}

TEST(TemporaryFiles, OfAKilledProgramGoAtTheNextStart) {
  const Scratch scratch;
  scratch.write("bufscope-master/mine.txt", "");
  die_in([&] {
    ::setenv("TMPDIR", scratch.path().c_str(), 1);
    const TemporaryFolder folder;
    save_text(folder.path() / "input", "");
    std::raise(SIGKILL);
  });
  EXPECT_EQ(names_in(scratch.path()).size(), 2U);
  EXPECT_EQ(run_command({"TMPDIR=" + scratch.path().string(), BUFSCOPE_CLI, "--version"}).status, 0);
  EXPECT_THAT(names_in(scratch.path()), ElementsAre("bufscope-master"));
  EXPECT_EQ(run_command({BUFSCOPE_CLI, "--version"}).status, 0);
  EXPECT_TRUE(std::filesystem::exists(scratch.path())) << "a living process holds it";
}

}  // namespace
}  // namespace bufscope::test

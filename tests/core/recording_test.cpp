#include <SQLiteCpp/Database.h>

#include <random>

#include "core/analysis/report.hpp"
#include "core/capture/lab_experiment.hpp"
#include "core/experiment/experiment_file.hpp"
#include "core/recording/stored_sweep.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/lab.hpp"
#include "tests/support/scratch.hpp"

namespace bufscope::test {
namespace {

const Path format_1 = Path(BUFSCOPE_SOURCE_DIR) / "tests/data/format-1";

Bytes noise(Int64 size) {
  std::mt19937 random(1);
  Bytes bytes(size);
  for (std::byte& byte : bytes) byte = static_cast<std::byte>(random());
  return bytes;
}

Path altered_sample(const Scratch& scratch, const char* statement) {
  Path path = scratch.write("altered.bufscope", contents_of(format_1 / "sample.bufscope"));
  SQLite::Database(path.string(), SQLite::OPEN_READWRITE).exec(statement);
  return path;
}

TEST(Recording, StoresEqualChunksOnceAndReadsAnyRange) {
  RecordingFile file;
  ContentsWriter writer(file);
  Bytes bytes = noise(3 * chunk_bytes + 5);
  const ContentsId first = writer.add(bytes);
  bytes[chunk_bytes] ^= std::byte{1};
  const ContentsId second = writer.add(bytes);
  EXPECT_THAT(file.contents(first).chunks, testing::ElementsAre(ChunkId{1}, ChunkId{2}, ChunkId{3}, ChunkId{4}));
  EXPECT_THAT(file.contents(second).chunks, testing::ElementsAre(ChunkId{1}, ChunkId{5}, ChunkId{3}, ChunkId{4}));

  ContentsReader reader(file, second);
  Bytes part(2 * chunk_bytes + 12);
  reader.read(chunk_bytes - 7, part);
  EXPECT_TRUE(std::ranges::equal(part, std::span(bytes).subspan(chunk_bytes - 7)));
  EXPECT_THROW(reader.read(chunk_bytes - 6, part), InputError);
}

TEST(Recording, ALaterLayoutCorrectsAnEarlierOne) {
  auto file = std::make_unique<RecordingFile>();
  const ObjectId id{1};
  const Layout corrected{16, Extent<2>(3, 5), {Scalar::u8, 3}, 20};
  file->add_event(ObjectCreated{.object = id, .name = "dump", .footprint = {0, 100, 0}});
  file->add_event(LayoutSet{0, id, id, {0, Extent<2>(1, 100), {Scalar::u8, 1}, 100}});
  file->add_event(LayoutSet{0, id, id, corrected});
  ASSERT_EQ(file->events(2, 10).size(), 1U);
  EXPECT_EQ(std::get<LayoutSet>(file->events(2, 10).front()).layout, corrected);
  EXPECT_EQ(Recording(std::move(file)).find_buffer("dump")->layout, corrected);
}

TEST(Recording, SavesAndOpensTheSame) {
  const Scratch scratch;
  const SharedRecording made = run_steps(
      opencl(),
      R"({"allocate": "a", "fill": {"file": "input.npy"}}, {"launch": "fill", "args": ["a", 3], "predicate": "x > y"})",
      format_1);
  made->save(scratch / "made.bufscope");
  const SharedRecording opened = Recording::open(scratch / "made.bufscope");
  EXPECT_EQ(report_json(*opened), report_json(*made));
  EXPECT_EQ(elements_of(*opened, "a"), elements_of(*made, "a"));
}

TEST(Recording, Format1OpensWhole) {
  const Scratch scratch;
  const SharedRecording recording = Recording::open(format_1 / "sample.bufscope");
  EXPECT_THAT(findings_of(*recording), testing::ElementsAre("unwritten dst", "leak src"));
  EXPECT_THAT(counts_of(*recording, "dst"), testing::ElementsAre(1, 2, 1, 0));
  EXPECT_THAT(values_of(*recording, "roi"), testing::ElementsAre(7, 7, 7, 7, 7, 7, 15, 16, 17, 7, 7, 7));
  EXPECT_EQ(recording->bitmap(recording->launches().front()).count(), 4);
  EXPECT_GE(recording->launches().front().samples_ms.size(), 6U);
  const LoadedExperiment unpacked = unpack_experiment(*recording, scratch.path());
  EXPECT_EQ(unpacked.experiment, load_experiment(format_1 / "sample.json").experiment);
  EXPECT_EQ(contents_of(unpacked.inputs.resolve("input.npy")), contents_of(format_1 / "input.npy"));
}

TEST(Recording, ACaptureOfFormat1OpensWhole) {
  const Scratch scratch;
  const SharedRecording recording = Recording::open(format_1 / "captured.bufscope");
  EXPECT_THAT(report_text(*recording),
              says("leak_events (subject.cpp:", "12 events made in launch", "clEnqueueCopyBufferRect",
                   "cols = 100, by = 0.1", "100 × 60 f32 · pitch 512 B · from the argument names"));
  EXPECT_THAT(counts_of(*recording, "buffer1"), testing::ElementsAre(1, 0));
  EXPECT_FLOAT_EQ(static_cast<float>(values_of(*recording, "buffer2")[0]), 5);
  EXPECT_THAT(experiment_text(
                  lab_experiment(*recording, choose_launch(*recording->capture(), "scale"), scratch.path()).experiment),
              says("-DT=float", "dst.pitch", "dst-after.npy"));
}

TEST(Recording, RefusesATruncatedFile) {
  const Scratch scratch;
  const std::string whole = contents_of(format_1 / "sample.bufscope");
  for (const std::size_t size : {std::size_t{100}, whole.size() / 2, whole.size() - 1}) {
    EXPECT_THAT(error_of([&] { return Recording::open(scratch.write("cut.bufscope", whole.substr(0, size))); }),
                says("cut.bufscope", "truncated"));
  }
  EXPECT_THAT(error_of([&] { return Recording::open(scratch.write("empty", "")); }), says("not a bufscope recording"));
}

TEST(Recording, ASweepKeptAloneIsCheckedWhenItIsRead) {
  Sweep sweep = Recording::open(format_1 / "sweep.bufscope")->sweep().value();
  const std::string text = encode_sweep(sweep);
  EXPECT_EQ(decode_sweep(text).points.back().rounds_ms, sweep.points.back().rounds_ms);
  EXPECT_THAT(error_of([&] { return decode_sweep(text.substr(0, text.size() / 2)); }), says("sweep is damaged"));
  sweep.devices.clear();
  EXPECT_THAT(error_of([&] { return decode_sweep(encode_sweep(sweep)); }), says("sweep is impossible"));
}

TEST(Recording, RefusesNewerForeignAndContradictoryFiles) {
  const Scratch scratch;
  const auto open_after = [&](const char* statement) {
    return error_of([&] { return elements_of(*Recording::open(altered_sample(scratch, statement)), "dst"); });
  };
  EXPECT_THAT(open_after("PRAGMA user_version = 2"), says("format 2", "format 1", "newer"));
  EXPECT_THAT(open_after("PRAGMA application_id = 7"), says("not a bufscope recording"));
  EXPECT_THAT(
      open_after(
          "UPDATE events SET json = json_set(json, '$.layout.pitch_bytes', 99999) WHERE json ->> 'event' = 'layout'"),
      says("damaged", "outside"));
  EXPECT_THAT(open_after("DELETE FROM events WHERE json ->> 'event' = 'created'"),
              says("damaged", "before it is created"));
  EXPECT_THAT(open_after("UPDATE chunks SET zstd = substr(zstd, 1, length(zstd) - 1)"),
              says("damaged", "does not unpack"));
}

}  // namespace
}  // namespace bufscope::test

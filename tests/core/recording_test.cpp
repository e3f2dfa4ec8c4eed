#include <SQLiteCpp/Database.h>

#include <random>

#include "core/dumps/dump.hpp"
#include "core/findings/judge.hpp"
#include "core/lab/experiment/experiment_file.hpp"
#include "core/programs/lab_experiment.hpp"
#include "core/recording/stored_sweep.hpp"
#include "core/report/report.hpp"
#include "core/trace/accesses.hpp"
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
  Recording recording;
  ContentsWriter writer(recording);
  Bytes bytes = noise(3 * chunk_bytes + 5);
  writer.add(bytes);
  bytes[chunk_bytes] ^= std::byte{1};
  const ContentsId second = writer.add(bytes);
  EXPECT_THAT(recording.contents[0].chunks, testing::ElementsAre(ChunkId{1}, ChunkId{2}, ChunkId{3}, ChunkId{4}));
  EXPECT_THAT(recording.contents[1].chunks, testing::ElementsAre(ChunkId{1}, ChunkId{5}, ChunkId{3}, ChunkId{4}));

  ContentsReader reader = recording.reader(second);
  Bytes part(2 * chunk_bytes + 12);
  reader.read(chunk_bytes - 7, part);
  EXPECT_TRUE(std::ranges::equal(part, std::span(bytes).subspan(chunk_bytes - 7)));
  EXPECT_THROW(reader.read(chunk_bytes - 6, part), InputError);
}

TEST(Recording, StoresAnySetOfBytesExactly) {
  std::mt19937 random(1);
  const Footprint footprint{64, 1000, 13};
  const StridedRuns rows = runs_of(footprint, {0, Extent<2>(10, 70), {Scalar::u8}, 100});
  for (int i = 0; i < 200; ++i) {
    ByteMask mask(footprint.total_bytes(), i % 2 == 0 ? rows : StridedRuns());
    for (int change = 0; change < i % 5; ++change) {
      const auto begin = static_cast<Int64>(random() % mask.size());
      const StridedRuns run = StridedRuns::between(begin, begin + static_cast<Int64>(random() % 200));
      if (random() % 2 == 0) {
        mask -= run;
      } else {
        mask |= ByteMask(mask.size(), run);
      }
    }
    Recording recording;
    const StoredBytes stored = ContentsWriter(recording).add(mask, {rows});
    const ByteMask read = recording.mask(stored, footprint);
    EXPECT_TRUE((read - mask).empty() && (mask - read).empty()) << i;
    EXPECT_TRUE(i % 10 != 0 || recording.contents.empty()) << "whole rows need no bits";
  }
}

TEST(Recording, ADumpSavesWithItsLayoutAndBytes) {
  const Scratch scratch;
  const Path dump = scratch.write("a_3x2_u8_pitch4.raw", "abc.def.");
  open_dump(dump).recording()->save(scratch / "a.bufscope");
  std::filesystem::remove(dump);
  const SharedRecording saved = open_recording(scratch / "a.bufscope");
  EXPECT_EQ(saved->objects.at(0).layout->pitch_bytes, 4);
  EXPECT_THAT(values_of(*saved, saved->objects[0].name), testing::ElementsAre('a', 'b', 'c', 'd', 'e', 'f'));
  EXPECT_THAT(report_text(*saved), says("3 × 2 u8"));
}

TEST(Recording, IsStoredInTablesWithAColumnForEachFigure) {
  SQLite::Database database((format_1 / "../format-2/captured.bufscope").string());
  const auto ask = [&](const char* query) { return database.execAndGet(query).getString(); };
  EXPECT_EQ(ask("SELECT text FROM launches JOIN texts ON texts.rowid = name WHERE text = 'scale'"), "scale");
  EXPECT_EQ(ask("SELECT layout_pitch_bytes FROM layouts JOIN objects ON id = object WHERE name = 'buffer1'"), "512");
}

TEST(Recording, EachOfFormat1IsTheSameAfterSavingItAsFormat2) {
  const Scratch scratch;
  for (const char* name : {"sample", "simulated", "sweep", "captured"}) {
    const SharedRecording old = open_recording(format_1 / fmt::format("{}.bufscope", name));
    old->save(scratch / "new.bufscope");
    const SharedRecording saved = open_recording(scratch / "new.bufscope");
    EXPECT_EQ(saved->file->format(), 2);
    EXPECT_EQ(report_json(*saved), report_json(*old)) << name;
    for (const RecordedObject& object : old->objects) {
      if (object.snapshots.empty()) continue;
      EXPECT_EQ(elements_of(*saved, object.name), elements_of(*old, object.name));
    }
  }
}

TEST(Recording, FindingsOfFormat1StayAsTheyWereSaved) {
  const SharedRecording old = open_recording(format_1 / "sample.bufscope");
  const Finding& unwritten = old->findings.at(0);
  EXPECT_EQ(marked_bytes(*old, unwritten).count(), unwritten.bytes);
  const RecordedObject& dst = *old->find_buffer("dst");
  const SharedRecording corrected = with_layout(*old, dst.id, {0, Extent<2>(1, 1), {Scalar::u8}, 1});
  const std::string before = findings_text(*old);
  EXPECT_THAT(findings_text(*corrected), says(before.substr(0, before.find("Not checked")), "the corrected layout"));
}

TEST(Recording, Format2OpensWhole) {
  const Path format_2 = format_1 / "../format-2";
  const SharedRecording lab = open_recording(format_2 / "simulated.bufscope");
  EXPECT_THAT(findings_of(*lab),
              testing::ElementsAre("padding-write dst", "uninitialized-read taps", "invalid-copy dst", "mismatch dst",
                                   "double-release dst", "leak src"));
  EXPECT_THAT(values_of(*lab, "launches"), testing::ElementsAre(1));
  EXPECT_THAT(history_of(sim::Replay(lab, 4), lab->find_buffer("launches")->id, {}).touches, testing::SizeIs(2));
  EXPECT_THAT(report_text(*open_recording(format_2 / "captured.bufscope")), says("12 events made in launch"));
  const SharedRecording checked = open_recording(format_2 / "checked.bufscope");
  EXPECT_THAT(report_text(*checked), says("main.cu:10: error: d_image", "row[x] = x + 2 * y;", "pitch of 512"));
  EXPECT_THAT(history_of(sim::Replay(checked, 2), checked->find_buffer("buffer1")->id, {}).touches, testing::SizeIs(1));
  EXPECT_GE(open_recording(format_2 / "sweep.bufscope")->sweep.value().points.size(), 2U);
  EXPECT_THAT(values_of(*open_recording(format_2 / "dump.bufscope"), "data"), testing::Not(testing::IsEmpty()));
}

TEST(Recording, SavesAndOpensTheSame) {
  const Scratch scratch;
  const SharedRecording made = run_steps(
      opencl(),
      R"({"allocate": "a", "fill": {"file": "input.npy"}}, {"launch": "fill", "args": ["a", 3], "predicate": "x > y"})",
      format_1);
  made->save(scratch / "made.bufscope");
  const SharedRecording opened = open_recording(scratch / "made.bufscope");
  EXPECT_EQ(report_json(*opened), report_json(*made));
  EXPECT_EQ(elements_of(*opened, "a"), elements_of(*made, "a"));
}

TEST(Recording, Format1OpensWhole) {
  const Scratch scratch;
  const SharedRecording recording = open_recording(format_1 / "sample.bufscope");
  EXPECT_THAT(findings_of(*recording), testing::ElementsAre("unwritten dst", "leak src"));
  EXPECT_THAT(counts_of(*recording, "dst"), testing::ElementsAre(1, 2, 1, 0));
  EXPECT_THAT(values_of(*recording, "roi"), testing::ElementsAre(7, 7, 7, 7, 7, 7, 15, 16, 17, 7, 7, 7));
  EXPECT_EQ(recording->bitmap(recording->tilings.front()).count(), 4);
  EXPECT_GE(recording->timings.front().samples_ms.size(), 6U);
  const LoadedExperiment unpacked = unpack_experiment(*recording, scratch.path());
  EXPECT_EQ(unpacked.experiment, load_experiment(format_1 / "sample.json").experiment);
  EXPECT_EQ(contents_of(unpacked.inputs.resolve("input.npy")), contents_of(format_1 / "input.npy"));
}

TEST(Recording, ACaptureOfFormat1OpensWhole) {
  const Scratch scratch;
  const SharedRecording recording = open_recording(format_1 / "captured.bufscope");
  EXPECT_THAT(report_text(*recording),
              says("leak_events (subject.cpp:", "12 events made in launch", "clEnqueueCopyBufferRect",
                   "cols = 100, by = 0.1", "100 × 60 f32 · pitch 512 B · from the argument names"));
  EXPECT_THAT(counts_of(*recording, "buffer1"), testing::ElementsAre(1, 0));
  EXPECT_FLOAT_EQ(static_cast<float>(values_of(*recording, "buffer2")[0]), 5);
  EXPECT_THAT(
      experiment_text(lab_experiment(*recording, choose_launch(*recording, "scale"), scratch.path()).experiment),
      says("-DT=float", "dst.pitch", "dst-after.npy"));
}

TEST(Recording, RefusesATruncatedFile) {
  const Scratch scratch;
  const std::string whole = contents_of(format_1 / "sample.bufscope");
  for (const std::size_t size : {std::size_t{100}, whole.size() / 2, whole.size() - 1}) {
    EXPECT_THAT(error_of([&] { return open_recording(scratch.write("cut.bufscope", whole.substr(0, size))); }),
                says("cut.bufscope", "truncated"));
  }
  EXPECT_THAT(error_of([&] { return open_recording(scratch.write("empty", "")); }), says("not a bufscope recording"));
}

TEST(Recording, ASweepKeptAloneIsCheckedWhenItIsRead) {
  Sweep sweep = open_recording(format_1 / "sweep.bufscope")->sweep.value();
  const std::string text = encode_sweep(sweep);
  EXPECT_EQ(decode_sweep(text).points.back().rounds_ms, sweep.points.back().rounds_ms);
  EXPECT_THAT(error_of([&] { return decode_sweep(text.substr(0, text.size() / 2)); }), says("sweep is damaged"));
  sweep.devices.clear();
  EXPECT_THAT(error_of([&] { return decode_sweep(encode_sweep(sweep)); }), says("sweep is impossible"));
}

TEST(Recording, RefusesNewerForeignAndContradictoryFiles) {
  const Scratch scratch;
  const auto open_after = [&](const char* statement) {
    return error_of([&] { return elements_of(*open_recording(altered_sample(scratch, statement)), "dst"); });
  };
  EXPECT_THAT(open_after("PRAGMA user_version = 3"), says("format 3", "format 2", "newer"));
  EXPECT_THAT(open_after("PRAGMA application_id = 7"), says("not a bufscope recording"));
  EXPECT_THAT(
      open_after(
          "UPDATE events SET json = json_set(json, '$.layout.pitch_bytes', 99999) WHERE json ->> 'event' = 'layout'"),
      says("damaged", "needs"));
  EXPECT_THAT(
      open_after(
          "UPDATE events SET json = json_set(json, '$.layout.pitch_bytes', 1e99) WHERE json ->> 'event' = 'layout'"),
      says("damaged", "1e+99 is out of range"));
  EXPECT_THAT(open_after("DELETE FROM events WHERE json ->> 'event' = 'created'"),
              says("damaged", "before it is created"));
  EXPECT_THAT(open_after("UPDATE chunks SET zstd = substr(zstd, 1, length(zstd) - 1)"),
              says("damaged", "does not unpack"));
}

}  // namespace
}  // namespace bufscope::test

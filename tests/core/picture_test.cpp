#include <cmath>

#include "core/picture/bitmap_cells.hpp"
#include "core/picture/cell_text.hpp"
#include "core/picture/histogram.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/lab.hpp"
#include "tests/support/scratch.hpp"

namespace bufscope::test {
namespace {

BufferScene scene_of(const SharedRecording& recording, const char* name, StepNumber step, bool before = false) {
  return BufferScene({recording, recording->find_buffer(name)->allocation, step, 0, before});
}

/// One character a cell: # where it has the flag.
std::string map_of(const BufferScene& scene, const Region& cells, Cell::Flag flag) {
  std::string map;
  for (const Cell& cell : summarise(scene, 0, cells).cells) {
    map += cell.has(flag) ? '#' : '.';
    if ((std::ssize(map) + 1) % (cells.extent[1] + 1) == 0) map += ' ';
  }
  return map;
}

TEST(Histogram, AFewHugeValuesLeaveTheColoursToTheRest) {
  const SharedRecording recording = run_steps(opencl(), R"(
    {"allocate": "a", "width": 10, "height": 1, "type": "f32", "fill": "ramp"},
    {"launch": "fill", "args": ["a", -1e38], "predicate": "x >= 8"},
    {"launch": "fill", "args": ["a", -1e38], "predicate": "x >= 2"})");
  const auto range_after = [&](StepNumber step) {
    const BufferScene scene = scene_of(recording, "a", step);
    return make_histogram(scene, {{}, Extent<2>(1, 10)}, build_pyramid(scene, {})).range;
  };
  EXPECT_EQ(range_after(2), (ValueRange{0, 7}));
  EXPECT_EQ(range_after(3), (ValueRange{-1e38F, 1}));
}

TEST(Histogram, TakesItsRangeFromFindingsWhereThereIsNothingElse) {
  const Scratch scratch;
  scratch.write("k.cl", "kernel void k(global int* a) { a[get_global_id(0) % 4] = 10 + get_global_id(0); }");
  const SharedRecording recording = run_steps(simulator(), R"(
    {"allocate": "a", "width": 4, "height": 1, "type": "i32"},
    {"launch": "k", "source": "k.cl", "block": [8], "grid": [1], "args": ["a"]})",
                                              scratch.path());
  ASSERT_THAT(errors_of(*recording), testing::ElementsAre("race a"));
  const BufferScene scene = scene_of(recording, "a", 2);
  EXPECT_GE(make_histogram(scene, {{}, Extent<2>(1, 4)}, build_pyramid(scene, {})).range.low, 10);
}

TEST(BufferScene, MarksWhatATransposedLaunchDidInAView) {
  const SharedRecording recording = run_steps(opencl(), R"(
    {"allocate": "src", "width": 3, "height": 2, "type": "u16", "fill": "ramp"},
    {"allocate": "dst", "width": 3, "height": 3, "type": "u16", "pitch": 9},
    {"view": "roi", "of": "dst", "x": 1},
    {"launch": "transpose", "args": ["src", "roi"], "predicate": {"bits": "110 001"}, "must_write": ["roi"]})");
  const BufferScene scene = scene_of(recording, "dst", 4);
  const Region rows{{}, Extent<2>(3, 5)};
  EXPECT_EQ(scene.bounds().extent[1], 5);
  EXPECT_EQ(map_of(scene, rows, Cell::predicate_on), ".#... .#... ..#.. ");
  EXPECT_EQ(map_of(scene, rows, Cell::changed), ".#... .#... ..#.. ");
  EXPECT_EQ(map_of(scene, rows, Cell::finding), "..#.. ..#.. .#... ");
  EXPECT_EQ(map_of(scene, rows, Cell::uninitialised), "#.#.. #.#.. ##... ");
  EXPECT_EQ(map_of(scene_of(recording, "dst", 4, true), rows, Cell::uninitialised), "###.. ###.. ###.. ");
  EXPECT_EQ(build_pyramid(scene).front().at(Index<2>(2, 2)).values[0], 5);

  const CellText text = describe_cell(scene, Index<2>(2, 2), Radix::hex);
  EXPECT_EQ(text.heading, "x 2, y 2 · element");
  EXPECT_THAT(join(text.lines),
              says("2 × 9 + 2 × 2", "22 B (0x16)", "before uninitialised", "after  0005", "05 00", "predicate on"));
  EXPECT_EQ(describe_cell(scene, Index<2>(0, 4), Radix::hex).heading, "x 4, y 0 · padding");
  EXPECT_EQ(describe_cell(scene, scene.bounds().origin, Radix::hex).heading, "x 0, y -456 · front guard");
}

TEST(Pyramid, KeepsOneOddCellAtEveryLevel) {
  const SharedRecording recording = run_steps(opencl(), R"(
    {"allocate": "a", "width": 700, "height": 333, "type": "f32", "pitch": "pad:3", "fill": 1},
    {"launch": "fill", "args": ["a", "nan"], "predicate": "x == 699 && y == 200"},
    {"launch": "fill", "args": ["a", -50], "predicate": "x == 13 && y == 332"})");
  const BufferScene scene = scene_of(recording, "a", 3);
  const Pyramid pyramid = build_pyramid(scene, {}, 20'000);
  EXPECT_EQ(pyramid.front().level, 2);
  for (const CellBlock& block : pyramid) {
    const Cell& odd = block.at(Index<2>(332 >> block.level, 13 >> block.level));
    EXPECT_TRUE(odd.has(Cell::changed) && odd.values[1] == -50 && odd.values[2] == 1) << block.level;
    EXPECT_TRUE(block.at(Index<2>(200 >> block.level, 699 >> block.level)).has(Cell::not_a_number));
    EXPECT_EQ(std::ranges::count_if(block.cells, [](const Cell& cell) { return cell.has(Cell::not_a_number); }), 1);
  }
  const Histogram histogram = make_histogram(scene, {{}, Extent<2>(333, 700)}, pyramid);
  EXPECT_EQ(histogram.range, (ValueRange{-50, 1}));
  EXPECT_EQ(histogram.bins.front(), 1);
  EXPECT_EQ(histogram.bins.back(), 700 * 333 - 2);
  EXPECT_TRUE(summarise_rows(scene, {Index<2>(332, 0), Extent<2>(1, 701)}, 100).at(1).has(Cell::changed));

  std::stop_source stop;
  stop.request_stop();
  EXPECT_THROW(static_cast<void>(build_pyramid(scene, stop.get_token())), Cancelled);
}

TEST(BitmapCells, RepacksAWord) {
  PredicateBitmap bitmap(Extent<2>(2, 15));
  bitmap.set(Index<2>(1, 13), false);
  EXPECT_EQ(BitmapCells(bitmap).repacked_word(1, 0, {8, 0}), 0x5FFFU);
  EXPECT_EQ(BitmapCells(bitmap).repacked_word(1, 1, {3, 4}), 0x50U);
}

TEST(Places, AreCellsOrOffsets) {
  const auto place = [](const char* text) {
    return parse_place(text, {0, Extent<2>(750, 1000), {}, 4096}, {8192, 3'072'000, 8192});
  };
  EXPECT_EQ(place("1000, 3"), Index<2>(3, 1000));
  EXPECT_EQ(place("0x3FA0"), Index<2>(3, 1000));
  EXPECT_EQ(place("-1"), Index<2>(-1, 1023));
  EXPECT_THAT(error_of([&] { place("1024, 0"); }), says("x", "1023"));
  EXPECT_THAT(error_of([&] { place("here"); }), says("here"));
}

}  // namespace
}  // namespace bufscope::test

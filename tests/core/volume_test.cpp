// Buffers with a depth and a slice pitch.

#include "core/arrays/export.hpp"
#include "core/arrays/npy.hpp"
#include "core/picture/cell_text.hpp"
#include "core/picture/slice_sheet.hpp"
#include "core/recording/recorded_elements.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/lab.hpp"
#include "tests/support/scratch.hpp"

namespace bufscope::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

const std::string padded_volume =
    R"({"allocate": "v", "width": 3, "height": 2, "depth": 4, "type": "i32", "pitch": 16, "slice_pitch": 48, "fill": "ramp"})";

TEST(Volumes, AKernelThatForgetsTheSlicePitchWritesPaddingOnAnyDevice) {
  const Scratch scratch;
  scratch.write("k.cl",
                "kernel void k(global int* v, int row, int slice) { v[get_global_id(2) * slice + get_global_id(1) * "
                "row + get_global_id(0)] = -1; }");
  for (ProgramCache* device : {&opencl(), &simulator()}) {
    const auto with = [&](const std::string& slice) {
      const std::string steps = fmt::format(
          R"({}, {{"launch": "k", "source": "k.cl", "block": [3, 2], "must_write": ["v"], "args": ["v", "v.stride", "{}"]}})",
          padded_volume, slice);
      return run_steps(*device, steps, scratch.path());
    };
    const SharedRecording right = with("v.slice_stride");
    EXPECT_THAT(errors_of(*right), IsEmpty());
    EXPECT_EQ(values_of(*right, "v"), std::vector<double>(24, -1));
    const SharedRecording wrong = with("v.stride * v.height");
    ASSERT_THAT(errors_of(*wrong), ElementsAre("padding-write v", "unwritten v"));
    EXPECT_THAT(wrong->findings[0].message, says("24 B written into row or slice padding", "slice 0, row 2, byte 0"));
    EXPECT_THAT(wrong->findings[0].hint, says("32 B apart", "48 B apart"));
  }
}

TEST(Volumes, ViewsCopiesFilesAndComparisonsSkipThePaddingBetweenSlices) {
  const Scratch scratch;

  const SharedRecording first = run_steps(opencl(), padded_volume);
  RecordedElements saved(*first, "v");
  export_array(saved, scratch / "v.npy", ExportFormat::npy);
  EXPECT_THAT(contents_of(scratch / "v.npy"), says("(4, 2, 3)"));

  const SharedRecording recording = run_steps(opencl(), padded_volume + R"(,
    {"allocate": "loaded", "depth": 4, "fill": {"file": "v.npy"}}, {"compare": "loaded", "with": "v"},
    {"view": "part", "of": "v", "x": 1, "y": 1, "z": 2},
    {"allocate": "box", "width": 1, "height": 1, "depth": 2, "type": "i32"},
    {"copy2d": "box", "from": "v", "src_origin": [8, 1, 2], "must_write": ["box"]},
    {"launch": "fill", "args": ["part", 0]}, {"compare": "v", "with": {"file": "v.npy"}})",
                                              scratch.path());
  EXPECT_EQ(recording->find_buffer("loaded")->layout->depth(), 4);
  EXPECT_THAT(values_of(*recording, "box"), ElementsAre(17, 23));
  ASSERT_THAT(errors_of(*recording), ElementsAre("mismatch v"));
  EXPECT_THAT(recording->findings[0].message, says("2 of 24", "x 1, y 1, z 2"));
  EXPECT_EQ(recording->findings[0].first, (RowByte{7, 4}));

  const CellText cell =
      describe_cell(BufferScene({recording, recording->find_buffer("v")->id, 1}), Index<2>(7, 1), Radix::decimal);
  EXPECT_EQ(cell.heading, "x 1, y 1, z 2 · element");
  EXPECT_THAT(cell.lines.at(1), says("2 × 48 + 1 × 16 + 1 × 4"));
}

TEST(Volumes, ThreeSidesOfAFileStayChannelsUnlessTheyCannotBe) {
  const Scratch scratch;
  write_npy(scratch / "a.npy", Extent<2>(2, 3), {Scalar::u8, 20}, std::vector<std::uint8_t>(120));
  EXPECT_EQ(describe(open_npy_for_buffer(scratch / "a.npy", false, {})->shape()), "3 × 2 u8x20");
  EXPECT_EQ(describe(open_npy_for_buffer(scratch / "a.npy", true, {})->shape()), "20 × 3 × 2 u8");
  EXPECT_EQ(describe(open_npy_for_buffer(scratch / "a.npy", false, 1)->shape()), "20 × 3 × 2 u8");
}

TEST(Volumes, BadSlicesAreRefusedWithTheirNumbers) {
  const auto refusal = [](const std::string& keys, const std::string& more = "") {
    return error_of([&] {
      return run_steps(opencl(),
                       R"({"allocate": "v", "width": 4, "height": 3, "type": "u8", "pitch": 8, )" + keys + '}' + more);
    });
  };
  EXPECT_THAT(refusal(R"("depth": 2, "slice_pitch": 30)"), says("slice_pitch", "30 B", "8 B", "rows:4"));
  EXPECT_THAT(refusal(R"("depth": 2, "slice_pitch": "rows:2")"), says("2 rows", "needs 3"));
  EXPECT_THAT(refusal(R"("depth": 2000000000)"), says("depth", "limit"));
  EXPECT_THAT(refusal(R"("depth": 2)", R"(, {"view": "w", "of": "v", "z": 2})"), says("z", "2"));
  EXPECT_THAT(refusal(R"("depth": 2, "slice_pitch": 32)", R"(, {"launch": "fill", "args": ["v", 0]})"),
              says("between its slices"));
}

TEST(Volumes, ASheetGivesEachCellOnePlace) {
  const Layout layout = Layout{0, Extent<2>(5, 7), {Scalar::u8}, 9}.stacked(7, 6);
  const Region bounds = cell_bounds(layout, guarded_footprint(layout, 64));
  const SliceSheet sheet(layout, bounds, {}, 2);
  Int64 shown = 0;
  for (Int64 i = 0; i < sheet.places().extent.size(); ++i) {
    const Index<2> place(i / sheet.places().extent[1], i % sheet.places().extent[1]);
    const std::optional<Index<2>> cell = sheet.cell_at(place);
    if (!cell) continue;
    EXPECT_EQ(sheet.place_of(*cell), place);
    ++shown;
  }
  EXPECT_EQ(shown, layout.size_bytes());
  EXPECT_GT(sheet.places().extent[1], sheet.places().extent[0]);
  const SliceSheet one(layout, bounds, {SliceChoice::Kind::one, 3}, 2);
  EXPECT_EQ(one.cell_at(Index<2>(1, 2)), Index<2>(19, 2));
  EXPECT_EQ(one.place_of(Index<2>(0, 0)), std::nullopt);
}

}  // namespace
}  // namespace bufscope::test

// Findings follow from facts and layouts, so another layout gives other findings with no new run.
#include "core/programs/layouts.hpp"
#include "core/report/report.hpp"
#include "tests/simulator/harness.hpp"

namespace bufscope::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// `a` is 64 × 4 i32 at a pitch of 512 B. This writes `width` elements of each row.
std::string filling(int width) {
  return fmt::format(
      "kernel void k(global int* a) {{\n for (int x = get_global_id(0); x < {}; x += 64)\n"
      "  a[get_global_id(1) * 128 + x] = 7;\n}}",
      width);
}

constexpr const char* on_each_row = R"("args": ["a"], "block": [64], "grid": [1, 4])";

TEST(Judge, AWiderLayoutClearsAPaddingWriteAndANarrowerOneMakesIt) {
  const SharedRecording wrong = run_kernel("k.cl", filling(70), on_each_row);
  ASSERT_THAT(errors_of(*wrong), ElementsAre("padding-write a"));
  EXPECT_THAT(errors_of(*with_layout(*wrong, "a", "70x4 pitch 512")), IsEmpty());

  const SharedRecording right = run_kernel("k.cl", filling(64), on_each_row);
  ASSERT_THAT(errors_of(*right), IsEmpty());
  const SharedRecording narrowed = with_layout(*right, "a", "60x4 pitch 512");
  ASSERT_THAT(errors_of(*narrowed), ElementsAre("padding-write a"));
  const Finding& finding = narrowed->findings[0];
  EXPECT_THAT(finding.message, says("a: 64 B written into row padding", "row 0, byte 240", "thread 60", "k.cl:3"));
  EXPECT_THAT(finding.hint, says("No guard on x"));
  EXPECT_EQ(marked_bytes(*narrowed, finding).count(), 64);
  EXPECT_THAT(errors_of(*right), IsEmpty()) << "the original stays";

  const Scratch scratch;
  narrowed->save(scratch / "a.bufscope");
  EXPECT_EQ(report_json(*open_recording(scratch / "a.bufscope")), report_json(*narrowed));
}

TEST(Judge, ACorrectionGivesWhatARunAtThatLayoutGives) {
  const Scratch scratch;
  scratch.write("k.cl", R"(kernel void k(global const int* src, global int* dst) {
    int at = get_global_id(1) * 32 + get_global_id(0);
    dst[at] = src[at] + 1; })");
  const auto run_at = [&](int width, int height) {
    return run_steps(simulator(),
                     fmt::format(R"(
      {{"allocate": "src", "width": {}, "height": {}, "type": "i32", "pitch": 128, "fill": 1}},
      {{"allocate": "dst", "like": "src", "pitch": 128, "fill": 0}},
      {{"launch": "k", "source": "k.cl", "args": ["src", "dst"], "block": [20, 1], "grid": [1, 5], "must_write": ["dst"]}})",
                                 width, height),
                     scratch.path());
  };
  const SharedRecording first = run_at(32, 6);
  for (const int width : {1, 19, 20, 21}) {
    const std::string layout = fmt::format("{}x6 pitch 128", width);
    const SharedRecording corrected = with_layout(*with_layout(*first, "src", layout), "dst", layout);
    // Only a run that knows the padding follows the values from it.
    std::string expected = findings_text(*run_at(width, 6));
    const std::string use = "; the value reaches global memory at k.cl:3";
    if (width < 20) expected.erase(expected.find(use), use.size());
    EXPECT_EQ(findings_text(*corrected), expected) << width;
  }
}

TEST(Judge, ARealDevicesWritesAreJudgedAgainToo) {
  const SharedRecording run = run_steps(opencl(), R"(
    {"allocate": "a", "width": 8, "height": 2, "type": "u8", "pitch": 16}, {"launch": "fill", "args": ["a", 1], "allow": ["unwritten"],
     "must_write": ["a"]})");
  EXPECT_THAT(with_layout(*run, "a", "6x2 pitch 16")->findings.at(0).message,
              says("at least 4 B written into row padding"));
  const SharedRecording widened = with_layout(*run, "a", "9x2 pitch 16");
  EXPECT_THAT(widened->findings, IsEmpty());
  EXPECT_EQ(widened->allowed_findings.size(), 1U);
  EXPECT_THAT(error_of([&] { return with_layout(*run, "a", "17x2"); }), says("34 B", "32 B"));
}

TEST(Judge, HintsServeReads) {
  const auto hint_for = [](const std::string& row_start, int pitch) {
    const SharedRecording recording = run_kernel(
        "k.cl",
        fmt::format("kernel void k(global int* a, global const uchar* src, int pitch) {{"
                    " int x = get_global_id(0), y = get_global_id(1);"
                    " if (x < 50) a[y * 128 + x] = ((global const int*)({}))[x]; }}",
                    row_start),
        R"("args": ["a", "src", "src.pitch"], "block": [64], "grid": [1, 4])",
        fmt::format(R"({{"allocate": "src", "width": 50, "height": 4, "type": "i32", "pitch": {}, "fill": 1}},)",
                    pitch));
    for (const Finding& finding : recording->findings) {
      if (finding.kind == FindingKind::padding_read || finding.kind == FindingKind::out_of_bounds_read)
        return finding.hint;
    }
    return std::string("no finding");
  };
  EXPECT_EQ(hint_for("src + y * pitch", 256), "no finding");
  EXPECT_THAT(hint_for("src + y * 200", 256), says("Width used as the pitch", "rows are read 200 B apart"));
  EXPECT_THAT(hint_for("src + y * pitch * 4", 256), says("Byte pitch used as an element stride"));
  EXPECT_THAT(hint_for("src + y * (pitch / 4)", 256), says("Element stride used as a byte pitch"));
  EXPECT_THAT(hint_for("src + y * (pitch / 4 * 4)", 258), says("not a whole number of elements"));
  EXPECT_THAT(hint_for("src + y * pitch + 4", 256), says("Index off by one", "read one place too late"));
  EXPECT_EQ(hint_for("src + y * pitch + 8", 256), "") << "a neighbour's element is no mistake in the pitch";
}

TEST(Judge, EachNameThatIsGoneIsAFindingOfItsOwn) {
  const SharedRecording recording = run_steps(simulator(), R"(
    {"allocate": "a", "width": 2, "height": 2, "type": "u8"}, {"allocate": "b", "like": "a"},
    {"release": "a"}, {"release": "b"}, {"launch": "copy", "args": ["a", "b"]}, {"launch": "copy", "args": ["a", "b"]})");
  EXPECT_THAT(findings_of(*recording),
              ElementsAre("use-after-release a", "use-after-release b", "use-after-release a", "use-after-release b"));
  EXPECT_THAT(recording->findings[1].message, says("b: used by launch in step 5", "released in step 4"));
}

}  // namespace
}  // namespace bufscope::test

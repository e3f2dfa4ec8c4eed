// Each hint, from a real kernel that has the mistake, and from kernels that do not.
#include "tests/support/expect.hpp"
#include "tests/support/lab.hpp"
#include "tests/support/scratch.hpp"

namespace bufscope::test {
namespace {

struct Subject {
  const char* type;
  int element_bytes;
  int width;
  int height;
  int pitch_bytes;
};

class Hints : public testing::TestWithParam<Subject> {
 protected:
  /// The distinct hints of a kernel that writes element (row, column) at `row * step` bytes wherever `guard` holds.
  std::string hints(const std::string& guard, const std::string& step = "pitch", const std::string& place = "y, x",
                    bool must_write = true) {
    const Subject& subject = GetParam();
    scratch_.write("k.cl", fmt::format(R"(
      #define PUT(row, column) for (int i = 0; i < {0}; ++i) dst[(row) * (long)({1}) + (column) * {0} + i] = 1
      kernel void k(global uchar* dst, int pitch, int w, int h) {{ const int x = get_global_id(0), y = get_global_id(1), size = {0}; if ({2}) PUT({3}); }})",
                                       subject.element_bytes, step, guard, place));
    const SharedRecording recording = run_steps(
        *device,
        fmt::format(R"({{"allocate": "dst", "width": {}, "height": {}, "type": "{}", "pitch": {}, "fill": 0}},
                       {{"launch": "k", "source": "k.cl", "args": ["dst", "dst.pitch", "dst.width", "dst.height"], "block": [16, 4], "must_write": [{}]}})",
                    subject.width, subject.height, subject.type, subject.pitch_bytes, must_write ? "\"dst\"" : ""),
        scratch_.path());
    if (recording->findings.empty()) return "no finding";
    for (const Finding& finding : recording->findings) {
      if (finding.kind == FindingKind::uncoalesced) continue;
      EXPECT_EQ(finding.hint, recording->findings.front().hint);
    }
    return recording->findings.front().hint;
  }

  const std::string inside = "x < w && y < h";
  ProgramCache* device = &opencl();

 private:
  Scratch scratch_;
};

using testing::StartsWith;

TEST(Hint, OneElementOfARowIsNoSwap) {
  const Scratch scratch;
  scratch.write("k.cl", "kernel void k(global int* total) { total[0] = 1; }");
  const SharedRecording recording =
      run_steps(opencl(), R"({"allocate": "total", "width": 101, "height": 1, "type": "i32"},
    {"launch": "k", "source": "k.cl", "args": ["total"], "must_write": ["total"]})",
                scratch.path());
  EXPECT_EQ(recording->findings.at(0).hint, "");
}

TEST_P(Hints, NameEachMistake) {
  EXPECT_THAT(hints("x <= w && y < h"), says("Guard off by one", "x <= width"));
  EXPECT_THAT(hints("x < w && y <= h", "pitch", "y, x", false), says("Guard off by one", "y <= height"));
  EXPECT_THAT(hints("true"), StartsWith("No guard:"));
  EXPECT_THAT(hints("y < h", "pitch", "y, x", false), StartsWith("No guard on x"));
  EXPECT_THAT(hints(inside, "w * size"), StartsWith("Width used as the pitch"));
  EXPECT_THAT(hints(inside, "pitch", "x, y"), StartsWith("x and y are swapped"));
  EXPECT_THAT(hints("x < w / 4 * 4 && y < h"),
              says("Tail dropped", fmt::format("last {} element", GetParam().width % 4)));
  const bool bytes = GetParam().element_bytes == 1;
  EXPECT_THAT(hints(inside, "pitch * size"), StartsWith(bytes ? "no finding" : "Byte pitch used as an element stride"));
  const bool whole = GetParam().pitch_bytes % GetParam().element_bytes == 0;
  EXPECT_THAT(hints(inside, "pitch / size * size"),
              StartsWith(whole ? "no finding" : "The pitch is not a whole number"));
}

TEST_P(Hints, TellAWrongIndexFromAWrongGuard) {
  EXPECT_THAT(hints(inside, "pitch", "y, x + 1"), says("Index off by one", "x + 1"));
  EXPECT_THAT(hints(inside, "pitch", "y, x - 1"), says("Index off by one", "x - 1"));
  EXPECT_THAT(hints(inside, "pitch", "y + 1, x"), says("Index off by one", "y + 1"));
  EXPECT_THAT(hints(inside, "pitch", "y - 1, x"), says("Index off by one", "y - 1"));
  // The simulator sees every write, so it needs no must_write.
  device = &simulator();
  EXPECT_THAT(hints(inside, "pitch", "y + 1, x", false), says("Index off by one", "y + 1"));
  EXPECT_THAT(hints("x < w && y <= h", "pitch", "y, x", false), says("Guard off by one", "y <= height"));
}

TEST_P(Hints, StaySilentForOtherShapes) {
  EXPECT_EQ(hints(inside), "no finding");
  EXPECT_EQ(hints("x < w + (y & 1) && y < h"), "");
  EXPECT_EQ(hints("x < w + 2 && y < h"), "");
  EXPECT_EQ(hints("x < w - 4 && y < h"), "");
  EXPECT_EQ(hints("x > 0 && " + inside), "");
  EXPECT_EQ(hints(inside, "w * size + 1"), "");
  EXPECT_EQ(hints(inside, "pitch + 64"), "");
  EXPECT_EQ(hints(inside, "pitch", "y, x + 2"), "");
}

INSTANTIATE_TEST_SUITE_P(Sizes, Hints,
                         testing::Values(Subject{"f32", 4, 101, 37, 512}, Subject{"u8x3", 3, 70, 122, 256},
                                         Subject{"u8", 1, 199, 13, 250}),
                         [](const auto& subject) { return subject.param.type; });

}  // namespace
}  // namespace bufscope::test

// The warnings about traffic name a cause that is true, and a remedy that fits it.
#include "tests/simulator/harness.hpp"

namespace bufscope::test {
namespace {

/// The message and the hint; empty if there is no such finding.
std::string advice(FindingKind kind, const std::string& body, std::string_view block = "32") {
  const SharedRecording recording = run_kernel(
      "k.cl",
      "kernel void k(global int* a, global int* tall) { int x = get_local_id(0), y = get_local_id(1);" + body + "}",
      fmt::format(R"("args": ["a", "tall"], "block": [{}], "grid": [1])", block),
      R"({"allocate": "tall", "width": 64, "height": 32, "type": "i32", "pitch": 256, "fill": 0},)");
  EXPECT_EQ(verdict_of(*recording), "") << body;
  const auto found = std::ranges::find(recording->findings, kind, &Finding::kind);
  return found == recording->findings.end() ? "" : found->message + ' ' + found->hint;
}

TEST(Advice, SaysWhyAnAccessIsUncoalesced) {
  constexpr FindingKind kind = FindingKind::uncoalesced;
  EXPECT_THAT(advice(kind, "a[2 * x] = 1;"), says("stride of 8 B", "4 B each"));
  EXPECT_THAT(advice(kind, "tall[64 * x] = 1;"), says("stride of 256 B", "down a column"));
  EXPECT_THAT(advice(kind, "((global char*)a)[x + 5] = 1;"), says("offset of 5 B"));
  EXPECT_THAT(advice(kind, "for (int c = 0; c < 3; ++c) ((global char*)a)[3 * x + c] = x;"), says("4-byte pixels"));
  EXPECT_THAT(advice(kind, "tall[64 * y + x] = 1;", "2, 16"), says("only 2 lanes", "wider"));
  EXPECT_THAT(advice(kind, "tall[x * x * 2] = 1;"), says("scattered"));
}

TEST(Advice, PaddingIsOnlyForATileThatLacksIt) {
  const auto transposed = [](int side, int row, const std::string& more = "") {
    return advice(FindingKind::bank_conflict,
                  fmt::format("volatile local int s[{0}][{1}]; s[y][x] = x; barrier(CLK_LOCAL_MEM_FENCE); int sum = "
                              "s[x][y]; {2} tall[64 * y + x] = sum;",
                              side, row, more),
                  fmt::format("{0}, {0}", side));
  };
  EXPECT_THAT(transposed(32, 32), says("128 B apart", "pad each row by 4 B"));
  EXPECT_THAT(transposed(16, 16), says("pad each row"));
  EXPECT_EQ(transposed(32, 33), "");
  EXPECT_THAT(transposed(32, 40), testing::AllOf(says("160 B apart"), testing::Not(says("pad each row"))));
  EXPECT_THAT(transposed(16, 17), testing::AllOf(says("wavefronts"), testing::Not(says("pad each row"))));
  EXPECT_EQ(transposed(32, 32, "for (int i = 0; i < 400; ++i) sum += s[y][x];"), "") << "within a tenth of the ideal";
}

}  // namespace
}  // namespace bufscope::test

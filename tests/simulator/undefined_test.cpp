// An undefined value is an error where it matters, and only there.
#include "core/report/report.hpp"
#include "tests/simulator/each_compiler.hpp"

namespace bufscope::test {
namespace {

class Undefined : public EachCompiler {};
using UndefinedTypes = NeedsToolkit;

INSTANTIATE_TEST_SUITE_P(CudaOnSim, Undefined, testing::Values("clang", "toolkit"),
                         [](const auto& compiler) { return compiler.param; });

/// Leaves s[64] and all after it undefined.
const std::string half_filled = "s[t] = t; __syncthreads(); ";

TEST_P(Undefined, MattersInABranchAnAddressOrGlobalMemory) {
  for (const auto& [use, words] : std::map<std::string, std::string>{
           {"a[t] = x + 1;", "reaches global memory"},
           {"if (x > 0) atomicAdd(a, 1);", "decides a branch"},
           {"a[t] = s[x & 63];", "decides an address"},
           {"atomicAdd(a, x);", "reaches global memory"},
           {"__syncthreads(); s[t] = x; __syncthreads(); a[t] = s[63 - t];", "reaches global memory"},
           {"a[t] = __shfl_sync(~0u, x, 31);", "reaches global memory"}}) {
    const SharedRecording recording = run_body(fmt::format("{} int x = s[t + 1]; {}", half_filled, use));
    ASSERT_EQ(verdict_of(*recording), "uninitialized-read") << use;
    EXPECT_THAT(recording->findings[0].message, says("4 B", "byte 256 of", "thread 63", words)) << use;
  }
}

TEST_P(Undefined, DoesNotMatterWhenItIsDropped) {
  for (const char* body :
       {"int x = ((volatile int*)s)[t + 1]; a[t] = t < 63 ? x : 0;", "int x = s[t + 1]; a[t] = __shfl_sync(~0u, x, 3);",
        "int x = s[t + 1]; a[t] = x * (a[128 + t] + (t < 63));", "int x = s[t + 1]; a[t] = x & a[128 + t];",
        "int x = s[t + 1]; __syncthreads(); s[t] = x; __syncthreads(); a[t] = s[t / 2];",
        "int x = s[t + 1]; a[t] = __ballot_sync(~0u, x > 3) & 0xFFFF;",
        "int x = s[t + 1]; a[t] = __any_sync(~0u, x > 3);",
        "((char*)s)[256 + 4 * t] = 1; __syncthreads(); a[t] = (s[127 - t] + t) << 24;"})
    EXPECT_EQ(verdict(half_filled + body), "") << body;
}

TEST_P(Undefined, AScanMayRunOverSlotsThatAreNeverUsed) {
  const std::string scan = R"(if (t % 32 == 0) s[t / 32] = 1; __syncthreads();
    if (t < 32) { int sum = s[t];
      for (int by = 1; by < 32; by *= 2) { int before = __shfl_up_sync(~0u, sum, by); sum += t >= by ? before : 0; }
      s[t] = sum; }
    __syncthreads(); )";
  EXPECT_EQ(verdict(scan + "a[t] = s[t / 32];"), "");
  EXPECT_EQ(verdict(scan + "a[t] = s[t / 32 + 1];"), "uninitialized-read");
}

TEST_P(Undefined, AShuffleFromALaneThatTakesNoPartGivesIt) {
  const auto sum = [](const std::string& added) {
    return run_body(
        "if (t >= 20) return; int sum = t; for (int by = 16; by > 0; by /= 2) {"
        "int other = __shfl_down_sync(0xFFFFF, sum, by); sum += " +
            added + "; } if (t == 0) a[0] = sum;",
        32);
  };
  const SharedRecording wrong = sum("other");
  ASSERT_EQ(verdict_of(*wrong), "uninitialized-read");
  EXPECT_THAT(wrong->findings[0].message, says("takes no part", "reaches global memory"));
  const SharedRecording right = sum("t + by < 20 ? other : 0");
  EXPECT_EQ(verdict_of(*right), "");
  EXPECT_EQ(values_of(*right, "a")[0], 190);
}

TEST_P(Undefined, PrivateArraysHaveBoundsAndStartUndefined) {
  const std::string array = "int own[4]; for (int i = 0; i < 3; ++i) own[(i + a[t]) % 4] = i; ";
  EXPECT_EQ(verdict(array + "a[t] = own[t % 3];"), "");
  EXPECT_EQ(verdict(array + "a[t] = own[t % 4];"), "uninitialized-read");
  EXPECT_EQ(verdict(array + "a[t] = own[t % 3 - 1];"), "out-of-bounds-read");
  const SharedRecording past = run_body(array + "own[t % 5] = 1; a[t] = own[t % 3];");
  ASSERT_EQ(verdict_of(*past), "out-of-bounds-write");
  EXPECT_THAT(past->findings[0].message, says("byte 16 of the thread's private arrays (16 B)", "thread 4"));
}

TEST_P(Undefined, PassesThroughCallsAndRecursion) {
  const auto verdict_with = [](const std::string& use) {
    return verdict_of(*run_cuda(R"(
      __device__ __attribute__((noinline)) int deep(int kept, int n) { return n == 0 ? 0 : (deep(n, n - 1) * 3) ^ kept; }
      __global__ void k(int* a) { __shared__ int s[128]; const int t = threadIdx.x; )" +
                                    half_filled + use + "}",
                                R"("args": ["a"], "block": [64], "grid": [1])"));
  };
  EXPECT_EQ(verdict_with("a[t] = deep(s[t + 1], 3);"), "uninitialized-read");
  EXPECT_EQ(verdict_with("a[t] = deep(s[t + 1], t == 63 ? 0 : 3);"), "");
}

TEST_F(UndefinedTypes, AStructsPaddingMayBeCopiedButNotAFieldThatWasLeftOut) {
  const auto copy = [](const std::string& type, const std::string& fill) {
    return verdict_of(*run_kernel("k.cu",
                                  fmt::format(R"(struct __align__(8) Item {{ char tag; int value; }};
          __global__ void k({0}* a) {{ __shared__ {0} s[16]; const int t = threadIdx.x; {1}; __syncthreads();
            for (int i = 0; i < sizeof *a / 8; ++i) ((long*)(a + t))[i] = ((volatile long*)(s + 15 - t))[i]; }})",
                                              type, fill),
                                  R"("args": ["a"], "block": [16], "grid": [1])"));
  };
  EXPECT_EQ(copy("Item", "s[t].tag = 1; s[t].value = t"), "");
  EXPECT_EQ(copy("Item", "s[t].tag = 1"), "uninitialized-read");
  EXPECT_EQ(copy("float4", "s[t].x = s[t].y = s[t].z = t"), "uninitialized-read");
}

TEST_F(UndefinedTypes, IntegersMayStandForAStruct) {
  EXPECT_EQ(verdict_of(*run_kernel("k.cu", R"(struct __align__(8) Item { char tag; int value; };
    __global__ void k(int* a) { __shared__ Item s[32]; const int t = threadIdx.x; s[t].tag = 1; s[t].value = t;
      __syncthreads(); ((Item*)a)[t] = s[31 - t]; })",
                                   R"("args": ["a"], "block": [32], "grid": [1])")),
            "");
}

TEST_F(UndefinedTypes, PrintingItIsAUse) {
  const SharedRecording recording = run_kernel("k.cu", R"(__global__ void k(int* a) { __shared__ int s[65];
    s[threadIdx.x] = 1; __syncthreads(); printf("%d", s[threadIdx.x + 1]); })");
  ASSERT_EQ(verdict_of(*recording), "uninitialized-read");
  EXPECT_THAT(recording->findings[0].message, says("is printed"));
}

TEST(UndefinedInOpenCl, TheFindingNamesTheReadAndTheUse) {
  const SharedRecording recording = run_kernel("k.cl", R"(kernel void k(global int* a, global int* fresh) {
      int x = fresh[get_local_id(0)];
      x *= 3;
      if (get_local_id(0) == 5) a[0] = x; })",
                                               R"("args": ["a", "fresh"], "block": [64], "grid": [1])",
                                               R"({"allocate": "fresh", "width": 64, "height": 1, "type": "i32"},)");
  ASSERT_EQ(verdict_of(*recording), "uninitialized-read fresh");
  const Finding& finding = recording->findings[0];
  EXPECT_EQ(std::tuple(finding.bytes, finding.first->byte, finding.at.line, finding.use->at.line),
            std::tuple(4, 20, 2, 4));
  EXPECT_THAT(report_json(*recording), says(R"("used")"));
}

TEST(UndefinedInOpenCl, PaddingThatIsReadAndDroppedIsAWarning) {
  const auto sum_rows = [](const std::string& pitch, const std::string& last) {
    return run_kernel(
        "k.cl",
        "kernel void k(global int* a, global char* rows, int pitch) { int y = get_local_id(0);\n"
        "int4 v = *(volatile global int4*)(rows + y * pitch);\n a[y] = v.x + v.y + " +
            last + "; }",
        R"("args": ["a", "rows", "rows.pitch"], "block": [4], "grid": [1])",
        R"({"allocate": "rows", "width": 2, "height": 4, "type": "i32", "fill": 1, "pitch": )" + pitch + "},");
  };
  const SharedRecording dropped = sum_rows("16", "((v.z | v.w) & a[y])");
  ASSERT_EQ(verdict_of(*dropped), "warning padding-read rows");
  EXPECT_EQ(marked_bytes(*dropped, dropped->findings[0]).count(), 32);
  const SharedRecording used = sum_rows("16", "(v.z & a[y]) + v.w");
  ASSERT_EQ(verdict_of(*used), "padding-read rows");
  const Finding& finding = used->findings[0];
  EXPECT_EQ(std::tuple(finding.bytes, *finding.first, finding.at.line, finding.use->at.line),
            std::tuple(16, RowByte{0, 12}, 2, 3));
  EXPECT_THAT(verdict_of(*sum_rows("8", "((v.z | v.w) & a[y])")), says("out-of-bounds-read rows"));
}

}  // namespace
}  // namespace bufscope::test

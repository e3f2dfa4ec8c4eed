#include <numeric>

#include "tests/simulator/each_compiler.hpp"

namespace bufscope::test {
namespace {

using testing::ElementsAre;

using testing::IsEmpty;
using CudaOnSim = NeedsToolkit;

std::vector<double> first_row(const SharedRecording& recording) {
  std::vector<double> values = values_of(*recording, "a");
  values.resize(64);
  return values;
}

std::vector<double> row_of(const std::function<int(int)>& value) {
  std::vector<double> values(64);
  for (int t = 0; t < 64; ++t) values[t] = value(t);
  return values;
}

INSTANTIATE_TEST_SUITE_P(CudaOnSim, EachCompiler, testing::Values("clang", "toolkit"),
                         [](const auto& compiler) { return compiler.param; });

TEST_P(EachCompiler, CubReducesScansAndSorts) {
  const SharedRecording recording = run_cuda(
      R"(
    #include <cub/block/block_radix_sort.cuh>
    #include <cub/block/block_reduce.cuh>
    #include <cub/block/block_scan.cuh>
    #include <cub/warp/warp_reduce.cuh>
    #include <cub/warp/warp_scan.cuh>
    __global__ void k(const int* keys, int* out) {
      const int t = threadIdx.x, key = keys[t] % 1000;
      __shared__ cub::WarpReduce<float>::TempStorage warp_reduce[4];
      __shared__ cub::WarpScan<int>::TempStorage warp_scan[4];
      __shared__ cub::BlockReduce<long, 128>::TempStorage reduce;
      __shared__ cub::BlockScan<int, 128>::TempStorage scan;
      __shared__ cub::BlockRadixSort<int, 128, 2>::TempStorage sort;
      out[t] = cub::WarpReduce<float>(warp_reduce[t / 32]).Sum(key);
      cub::WarpScan<int>(warp_scan[t / 32]).InclusiveSum(key, out[128 + t]);
      out[256 + t] = cub::BlockReduce<long, 128>(reduce).Sum(key);
      cub::BlockScan<int, 128>(scan).ExclusiveSum(key, out[384 + t]);
      int two[2] = {keys[2 * t], keys[2 * t + 1]};
      cub::BlockRadixSort<int, 128, 2>(sort).Sort(two);
      out[512 + 2 * t] = two[0];
      out[513 + 2 * t] = two[1];
    })",
      R"("args": ["keys", "out"], "block": [128], "grid": [1], "must_write": ["out"])",
      R"({"allocate": "keys", "width": 256, "height": 1, "type": "i32", "fill": "random"}, {"allocate": "out", "width": 768, "height": 1, "type": "i32"},)");
  EXPECT_THAT(errors_of(*recording), IsEmpty());
  std::vector<double> keys = values_of(*recording, "keys");
  const std::vector<double> out = values_of(*recording, "out");
  double in_block = 0;
  double in_warp = 0;
  for (int t = 0; t < 128; ++t) {
    const double key = static_cast<int>(keys[t]) % 1000;
    in_warp = (t % 32 == 0 ? 0 : in_warp) + key;
    EXPECT_EQ(out[128 + t], in_warp);
    EXPECT_EQ(out[384 + t], std::exchange(in_block, in_block + key));
    EXPECT_TRUE(t % 32 != 31 || out[t - 31] == in_warp);
  }
  EXPECT_EQ(out[256], in_block);
  std::ranges::sort(keys);
  EXPECT_EQ(std::vector(out.begin() + 512, out.end()), keys);
}

TEST_F(CudaOnSim, CallsRecurseAndGoThroughPointers) {
  const SharedRecording recording = run_kernel("k.cu", R"(
    struct Pair { int x; double y; };
    __device__ __noinline__ Pair fib(int n) { if (n < 2) return {n, 0}; return {fib(n - 1).x + fib(n - 2).x, 1}; }
    struct Shape { __device__ virtual int area(int) const = 0; };
    struct Square : Shape { __device__ int area(int n) const override { return n * n; } };
    struct Line : Shape { __device__ int area(int n) const override { return -n; } };
    __constant__ int table[] = {1000, 2000};
    __global__ void k(int* a) {
      const int t = threadIdx.x; Square square; Line line;
      const Shape* volatile shape = t % 2 ? (const Shape*)&square : &line;
      a[t] = fib(t % 8).x + shape->area(t) + table[t / 32];
    })");
  EXPECT_THAT(errors_of(*recording), IsEmpty());
  EXPECT_EQ(first_row(recording), row_of([](int t) {
              return std::array{0, 1, 1, 2, 3, 5, 8, 13}[t % 8] + (t % 2 != 0 ? t * t : -t) + 1000 * (1 + t / 32);
            }));
}

TEST_F(CudaOnSim, HalvesMathsAndCooperativeGroupsWork) {
  const SharedRecording recording = run_kernel("k.cu", R"(
    #include <cooperative_groups.h>
    #include <cooperative_groups/reduce.h>
    #include <cuda_bf16.h>
    #include <cuda_fp16.h>
    namespace cg = cooperative_groups;
    __global__ void k(int* a) {
      const int t = threadIdx.x;
      const half2 h = __hfma2(__floats2half2_rn(t, 1), __float2half2_rn(2), __float2half2_rn(1));
      const auto tile = cg::tiled_partition<8>(cg::this_thread_block());
      a[t] = int(__low2float(h) + __high2float(h)) + int(__float2bfloat16(t) * __float2bfloat16(2)) + cg::reduce(tile, t, cg::greater<int>()) +
             lrint(pow(sin(t * 1e7), 2.0) + pow(cos(t * 1e7), 2.0)) + lrintf(expf(logf(t + 1.0f)));
    })");
  EXPECT_THAT(errors_of(*recording), IsEmpty());
  EXPECT_EQ(first_row(recording), row_of([](int t) { return 2 * t + 4 + 2 * t + (t | 7) + 1 + t + 1; }));
}

TEST_P(EachCompiler, AWarpBarrierOrdersItsOwnWarpOnly) {
  const auto errors = [](const std::string& middle, int other) {
    return errors_of(
        *run_cuda(fmt::format(R"(__global__ void k(int* a) {{ extern __shared__ int s[]; const int t = threadIdx.x;
      s[t] = 0; __syncthreads(); s[t] = t; {} a[t] = s[t ^ {}]; }})",
                              middle, other),
                  R"("args": ["a"], "block": [64], "grid": [1], "shared": 256)"));
  };
  EXPECT_THAT(errors("", 1), ElementsAre("race"));
  EXPECT_THAT(errors("__syncwarp();", 1), IsEmpty());
  EXPECT_THAT(errors("__syncwarp();", 32), ElementsAre("race"));
}

TEST_P(EachCompiler, LocksAndFencesOrderAccesses) {
  const SharedRecording lock = run_cuda(R"(__global__ void k(int* a) {
    while (atomicCAS(a, 0, 1) != 0) {}
    __threadfence(); a[1] += 1; __threadfence(); atomicExch(a, 0); })",
                                        R"("args": ["a"], "block": [64], "grid": [3])");
  EXPECT_THAT(errors_of(*lock), IsEmpty());
  EXPECT_EQ(first_row(lock)[1], 192);
  for (const std::string fence : {"__threadfence();", ""}) {
    const SharedRecording last =
        run_cuda("__device__ unsigned done; __global__ void k(int* a) { a[blockIdx.x] = blockIdx.x; " + fence +
                     " if (atomicInc(&done, 99) == 7) for (int i = 0; i < 8; ++i) a[8] += a[i]; }",
                 R"("args": ["a"], "block": [1], "grid": [8])");
    EXPECT_EQ(errors_of(*last).size(), fence.empty() ? 1U : 0U);
    EXPECT_EQ(first_row(last)[8], 28);
  }
}

TEST_F(CudaOnSim, PrintsInOrderAndStopsAtAFailedAssertion) {
  const SharedRecording recording = run_kernel("k.cu", R"(__global__ void k(int* a) {
    printf("%d %lld %.1f %s|", blockIdx.x, -1LL << 40, 0.5f, "x%n");
    assert(blockIdx.x < 2); })",
                                               R"("args": ["a"], "block": [1], "grid": [9]}, {"retain": "a")");
  EXPECT_EQ(recording->trace_at(2)->printed,
            "0 -1099511627776 0.5 x%n|1 -1099511627776 0.5 x%n|2 -1099511627776 0.5 x%n|");
  ASSERT_THAT(findings_of(*recording), ElementsAre("crash"));
  EXPECT_THAT(recording->findings[0].message, says("blockIdx.x < 2", "block 2", "k.cu:3"));
}

TEST_F(CudaOnSim, EndlessRecursionAndAWildTextureAreCrashes) {
  EXPECT_THAT(run_kernel("k.cu",
                         "__device__ __noinline__ int f(int* a) { return atomicAdd(a, 0) == 0 ? f(a) / f(a + 1) : 1; } "
                         "__global__ void k(int* a) { a[1] = f(a); }")
                  ->findings.at(0)
                  .message,
              says("stack overflowed"));
  EXPECT_THAT(
      run_kernel("k.cu", "__global__ void k(int* a) {\n a[0] = tex1Dfetch<int>(77, 0); }")->findings.at(0).message,
      says("k.cu:2", "0x4d as a texture"));
}

TEST_F(CudaOnSim, AHeadersInlinedCodeCountsForTheUsersLine) {
  const SharedRecording recording =
      run_kernel("k.cu", "#include <cuda_fp16.h>\n__global__ void k(half* a) {\n atomicAdd(a - 2, half(1)); }");
  EXPECT_EQ(recording->findings.at(0).at, (SourceLine{"k.cu", 3}));
}

}  // namespace

}  // namespace bufscope::test

// Tensor cores and asynchronous copies.
#include <numeric>

#include "tests/cuda/toolkit.hpp"
#include "tests/simulator/harness.hpp"

namespace bufscope::test {
namespace {

const LaunchShape one_warp{{1, 1, 1}, {32, 1, 1}};

std::vector<std::uint32_t> counting() {
  std::vector<std::uint32_t> words(4096);
  std::iota(words.begin(), words.end(), 0);
  return words;
}

// The places are those of the PTX ISA's figures for m16n8k8 with tf32.
TEST(Matrices, MmaTakesItsElementsFromTheDocumentedLanes) {
  const auto a = [](int row, int k) { return static_cast<float>(row * 3 + k); };
  const auto b = [](int k, int column) { return static_cast<float>(k * k - column); };
  std::vector<std::uint32_t> words(4096);
  for (int lane = 0; lane < 32; ++lane) {
    const int group = lane / 4;
    const int t = lane % 4;
    const std::array values{a(group, t),         a(group + 8, t), a(group, t + 4),
                            a(group + 8, t + 4), b(t, group),     b(t + 4, group)};
    std::memcpy(&words[8 * lane], values.data(), sizeof values);
  }
  const Simulated run = run_ptx(ptx_with(R"(mov.u32 %r9, %laneid; mad.wide.u32 %d1, %r9, 32, %a;
    ld.v4.u32 {%r0, %r1, %r2, %r3}, [%d1]; ld.v2.u32 {%r4, %r5}, [%d1+16];
    mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%f0, %f1, %f2, %f3}, {%r0, %r1, %r2, %r3}, {%r4, %r5}, {0.0, 1000.0, 2000.0, 3000.0};
    st.v4.f32 [%d1], {%f0, %f1, %f2, %f3};)"),
                                one_warp, {}, words);
  for (int lane = 0; lane < 32; ++lane) {
    for (int i = 0; i < 4; ++i) {
      auto sum = static_cast<float>(1000 * i);
      for (int k = 0; k < 8; ++k) sum += a(lane / 4 + 8 * (i / 2), k) * b(k, 2 * (lane % 4) + i % 2);
      ASSERT_EQ(std::bit_cast<float>(run.words[8 * lane + i]), sum) << lane << ' ' << i;
    }
  }
}

TEST(Matrices, LdmatrixGivesEachLaneAPairFromARowOrAColumn) {
  std::vector<std::uint32_t> words(4096);
  for (std::uint32_t i = 0; i < 128; ++i) words[i] = 2 * i | (2 * i + 1) << 16;
  const Simulated run = run_ptx(
      ptx_with(R"(mov.u32 %r9, %laneid; mad.wide.u32 %d1, %r9, 16, %a; mov.u32 %r8, tile; mad.lo.u32 %r8, %r9, 16, %r8;
    cp.async.cg.shared.global [%r8], [%d1], 16; cp.async.wait_all; bar.warp.sync -1;
    ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%r0, %r1}, [%r8]; ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%r2, %r3}, [%r8];
    st.v4.u32 [%d1], {%r0, %r1, %r2, %r3};)",
               ".shared .align 16 .b8 tile[512];"),
      one_warp, {}, words);
  EXPECT_THAT(run.outcome.faults, testing::IsEmpty());
  for (std::uint32_t lane = 0; lane < 32; ++lane) {
    const std::uint32_t down = 64 + 16 * (lane % 4) + lane / 4;
    EXPECT_EQ(run.words[4 * lane + 1], (64 + 2 * lane) | (65 + 2 * lane) << 16);
    EXPECT_EQ(run.words[4 * lane + 3], down | (down + 8) << 16);
  }
}

TEST(AsyncCopies, AShortSourceIsFilledWithZerosAndNotReadPast) {
  const Simulated run =
      run_ptx(ptx_with(R"(mov.u32 %r9, %laneid; min.u32 %r7, %r9, 16; mad.wide.u32 %d1, %r9, 16, %a; mov.u32 %r8, tile;
    mad.lo.u32 %r8, %r9, 16, %r8; cp.async.ca.shared.global [%r8], [%d1], 16, %r7; cp.async.wait_all;
    ld.shared.v4.u32 {%r0, %r1, %r2, %r3}, [%r8]; st.v4.u32 [%d1+1024], {%r0, %r1, %r2, %r3};)",
                       ".shared .align 16 .b8 tile[512];"),
              one_warp, {}, std::vector<std::uint32_t>(4096, 0xFFFFFFFF));
  const ByteView copied = std::as_bytes(std::span(run.words)).subspan(1024, 512);
  for (int byte = 0; byte < 512; ++byte)
    ASSERT_EQ(copied[byte], byte % 16 < byte / 16 ? std::byte{0xFF} : std::byte{0}) << byte;
  EXPECT_EQ(run.outcome.touched.at(0).read.count(), 15 * 16 / 2 + 16 * 16);
}

TEST(AsyncCopies, NeedTheirWaitAndThenABarrier) {
  const auto races = [](const std::string& between, int from_thread) {
    const std::string text = fmt::format(
        R"(mov.u32 %r9, %tid.x; mad.wide.u32 %d1, %r9, 4, %a; mov.u32 %r7, tile; mad.lo.u32 %r8, %r9, 4, %r7;
      cp.async.ca.shared.global [%r8], [%d1], 4; cp.async.commit_group; cp.async.ca.shared.global [%r8+256], [%d1], 4; cp.async.commit_group;
      {} xor.b32 %r9, %r9, {}; mad.lo.u32 %r8, %r9, 4, %r7; ld.shared.u32 %r0, [%r8]; st.u32 [%d1+1024], %r0;)",
        between, from_thread);
    const Simulated run =
        run_ptx(ptx_with(text, ".shared .align 16 .b8 tile[512];"), {{1, 1, 1}, {64, 1, 1}}, {}, counting());
    return std::ranges::count(run.outcome.faults, FaultKind::race, &sim::Fault::kind) > 0;
  };
  EXPECT_FALSE(races("cp.async.wait_group 1;", 0));
  EXPECT_FALSE(races("cp.async.wait_group 1; bar.sync 0;", 32));
  EXPECT_TRUE(races("", 0));
  EXPECT_TRUE(races("cp.async.wait_group 2; bar.sync 0;", 0));
  EXPECT_TRUE(races("bar.sync 0; cp.async.wait_all;", 1));
}

using Wmma = NeedsToolkit;

TEST_F(Wmma, MultipliesEveryTypeInEveryLayoutWithPaddedRows) {
  const SharedRecording recording = run_kernel("k.cu", R"(
    #include <cuda_bf16.h>
    #include <mma.h>
    using namespace nvcuda::wmma;
    __shared__ __align__(32) char room[3][32 * 48 * 8];
    template <class Layout> __device__ int at(int row, int column) { return row * 48 + column; }
    template <> __device__ int at<col_major>(int row, int column) { return column * 48 + row; }
    template <int M, int N, int K, class Stored, class Used, class Sum, class Left, class Right> __device__ int wrong(layout_t out) {

      Stored *a = (Stored*)room[0], *b = (Stored*)room[1];
      Sum* c = (Sum*)room[2];
      auto in_c = [=](int i) { return out == mem_row_major ? at<row_major>(i / N, i % N) : at<col_major>(i / N, i % N); };
      for (int i = threadIdx.x; i < M * K; i += 32) a[at<Left>(i / K, i % K)] = Stored(float(i % 7 - 2));
      for (int i = threadIdx.x; i < K * N; i += 32) b[at<Right>(i / N, i % N)] = Stored(float(i % 5));
      for (int i = threadIdx.x; i < M * N; i += 32) c[in_c(i)] = Sum(float(i));
      __syncwarp();
      fragment<matrix_a, M, N, K, Used, Left> left; fragment<matrix_b, M, N, K, Used, Right> right; fragment<accumulator, M, N, K, Sum> sum;
      load_matrix_sync(left, a, 48); load_matrix_sync(right, b, 48); load_matrix_sync(sum, c, 48, out);
      mma_sync(sum, left, right, sum);
      store_matrix_sync(c, sum, 48, out);
      __syncwarp();
      int count = 0;
      for (int i = threadIdx.x; i < M * N; i += 32) {
        int expected = i;
        for (int k = 0; k < K; ++k) expected += ((i / N * K + k) % 7 - 2) * ((k * N + i % N) % 5);
        count += float(c[in_c(i)]) != expected;
      }
      __syncwarp();
      return count;
    }
    __global__ void k(int* a) {
      const int test = blockIdx.x;
      a[test * 128 + threadIdx.x] = 1 + (test == 0 ? wrong<16, 16, 16, half, half, float, row_major, col_major>(mem_row_major) +
                    wrong<32, 8, 16, half, half, half, col_major, row_major>(mem_col_major)
        : test == 1 ? wrong<8, 32, 16, __nv_bfloat16, __nv_bfloat16, float, row_major, row_major>(mem_col_major) +
                    wrong<8, 32, 16, signed char, signed char, int, col_major, col_major>(mem_row_major)
        : test == 2 ? wrong<16, 16, 8, float, precision::tf32, float, col_major, col_major>(mem_row_major)
                    : wrong<8, 8, 4, double, double, double, row_major, col_major>(mem_col_major));
    })",
                                               R"("args": ["a"], "block": [32], "grid": [4])");
  EXPECT_EQ(verdict_of(*recording), "");
  const std::vector<double> values = values_of(*recording, "a");
  for (int i = 0; i < 256; ++i) ASSERT_EQ(values[i], i % 64 < 32 ? 1 : 0) << i;
}

TEST_F(Wmma, AnUndefinedRowMattersOnlyWhereItsResultsDo) {
  const auto verdict = [](int rows_used) {
    return verdict_of(*run_kernel("k.cu", R"(
      #include <mma.h>
      using namespace nvcuda::wmma;
      __global__ void k(int* out, int rows) {
        __shared__ __align__(32) half a[256]; __shared__ __align__(32) float c[256];
        for (int i = threadIdx.x; i < 10 * 16; i += 32) a[i] = 1;
        __syncwarp();
        fragment<matrix_a, 16, 16, 16, half, row_major> left; fragment<matrix_b, 16, 16, 16, half, row_major> right; fragment<accumulator, 16, 16, 16, float> sum;
        load_matrix_sync(left, a, 16); fill_fragment(right, 2); fill_fragment(sum, 0);
        mma_sync(sum, left, right, sum);
        store_matrix_sync(c, sum, 16, mem_row_major);
        __syncwarp();
        if (threadIdx.x < rows) out[threadIdx.x] = c[16 * threadIdx.x];
      })",
                                  fmt::format(R"("args": ["a", {}], "block": [32], "grid": [1])", rows_used)));
  };
  EXPECT_EQ(verdict(10), "");
  EXPECT_THAT(verdict(11), says("uninitialized-read"));
}

}  // namespace
}  // namespace bufscope::test

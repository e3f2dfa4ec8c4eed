// Cooperative groups, barriers in memory, video instructions, the stack, the heap and child launches, in the lab.
#include "core/trace/accesses.hpp"
#include "tests/cuda/toolkit.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/lab.hpp"
#include "tests/support/scratch.hpp"

namespace bufscope::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class OrdinaryCuda : public NeedsToolkit {
 protected:
  /// `k` takes `int* a`, which has four zeros.
  SharedRecording run(const std::string& source, const std::string& keys = R"("block": [1], "grid": [1])") {
    scratch.write("k.cu", source);
    return run_steps(
        simulator(),
        R"({"allocate": "a", "width": 4, "height": 1, "type": "i32", "fill": 0}, {"launch": "k", "source": "k.cu", "args": ["a"], )" +
            keys + "}",
        scratch.path());
  }

  template <class... Arguments>
  std::vector<double> results(const Arguments&... arguments) {
    const SharedRecording recording = run(arguments...);
    EXPECT_THAT(errors_of(*recording), IsEmpty()) << recording->findings[0].message;
    return values_of(*recording, "a");
  }

  Scratch scratch;
};

TEST_F(OrdinaryCuda, LargeTilesReduceAndTheGridMeets) {
  const std::string source = R"(#include <cooperative_groups.h>
    #include <cooperative_groups/reduce.h>
    namespace cg = cooperative_groups;
    __global__ void k(int* a) {
      const auto tile = cg::tiled_partition<128>(cg::this_thread_block());
      const int sum = cg::reduce(tile, int(threadIdx.x), cg::plus<int>());
      if (threadIdx.x == 128) a[blockIdx.x] = sum + blockIdx.x;
      cg::this_grid().sync();
      if (threadIdx.x == 0) a[2 + blockIdx.x] = a[1 - blockIdx.x];
    })";
  const SharedRecording recording = run(source, R"("block": [256], "grid": [2], "cooperative": true)");
  EXPECT_THAT(errors_of(*recording), IsEmpty());
  EXPECT_THAT(values_of(*recording, "a"), ElementsAre(24512, 24513, 24513, 24512));
  EXPECT_EQ(history_of(sim::Replay(recording, 2), recording->find_buffer("a")->id, Index<2>(0, 2)).touches.at(0).value,
            "24513");
  EXPECT_THAT(run(source, R"("block": [256], "grid": [2])")->findings.at(0).message, says("cooperative"));
}

TEST_F(OrdinaryCuda, ABarrierInMemoryOrdersThreadsAndCopies) {
  const auto source = [](const char* wait) {
    return fmt::format(R"(#include <cuda/barrier>
      __global__ void k(int* a) {{
        __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
        __shared__ int own[64], copied;
        if (threadIdx.x == 0) init(&barrier, 64);
        __syncthreads();
        own[threadIdx.x] = threadIdx.x;
        if (threadIdx.x == 63) cuda::memcpy_async(&copied, a, cuda::aligned_size_t<4>(4), barrier);
        auto token = barrier.arrive(); {};
        if (threadIdx.x == 0) a[1] = own[63] + copied;
      }})",
                       wait);
  };
  const std::string keys = R"("block": [64], "grid": [1])";
  EXPECT_THAT(results(source("barrier.wait(cuda::std::move(token))"), keys), ElementsAre(0, 63, 0, 0));
  EXPECT_EQ(run(source(""), keys)->findings.at(0).kind, FindingKind::race);
}

TEST_F(OrdinaryCuda, VideoInstructionsWorkOnBytesAndHalves) {
  EXPECT_THAT(results(R"(__global__ void k(int* a) {
    const unsigned x = 0x01F01005 + a[0], y = 0x02200A07;
    asm("vabsdiff4.u32.u32.u32.add %0, %1, %2, %3;" : "=r"(a[0]) : "r"(x), "r"(y), "r"(1000));
    asm("vadd4.u32.u32.u32.sat %0, %1, %2, %3;" : "=r"(a[1]) : "r"(x), "r"(y), "r"(0));
    asm("vmax2.s32.s32.s32 %0, %1, %2, %3;" : "=r"(a[2]) : "r"(x), "r"(y), "r"(0));
    asm("vsub.s32.u32.u32.max %0, %1.b2, %2.b2, %3;" : "=r"(a[3]) : "r"(x), "r"(y), "r"(7)); })"),
              ElementsAre(1000 + 1 + 0xD0 + 6 + 2, 0x03FF1A0C, 0x02201005, 0xD0));
}

TEST_F(OrdinaryCuda, AllocaHasBounds) {
  const auto source = [](int last) {
    return fmt::format(
        "__global__ void k(int* a) {{ volatile int* own = (int*)alloca(4 * (a[0] + 3)); for (int i = 0; i <= {}; ++i) "
        "own[i] = i; a[1] = own[a[0] + 2]; }}",
        last);
  };
  EXPECT_THAT(results(source(2)), ElementsAre(0, 2, 0, 0));
  EXPECT_EQ(run(source(3))->findings.at(0).kind, FindingKind::out_of_bounds_write);
}

TEST_F(OrdinaryCuda, TheHeapsBlocksHaveBoundsAndLifetimes) {
  const auto with = [](const std::string& use) {
    return "__global__ void k(int* a) { volatile int* p = (int*)malloc(8); p[0] = 5;\n" + use + " }";
  };
  const SharedRecording right = run(with("a[0] = p[0]; a[1] = malloc(1 << 30) == nullptr; free((void*)p);"));
  EXPECT_THAT(errors_of(*right), IsEmpty());
  EXPECT_THAT(values_of(*right, "a"), ElementsAre(5, 1, 0, 0));
  EXPECT_EQ(history_of(sim::Replay(right, 2), right->find_buffer("a")->id, Index<2>(0, 0)).touches.at(0).value, "5");
  for (const auto& [use, kind] : {std::pair("p[2] = 1;", FindingKind::out_of_bounds_write),
                                  {"a[0] = p[1];", FindingKind::uninitialized_read},
                                  {"free((void*)p); a[0] = p[0];", FindingKind::use_after_release},
                                  {"free((void*)p); free((void*)p);", FindingKind::double_release},
                                  {"free(a);", FindingKind::crash}}) {
    const Finding finding = run(with(use))->findings.at(0);
    EXPECT_EQ(finding.kind, kind) << finding.message;
    EXPECT_EQ(finding.at.line, 2) << finding.message;
  }
}

TEST_F(OrdinaryCuda, AChildLaunchRunsWithinItsStepAndIsNamed) {
  const auto source = [](int threads) {
    return fmt::format(
        "__global__ void child(int* a) {{ a[threadIdx.x] += 2; }}\n__global__ void k(int* a) {{ a[0] = 1; child<<<1, "
        "{}>>>(a); }}",
        threads);
  };
  EXPECT_THAT(results(source(3)), ElementsAre(3, 2, 2, 0));
  const SharedRecording stray = run(source(5));
  EXPECT_THAT(errors_of(*stray), testing::Contains("padding-write a"));
  EXPECT_THAT(stray->findings[0].message, says("thread 4", "child kernel child", "k.cu:1"));
}

}  // namespace
}  // namespace bufscope::test

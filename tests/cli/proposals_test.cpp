// What `init` proposes for kernels that are right, and what a run says while keys are still guessed.
#include <fmt/format.h>

#include "core/support/json.hpp"
#include "tests/cuda/toolkit.hpp"
#include "tests/support/command.hpp"
#include "tests/support/expect.hpp"

namespace bufscope::test {
namespace {

class Proposals : public testing::Test {
 protected:
  /// Leaves it in e.json too.
  Finished propose(const std::string& source) {
    Finished result = run_command({BUFSCOPE_CLI, "init", scratch.write("k.cl", source)});
    scratch.write("e.json", result.out);
    return result;
  }
  Finished run(const std::string& option = "--json") {
    return run_command({BUFSCOPE_CLI, "run", scratch / "e.json", "--device", "sim", option});
  }
  void edit(const std::function<void(nlohmann::json&)>& change) {
    nlohmann::json experiment = nlohmann::json::parse(contents_of(scratch / "e.json"));
    change(experiment["steps"]);
    scratch.write("e.json", experiment.dump());
  }

  Scratch scratch;
};

TEST_F(Proposals, AProductsSizesFollowItsInputsInEitherOrder) {
  for (const char* order : {"#define AT(M, r, c) M[r * ld##M + c]", "#define AT(M, r, c) M[c * ld##M + r]"}) {
    const bool by_rows = std::string(order).find("[r") != std::string::npos;
    const Finished proposed = propose(fmt::format(R"({}
      typedef double real;
      kernel void gemm(int m, int n, int k, global const real* A, int ldA, global const real* B, int ldB, global real* C, int ldC) {{
        const int row = get_global_id({}), column = get_global_id({});
        real sum = 0;
        for (int i = 0; i < k && row < m && column < n; ++i) sum += AT(A, row, i) * AT(B, i, column);
        if (row < m && column < n) AT(C, row, column) = sum;
      }})",
                                                  order, by_rows ? 1 : 0, by_rows ? 0 : 1));
    EXPECT_THAT(proposed.err, says("runs clean"));
    EXPECT_THAT(proposed.out, says("f64", "C.stride", R"("must_write": ["C"])"));
    edit([&](nlohmann::json& steps) { steps[0][by_rows ? "height" : "width"] = 20; });
    const nlohmann::json report = nlohmann::json::parse(run().out);
    EXPECT_EQ(report["buffers"][2][by_rows ? "height" : "width"], 20);
    for (const nlohmann::json& finding : report["findings"]) EXPECT_EQ(finding["kind"], "uncoalesced");
  }
}

TEST_F(Proposals, TheBlockComesFromATileAndOnlyABufferWithAPitchIsPadded) {
  const Finished proposed = propose(R"(#define SIDE (2 * 4)
    kernel void flip(global const float* src, int src_pitch, global float* dst, int width) {
      local float tile[SIDE][SIDE + 1];
      const int x = get_local_id(0), y = get_local_id(1);
      tile[y][x] = src[get_global_id(1) * src_pitch + get_global_id(0)];
      barrier(CLK_LOCAL_MEM_FENCE);
      dst[get_global_id(1) * width + get_global_id(0)] = tile[x][y];
    })");
  EXPECT_THAT(proposed.err, says("runs clean", "With the first guess"));
  EXPECT_THAT(proposed.out,
              says(R"("block": [8, 8])", "src.stride", R"("like": "src", "type": "f32", "pitch": "tight")"));
}

TEST_F(Proposals, ASlipInTheKernelDoesNotDriveTheGuessesAway) {
  const Finished proposed =
      propose(R"(kernel void k(global const char* src, global char* dst, int pitch, int width, int height) {
      const int x = get_global_id(0), y = get_global_id(1);
      if (x <= width && y < height) ((global float*)(dst + y * pitch))[x] = ((global const float*)(src + y * pitch))[x];
    })");
  EXPECT_THAT(proposed.out, says("dst.pitch"));
  EXPECT_THAT(run("--timeout=5").out, says("596 B read from row padding", "596 B written into row padding"));
}

TEST_F(Proposals, AScanOverOneTileGetsThatManyElements) {
  const Finished proposed = propose(R"(kernel void sum(global const int* src, global int* dst, int size) {
      local int tile[64];
      const int t = get_local_id(0);
      tile[t] = src[get_global_id(0)];
      barrier(CLK_LOCAL_MEM_FENCE);
      dst[get_global_id(0)] = tile[size - 1 - t];
    })");
  EXPECT_THAT(proposed.err, says("runs clean"));
  EXPECT_THAT(proposed.out, says(R"("width": 64)", R"("block": [64])"));
}

using CudaProposals = NeedsToolkit;

TEST_F(CudaProposals, ConstantsGetValuesAndAGridBarrierACooperativeLaunch) {
  const Scratch scratch;
  const Finished proposed = run_command({BUFSCOPE_CLI, "init", scratch.write("k.cu", R"(#include <cooperative_groups.h>
    __constant__ float taps[3];
    __global__ void k(float* data) {
      data[blockIdx.x * blockDim.x + threadIdx.x] *= taps[threadIdx.x % 3];
      cooperative_groups::this_grid().sync();
    })")});
  EXPECT_THAT(proposed.err, says("runs clean"));
  EXPECT_THAT(proposed.out, says(R"("set": {"taps": 0})", R"("cooperative": true)"));
}

TEST_F(Proposals, AMissingBarrierIsCertainOnlyWhileTheBlockFitsItsTile) {
  propose(R"(kernel void k(global int* a) {
    local int tile[64];
    tile[get_local_id(0)] = 1;
    a[get_local_id(0)] = tile[get_local_id(0) ^ 1]; })");
  const auto run_with_a_block_of = [&](int threads) {
    edit([&](nlohmann::json& steps) {
      steps[1]["block"] = {threads};
      steps[1]["grid"] = {1};
    });
    return run("--timeout=5");
  };
  EXPECT_THAT(run_with_a_block_of(64).out, says("error race"));
  const Finished too_large = run_with_a_block_of(128);
  EXPECT_EQ(too_large.status, 0);
  EXPECT_THAT(too_large.out, says("If so, this is an error (race)"));
}

TEST_F(Proposals, AFindingIsAQuestionUntilItsGuessesAreConfirmed) {
  EXPECT_THAT(
      propose("kernel void k(global int* a, int n) { if (get_global_id(0) <= n) a[get_global_id(0)] += 1; }").err,
      says("No launch"));
  const Finished asked = run("--timeout=5");
  EXPECT_EQ(asked.status, 0);
  EXPECT_THAT(asked.out,
              says("question, step 2: Is a 10007 × 1 i32?", "If so, this is an error (out-of-bounds-write)"));
  edit([](nlohmann::json& steps) { steps[0].erase("guessed"); });
  EXPECT_THAT(run().out, says(R"("question": "Is argument 2 a.width?")"));
  edit([](nlohmann::json& steps) { steps[1].erase("guessed"); });
  EXPECT_EQ(run().status, 1);
}

}  // namespace
}  // namespace bufscope::test

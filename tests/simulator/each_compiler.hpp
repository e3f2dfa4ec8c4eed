// Tests of CUDA source that run with and without a toolkit.
#pragma once

#include "tests/cuda/toolkit.hpp"
#include "tests/simulator/harness.hpp"
#include "tests/support/command.hpp"

namespace bufscope::test {

/// CUDA through clang, which needs no toolkit, and through NVIDIA's compilers, whose PTX differs.
class EachCompiler : public NeedsToolkit, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "toolkit") NeedsToolkit::SetUp();
  }

  static SharedRecording run_cuda(const std::string& source, std::string_view launch,
                                  std::string_view more_buffers = {}) {
    if (GetParam() == "toolkit") return run_kernel("k.cu", source, launch, more_buffers);
    const Scratch scratch;
    const std::string header = BUFSCOPE_SOURCE_DIR "/tests/simulator/plain_cuda.h";
    const Finished clang =
        run_command({"clang-15", "-std=c++17", "-O2", "-w", "--cuda-device-only", "--cuda-gpu-arch=sm_75", "-nocudainc",
                     "-nocudalib", "-Xclang", "-target-feature", "-Xclang", "+ptx64", "-include", header, "-S", "-o",
                     "-", scratch.write("k.cu", source)});
    EXPECT_EQ(clang.status, 0) << clang.err;
    return run_kernel("k.ptx", clang.out, launch, more_buffers);
  }

  /// `body` has `a`, the shared array `s` of 128 ints, the thread `t`, the block `b` and the global index `g`.
  static SharedRecording run_body(const std::string& body, int threads = 64, int blocks = 1) {
    return run_cuda(
        "__global__ void k(int* a) { __shared__ __align__(16) int s[128]; "
        "const int t = threadIdx.x, b = blockIdx.x, g = b * blockDim.x + t;\n" +
            body + "\n}",
        fmt::format(R"("args": ["a"], "block": [{}], "grid": [{}])", threads, blocks));
  }

  static std::string verdict(const std::string& body, int threads = 64, int blocks = 1) {
    return verdict_of(*run_body(body, threads, blocks));
  }
};

}  // namespace bufscope::test

#include "core/experiment/proposal.hpp"

#include "core/experiment/experiment_file.hpp"
#include "core/experiment/kernel_names.hpp"
#include "core/experiment/own_launch.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/lab.hpp"

namespace bufscope::test {
namespace {

std::string proposal_for(const std::string& parameters) {
  const OwnProgram program = opencl().device().compile_own({"k.cl", "kernel void k(" + parameters + ") {}", {}, "k"});
  return experiment_text(propose_experiment({.kernel = "k", .source = "k.cl"}, program.signature));
}

TEST(KernelNames, AreFoundInEachLanguage) {
  EXPECT_THAT(kernel_names_in(R"(
    // kernel void old(int);
    __kernel __attribute__((reqd_work_group_size(8, 8, 1))) void a(global int* kernel) { puts("kernel void no("); }
    namespace n { namespace { template <class T, int N> static __global__ void __launch_bounds__(256) b(T) {} }
    template <class T> struct S {}; __global__ void c(); __global__ void c() {} }
    extern "C" __global__ void d() {} /* __global__ void e() */
    .visible .entry _Z1fv())"),
              testing::ElementsAre("a", "n::b<float, 16>", "n::c", "d", "_Z1fv"));
}

TEST(Proposal, PairsEachStepWithItsBuffer) {
  EXPECT_THAT(
      proposal_for("global const uchar* srcptr, int src_step, int src_offset, global float4* dstptr, int dst_stride, "
                   "int rows, int srcCols, float gain"),
      says(
          R"("allocate": "srcptr", "width": 333, "height": 149, "type": "u8", "pitch": "align:512", "fill": "random")",
          R"("type": "f32x4", "pitch": "align:512"})",
          R"(["srcptr", "srcptr.pitch", 0, "dstptr", "dstptr.stride", "dstptr.height", "srcptr.width", 1], "must_write": ["dstptr"])"));
}

TEST(Proposal, GivesNoPaddingToAKernelThatCannotBeToldOfIt) {
  EXPECT_THAT(proposal_for("global const ushort* a, global ushort* b, int w, int h, int blocksize"),
              testing::AllOf(says("u16", "height\", 1]", "tight", R"(["b"])"), testing::Not(says("align"))));
  EXPECT_THAT(proposal_for("global double* data, uint n, local int* spare"),
              testing::AllOf(says(R"("height": 1, "type": "f64")", "random", "data.width * data.height", "local"),
                             testing::Not(says("must_write"))));
  EXPECT_THAT(error_of([] { proposal_for("int n"); }), says("no buffer"));
}

}  // namespace
}  // namespace bufscope::test

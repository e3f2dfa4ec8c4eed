#include "core/lab/experiment/proposal.hpp"

#include "core/compilers/kernel_names.hpp"
#include "core/lab/experiment/edits.hpp"
#include "core/lab/experiment/experiment_file.hpp"
#include "core/lab/experiment/own_launch.hpp"
#include "core/lab/experiment/step_fields.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/lab.hpp"

namespace bufscope::test {
namespace {

std::string proposal_for(const std::string& parameters, const std::string& body = "") {
  const std::string source = "kernel void k(" + parameters + ") {" + body + "}";
  const OwnProgram program = opencl().device().compile_own({"k.cl", source, {"-DT=short2"}, "k"});
  return experiment_text(
      propose_experiments({.kernel = "k", .source = "k.cl", .options = {"-D", "T=short2"}}, program.signature, source)
          .front());
}

TEST(Proposal, TakesTheTypeThatBytesAreCastTo) {
  const std::string proposal = proposal_for("global const uchar* src, global char* dst, global uchar* mask",
                                            "*(global T*)(dst + 8) = (short)((global const float*)src)[0];");
  EXPECT_THAT(proposal, testing::ContainsRegex("src.*\"f32\".*dst.*\"i16x2\".*mask.*\"u8\""));
  EXPECT_THAT(proposal, testing::Not(says("\"must_write\":"))) << "a mask may leave elements alone";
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
          R"("type": "f32x4", "pitch": "align:512", "guessed")",
          R"(["srcptr", "srcptr.pitch", 0, "dstptr", "dstptr.stride", "dstptr.height", "srcptr.width", 1], "must_write": ["dstptr"])"));
}

TEST(Proposal, MarksItsGuessesUntilTheyAreEntered) {
  const Step launch = parse_experiment(proposal_for("global int* a, int w, int h")).steps.back();
  EXPECT_THAT(*guesses_in(launch), testing::ElementsAre("block", "grid", "must_write", "args.2", "args.3"));
  const Step entered = with_field(with_field(launch, 2, "args.3", "7"), 2, "block", "");
  EXPECT_EQ(field_text(entered, "args"), "a, a.width, 7");
  EXPECT_THAT(*guesses_in(entered), testing::ElementsAre("grid", "must_write", "args.2"));
}

TEST(Proposal, JoinsAnExperimentUnderFreeNames) {
  const Experiment proposal = parse_experiment(proposal_for("global int* a, global int* a2, int w"));
  const Edit edit =
      with_proposal({{AllocateStep{.name = "a"}, LaunchStep{.kernel = "k", .source = "k.cl"}}}, 2, proposal);
  EXPECT_EQ(field_text(edit.experiment.steps.at(edit.step - 1), "args"), "a3, a2, a2.width");
}

TEST(Proposal, GivesNoPaddingToAKernelThatCannotBeToldOfIt) {
  EXPECT_THAT(proposal_for("global const ushort* a, global ushort* b, int w, int h, int blocksize"),
              testing::AllOf(says("u16", "height\", 16]", "tight", R"(["b"])"), testing::Not(says("align"))));
  EXPECT_THAT(proposal_for("global double* data, uint n, local int* spare"),
              testing::AllOf(says(R"("height": 1, "type": "f64")", "random", "data.width", "local"),
                             testing::Not(says("\"must_write\":"))));
  EXPECT_THAT(error_of([] { proposal_for("int n"); }), says("no buffer"));
}

TEST(KernelText, SaysWhichPointersAreRead) {
  for (const char* body : {"y[i] = a * x[i] + y[i];", "y[x[i]] += 1;", "atomic_inc(&y[x[i]]);", "atomicAdd(y, 1);",
                           "y[i]++;", "{ } float v = y[i];"})
    EXPECT_TRUE(reads_through(fmt::format("k(float* y) {{ {} }} ;;;", body), "y")) << body;
  for (const char* body : {"y[i] = x[i];", "if (i <= n) y[i] = 1;", "float* p = &y[i];", "for (;; i += 2) y[i] = 0;",
                           "} other() { v = y[i];"})
    EXPECT_FALSE(reads_through(fmt::format("k(float* y) {{ {} }} ;;;", body), "y")) << body;
}

}  // namespace
}  // namespace bufscope::test

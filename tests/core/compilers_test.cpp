// Options, the search for the toolkit, and what users' files may look like. None of it needs CUDA.
#include "core/compilers/options.hpp"
#include "core/compilers/toolkit.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/lab.hpp"
#include "tests/support/scratch.hpp"

namespace bufscope::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(CompilerOptions, AreSpeltOneWayAndNeverNameAProgram) {
  EXPECT_THAT(usable_options({"-O2", "--std", "c++17", "-D", "A=b c", "-isystem", "my headers", "-ftz=true",
                              "-Xcompiler", "-fPIC"}),
              ElementsAre("-std=c++17", "-DA=b c", "-Imy headers", "--ftz=true"));
  for (const char* option : {"-ccbin=/bin/sh", "-o", "-std=$(id)", "-Xclang", "-cl-a;b"})
    EXPECT_THAT(error_of([&] { return usable_options({option}); }), says(option, "not supported"));
}

TEST(ToolkitSearch, PicksAMajorVersionThatTheDriverRuns) {
  const Scratch scratch;
  for (const char* file :
       {"new/lib64/libnvrtc.so.13", "new/lib64/libnvrtc-builtins.so.13.0", "new/bin/nvcc", "new/include/cuda_fp16.h",
        "wheel/lib/libnvrtc.so.12", "wheel/lib/libnvrtc-builtins.so.12.4", "old/lib/libnvrtc.so.12", "old/bin/nvcc"})
    scratch.write(file, "");
  const std::vector<Path> folders{scratch / "new", scratch / "wheel", scratch / "old"};
  EXPECT_EQ(cuda::find_toolkit(folders, 13).nvcc, scratch / "new/bin/nvcc");
  const cuda::Toolkit older = cuda::find_toolkit(folders, 12);
  EXPECT_EQ(older.nvrtc, scratch / "wheel/lib/libnvrtc.so.12");
  EXPECT_EQ(older.nvrtc_builtins, scratch / "wheel/lib/libnvrtc-builtins.so.12.4");
  EXPECT_EQ(older.nvcc, scratch / "old/bin/nvcc");
  EXPECT_EQ(older.headers, "");
  EXPECT_THAT(error_of<DeviceError>([&] { return cuda::find_toolkit(folders, 11); }),
              says("CUDA 11 or older", "libnvrtc.so.13"));
}

/// OpenCL C on the driver and on the simulator.
class OpenClFile : public testing::TestWithParam<ProgramCache& (*)()> {
 protected:
  SharedRecording run(const std::string& source, const std::string& launch, const std::string& more_steps = "") {
    scratch.write("src/k.cl", source);
    return run_steps(
        GetParam()(),
        fmt::format(R"({{"allocate": "a", "width": 64, "height": 4, "type": "i32", "pitch": 256, "fill": 0}}, {}
      {{"source": "src/k.cl", {}}})",
                    more_steps, launch),
        scratch.path());
  }
  const std::string one_thread = R"("launch": "k", "args": ["a"], "block": [1], "grid": [1])";
  Scratch scratch;
};

TEST_P(OpenClFile, TakesTheHeaderBesideTheKernel) {
  scratch.write("src/h.h", "#define NEAR 1");
  scratch.write("up.h", "#define UP 20");
  for (const char* decoy : {"elsewhere/here/h.h", "elsewhere/up.h"})
    scratch.write(decoy, "#define NEAR 500\n#define UP 500");
  const WorkingFolder elsewhere(scratch / "elsewhere/here");
  EXPECT_EQ(values_of(*run("#include \"h.h\"\n#include \"../up.h\"\nkernel void k(global int* a) { *a = NEAR + UP; }",
                           one_thread),
                      "a")[0],
            21);
  EXPECT_EQ(std::filesystem::current_path(), scratch / "elsewhere/here");
}

TEST_P(OpenClFile, ShowsTheCompilersWarnings) {
  EXPECT_THAT(run("\nkernel void k(global int* a) { *a == 1; }", one_thread)->compilations.at(0).log,
              says("k.cl:2", "warning", "unused"));
  EXPECT_EQ(run("kernel void k(global int* a) { *a = get_work_dim(); }", one_thread)->compilations.at(0).log, "");
}

TEST_P(OpenClFile, MayCallAKernelAsABuiltInFunctionIsCalled) {
  EXPECT_EQ(values_of(*run("kernel void dot(global int* a) { *a = 5; }",
                           R"("launch": "dot", "args": ["a"], "block": [1], "grid": [1])"),
                      "a")[0],
            5);
}

TEST_P(OpenClFile, NeedsItsRequiredBlock) {
  const std::string source = "kernel __attribute__((reqd_work_group_size(16, 2, 1))) void k(global int* a) {}";
  EXPECT_THAT(error_of([&] { run(source, R"("launch": "k", "args": ["a"], "block": [32, 1])"); }),
              says("block", "16 × 2 × 1", "32 × 1 × 1"));
  EXPECT_THAT(findings_of(*run(source, R"("launch": "k", "args": ["a"], "block": [16, 2])")), IsEmpty());
}

TEST_P(OpenClFile, GetsViewsWhoseRowsInterleave) {
  const SharedRecording recording =
      run(R"(kernel void k(global int* left, global int* restrict right) {
    local int row[32]; const int x = get_local_id(0), at = 64 * get_group_id(0) + x;
    row[x] = left[at] = x; barrier(CLK_LOCAL_MEM_FENCE); right[at] = row[31 - x]; })",
          R"("launch": "k", "args": ["left", "right"], "block": [32], "grid": [4], "must_write": ["left", "right"])",
          R"({"view": "left", "of": "a", "width": 32}, {"view": "right", "of": "a", "x": 32},)");
  EXPECT_THAT(errors_of(*recording), IsEmpty());
  const std::vector<double> values = values_of(*recording, "a");
  for (int i = 0; i < 256; ++i) EXPECT_EQ(values[i], std::min(i % 64, 63 - i % 64)) << i;
}

INSTANTIATE_TEST_SUITE_P(Devices, OpenClFile, testing::Values(opencl, simulator),
                         [](const auto& device) { return device.index == 0 ? "opencl" : "sim"; });

TEST(PtxFile, MayHaveAnySpacingAndARequiredBlock) {
  const Scratch scratch;
  scratch.write("k.ptx", R"(.version 7.0
.target sm_80
.address_size 64
// .entry k(.param .u64 decoy)
.visible .entry k
  ( .param .u64 .ptr .global .align 16 to, /* , */ .param .f32 value ) .reqntid 2, 1 {
  .reg .b64 p; .reg .f32 v; ld.param.u64 p, [to]; ld.param.f32 v, [value]; st.global.f32 [p], v; ret; })");
  const auto run = [&](const std::string& shape) {
    return run_steps(
        simulator(),
        R"({"allocate": "a", "width": 1, "height": 1, "type": "f32"}, {"launch": "k", "source": "k.ptx", "args": ["a", 1.5], )" +
            shape + "}",
        scratch.path());
  };
  EXPECT_THAT(values_of(*run(R"("block": [2])"), "a"), ElementsAre(1.5));
  EXPECT_THAT(error_of([&] { run(R"("block": [1])"); }), says("requires 2 × 1 × 1"));
  EXPECT_THAT(error_of([&] { run(R"("block": [2], "grid": [1, 70000])"); }), says("y is 70000", "65535"));
  EXPECT_THAT(error_of([&] { run(R"("block": [2], "grid": [1, 1, 70000])"); }), says("z is 70000", "65535"));
}

TEST(Options, AFolderMayBeQuotedAndAMacrosQuotesStay) {
  EXPECT_THAT(usable_options({R"(-I "in c")", R"(-DNAME="a b")"}, UnknownOptions::refuse),
              testing::ElementsAre("-Iin c", R"(-DNAME="a b")"));
}

}  // namespace
}  // namespace bufscope::test

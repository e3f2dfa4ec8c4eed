// The real CUDA back end against the stand-in driver.
#include "core/device/cuda/cuda.hpp"
#include "tests/cuda/toolkit.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/lab.hpp"
#include "tests/support/scratch.hpp"

namespace bufscope::test {
namespace {

using testing::ElementsAre;

const std::string steps = R"(
  {"allocate": "src", "width": 3, "height": 2, "type": "i16x3", "pitch": "pad:1", "fill": "ramp"},
  {"allocate": "dst", "like": "src", "fill": 5},
  {"view": "roi", "of": "dst"}, {"retain": "dst"}, {"release": "dst"},
  {"launch": "copy", "args": ["src", "roi"], "predicate": "x > 0"})";

class StandIn : public NeedsToolkit {
 protected:
  void SetUp() override {
    ::setenv("BUFSCOPE_CUDA_DRIVER", stand_in_driver.c_str(), 1);
    NeedsToolkit::SetUp();
  }

  void TearDown() override {
    ::unsetenv("STAND_IN_FAIL");
    ::unsetenv("STAND_IN_CAPABILITY");
    ::unsetenv("STAND_IN_VERSION");
    if (toolkit_programs.empty()) return;
    EXPECT_EQ(ask("stand_in_refusals"), 0) << "a call broke the driver's rules";
    EXPECT_EQ(ask("stand_in_live_objects"), 0) << "something was not given back";
  }

  static int ask(const char* question) {
    int (*answer)() = nullptr;
    SharedLibrary(stand_in_driver).find(answer, question);
    return answer();
  }

  static SharedRecording run(const std::string& text) {
    const std::unique_ptr<Device> device = open_cuda_device(0);
    ProgramCache programs(*device);
    return run_steps(programs, text);
  }
};

TEST_F(StandIn, ListsEachAttributeInItsPlace) {
  const DeviceInfo info = list_cuda_devices().at(0);
  EXPECT_EQ(info.id + " " + info.name, "cuda:0 Stand-in GPU");
  EXPECT_THAT(info.driver, says("sm_90"));
  EXPECT_THAT((std::array{info.compute_units, info.memory_bytes, info.pitch_alignment_bytes, info.max_pitch_bytes,
                          info.warp_size, info.cache_bytes, info.local_memory_bytes, info.max_block_threads}),
              ElementsAre(7, 1 << 28, 512, 2147483647, 32, 1 << 22, 101376, 1024));
  EXPECT_EQ(info.max_block, (Dim3{1024, 1023, 64}));
  EXPECT_EQ(info.max_grid, (Dim3{2147483647, 65535, 65534}));
}

TEST_F(StandIn, RunsAnExperimentWithinTheDriversRules) {
  const SharedRecording recording = run(steps);
  EXPECT_EQ(recording->find_buffer("dst")->layout->pitch_bytes, 1024) << "the pitch that cuMemAllocPitch gave";
  EXPECT_THAT(values_of(*recording, "src"), ElementsAre(0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 5, 5, 5));
  EXPECT_THAT(values_of(*recording, "dst"), ElementsAre(5, 5, 5, 1, 1, 1, 2, 2, 2, 5, 5, 5, 4, 4, 4, 5, 5, 5));
  EXPECT_THAT(counts_of(*recording, "dst"), ElementsAre(1, 2, 3, 2, 1, 0));
  EXPECT_FALSE(recording->find_buffer("dst")->counts.front().driver_count);
  EXPECT_THAT(recording->timings.at(0).samples_ms,
              testing::AllOf(testing::SizeIs(testing::Ge(6)), testing::Each(0.25)));
  EXPECT_THAT(findings_of(*recording), testing::IsEmpty());
}

TEST_F(StandIn, FindsTheFaultOfAUsersKernel) {
  const Scratch scratch;
  const Path source =
      scratch.write("k.cu", "__global__ void k(float* p, int stride) { p[threadIdx.y * stride + threadIdx.x] = 1; }");
  const SharedRecording recording = run(fmt::format(R"({{"allocate": "a", "width": 7, "height": 3, "type": "f32"}},
    {{"launch": "k", "source": "{}", "args": ["a", "a.stride"], "block": [8, 3], "must_write": ["a"]}})",
                                                    source.string()));
  ASSERT_THAT(findings_of(*recording), ElementsAre("padding-write a"));
  EXPECT_EQ(recording->findings[0].bytes, 12);
}

TEST_F(StandIn, KeepsLaunchesWithinTheLimits) {
  const std::string tall =
      R"({"allocate": "a", "width": 1, "height": 70000, "type": "u8", "pitch": "tight"}, {"launch": "fill", "args": ["a", 1])";
  EXPECT_EQ(run(tall + R"(, "block": [1, 1]})")->launches.at(0).shape().grid, (Dim3{1, 35000, 2}));
  const int launches = ask("stand_in_launches");
  EXPECT_THAT(error_of([&] { run(tall + R"(, "block": [32, 32]})"); }), says("block", "1024", "768"));
  EXPECT_THAT(error_of([&] { run(tall + R"(, "grid": [1, 70000]})"); }), says("grid", "70000", "65535"));
  EXPECT_THAT(error_of([&] { run(R"({"allocate": "a", "width": 9000, "height": 9000, "type": "f32"})"); }),
              says("size", "268435456"));
  EXPECT_EQ(ask("stand_in_launches"), launches);
}

TEST_F(StandIn, MisusedReferencesNeverReachTheDriver) {
  EXPECT_THAT(
      findings_of(*run(
          steps +
          R"(, {"release": "src"}, {"release": "src"}, {"launch": "fill", "args": ["src", 1]}, {"retain": "dst"})")),
      ElementsAre("double-release src", "use-after-release src", "leak dst"));
}

TEST_F(StandIn, ServesNewerGpusWithPtxAndNamesOlderOnes) {
  ::setenv("STAND_IN_CAPABILITY", "990", 1);
  EXPECT_EQ(run(steps)->launches.size(), 1U);
  ::setenv("STAND_IN_CAPABILITY", "20", 1);
  EXPECT_THAT(error_of<DeviceError>([&] { run(steps); }), says("sm_20", "BUFSCOPE_NVRTC"));
}

TEST_F(StandIn, AnyFailedCallIsNamedAndLeaksNothing) {
  for (const std::string call :
       {"cuDevicePrimaryCtxRetain", "cuCtxSetCurrent", "cuMemAllocPitch", "cuMemAlloc", "cuMemcpyHtoD",
        "cuMemcpy2DUnaligned", "cuMemcpyDtoH", "cuModuleLoadDataEx", "cuModuleGetFunction", "cuEventCreate",
        "cuEventRecord", "cuLaunchKernel", "cuEventSynchronize", "cuEventElapsedTime"}) {
    ::setenv("STAND_IN_FAIL", (call + ":2").c_str(), 1);
    EXPECT_THAT(error_of<DeviceError>([&] { run(steps); }), says(call + " failed", "CUDA_ERROR_OUT_OF_MEMORY"));
  }
}

TEST_F(StandIn, SaysWhyThereIsNoDevice) {
  for (const auto& [fault, reason] :
       {std::pair("cuInit:34", "stub"), {"cuInit:100", "no GPU"}, {"cuInit:803", "803"}}) {
    ::setenv("STAND_IN_FAIL", fault, 1);
    EXPECT_THAT(error_of<DeviceError>(list_cuda_devices), says(reason));
  }
}

TEST_F(StandIn, AsksForSharedMemoryOver48KiB) {
  const Scratch scratch;
  const Path source =
      scratch.write("k.cu", R"(__global__ void k(int* a, int n) { extern __shared__ int s[]; __shared__ int own[256];
    own[*a] = 3; s[n] = 4; __syncthreads(); *a = s[n + *a] + own[0]; })");
  const auto with_shared = [&](int bytes) {
    return run(fmt::format(R"({{"allocate": "a", "width": 1, "height": 1, "type": "i32", "fill": 0}},
      {{"launch": "k", "source": "{}", "args": ["a", {}], "block": [1], "shared": {}}})",
                           source.string(), bytes / 4 - 1, bytes));
  };
  EXPECT_THAT(values_of(*with_shared(100'000), "a"), ElementsAre(7));
  EXPECT_THAT(error_of([&] { with_shared(101'000); }), says("shared", "101000", "1024", "101376"));
}

TEST_F(StandIn, ShowsWhyTheDriverRefusesPtx) {
  const Scratch scratch;
  const Path source =
      scratch.write("k.ptx", ".version 8.0\n.target sm_120\n.address_size 64\n.entry k(.param .u64 a) { ret; }");
  EXPECT_THAT(
      error_of([&] {
        run(fmt::format(
            R"({{"allocate": "a", "width": 1, "height": 1, "type": "i32"}}, {{"launch": "k", "source": "{}", "args": ["a"]}})",
            source.string()));
      }),
      says("k.ptx", "218", "the target is higher than sm_90"));
}

TEST_F(StandIn, NamesAToolkitThatIsTooNewForTheDriver) {
  ::setenv("STAND_IN_VERSION", "10020", 1);
  EXPECT_THAT(error_of<DeviceError>(list_cuda_devices), says("CUDA 10 or older", "libnvrtc.so", "CUDA_HOME"));
}

}  // namespace
}  // namespace bufscope::test

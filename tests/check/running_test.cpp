// Right programs run to their end, get the answers that NVIDIA's headers lead them to expect, and have no findings.
#include "tests/check/checking.hpp"

namespace bufscope::test {
namespace {

TEST_F(Check, ThePropertiesLieWhereTheHeadersHaveThem) {
  expect_right(R"(
    __global__ void __launch_bounds__(256) k(float* p) { __shared__ float s[100]; s[threadIdx.x] = 1; __syncthreads(); *p = s[5]; }
    int main() {
      cudaDeviceProp p; MUST(cudaGetDeviceProperties(&p, 0) == cudaSuccess);
      auto is = [](cudaDeviceAttr which, size_t value) { int v = 0; cudaDeviceGetAttribute(&v, which, 0); return v != 0 && v == value; };
      MUST(p.major == 8 && p.minor == 0 && p.totalGlobalMem > 1 << 20 && p.cooperativeLaunch == 1 && p.integrated == 0);
      MUST(is(cudaDevAttrMultiProcessorCount, p.multiProcessorCount) && is(cudaDevAttrMaxGridDimY, p.maxGridSize[1]));
      MUST(is(cudaDevAttrMaxSharedMemoryPerBlockOptin, p.sharedMemPerBlockOptin) && is(cudaDevAttrL2CacheSize, p.l2CacheSize));
      MUST(is(cudaDevAttrTexturePitchAlignment, p.texturePitchAlignment) && is(cudaDevAttrManagedMemory, p.managedMemory));
      MUST(is(cudaDevAttrMaxTexture3DDepth, p.maxTexture3D[2]) && is(cudaDevAttrMaxTexture2DLinearPitch, p.maxTexture2DLinear[2]));
      MUST(is(cudaDevAttrMaxSurfaceCubemapLayeredLayers, p.maxSurfaceCubemapLayered[1]) && is(cudaDevAttrMaxTexture1DLayeredLayers, p.maxTexture1DLayered[1]));
      MUST(is(cudaDevAttrMaxThreadsPerMultiProcessor, p.maxThreadsPerMultiProcessor) && is(cudaDevAttrWarpSize, p.warpSize));
      MUST(is(cudaDevAttrMaxBlocksPerMultiprocessor, p.maxBlocksPerMultiProcessor) && is(cudaDevAttrMemoryPoolsSupported, p.memoryPoolsSupported));
      cudaFuncAttributes f; cudaFuncGetAttributes(&f, k);
      MUST(f.sharedSizeBytes == 400 && f.maxThreadsPerBlock == 256 && f.ptxVersion == 80 && f.maxDynamicSharedSizeBytes == 49152 - 400);
      int blocks; cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, k, 256, 0); MUST(blocks == 8);
    })");
}

TEST_F(Check, EveryKindOfMemoryAndCopyWorks) {
  const std::string program = R"(
    __constant__ int step; __device__ int total = 1; __managed__ int shared = 7;
    __global__ void add(int* p) { p[threadIdx.x] += step; atomicAdd(&total, 1); if (threadIdx.x == 0) ++shared; }
    void note(void* p) { ++*(int*)p; }
    int main() {
      int two = 2, host[4 * 3 * 2], *pinned, *managed, *pooled, called = 0; static int registered[8] = {1};
      cudaStream_t s; cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking);
      cudaMemcpyToSymbol(step, &two, 4); cudaMallocHost(&pinned, 32); cudaMallocManaged(&managed, 32);
      cudaHostRegister(registered, 32, cudaHostRegisterMapped); cudaMallocAsync(&pooled, 32, s); cudaMemsetAsync(pooled, 0, 32, s);
      for (int i = 0; i < 8; ++i) pinned[i] = managed[i] = i;
      for (int* p : {pinned, managed, pooled, (int*)registered}) add<<<1, 8, 0, s>>>(p);
      cudaMemcpyAsync(host, pooled, 32, cudaMemcpyDefault, s); cudaFreeAsync(pooled, s); cudaLaunchHostFunc(s, note, &called);
      cudaStreamSynchronize(s); cudaMemcpyFromSymbol(&two, total, 4);
      MUST(pinned[7] == 9 && managed[7] == 9 && registered[0] == 3 && host[7] == 2 && two == 33 && shared == 11 && called == 1);
      cudaPointerAttributes a; cudaPointerGetAttributes(&a, managed); MUST(a.type == cudaMemoryTypeManaged);

      cudaPitchedPtr volume; cudaMalloc3D(&volume, make_cudaExtent(24, 5, 3)); MUST(volume.pitch == 512);
      cudaMemset3D(volume, 1, make_cudaExtent(24, 5, 3)); cudaMemset2D((char*)volume.ptr + 512 * 11, 512, 0, 24, 1);
      cudaMemcpy3DParms copy = {}; copy.srcPtr = volume; copy.srcPos = make_cudaPos(8, 1, 1); copy.kind = cudaMemcpyDeviceToHost;
      copy.dstPtr = make_cudaPitchedPtr(host, 16, 16, 3); copy.extent = make_cudaExtent(16, 3, 2);
      MUST(cudaMemcpy3D(&copy) == cudaSuccess && host[0] == 0x01010101 && host[12] == 0 && host[16] == 0x01010101);
      cudaFree(volume.ptr); cudaFree(managed); cudaFreeHost(pinned); cudaHostUnregister(registered); cudaStreamDestroy(s);
      MUST(cudaGetLastError() == cudaSuccess);
    })";
  expect_right(program);
  expect_right(program, {"--nvcc-option", "--default-stream=per-thread"});
}

TEST_F(Check, ThrustAndSeveralHostThreadsWork) {
  expect_right(R"(
    #include <thrust/device_vector.h>
    #include <thrust/scan.h>
    #include <thread>
    void work(int n) { thrust::device_vector<int> v(n, 2); thrust::inclusive_scan(v.begin(), v.end(), v.begin()); MUST(v.back() == 2 * n); }
    int main() { std::thread a(work, 5000), b(work, 777); a.join(); b.join(); })");
}

TEST_F(Check, ALaunchThatIsRepeatedGivesWhatRunningItWould) {
  const Checked result = check(R"(
    __constant__ int gain = 1;
    __global__ void scale(const int* in, int* out) { *out = *in * gain; printf("[%d]", *out); }
    __global__ void step(int* p) { ++*p; }
    __global__ void count(int* p) { atomicAdd(p, 1); }
    int main() { int *in, *out, *managed, x = 5; cudaMalloc(&in, 4); cudaMalloc(&out, 4); cudaMallocManaged(&managed, 4);
      auto four_times = [&](const int* from) { for (int i = 0; i < 4; ++i) scale<<<1, 1>>>(from, out); cudaMemcpy(&x, out, 4, cudaMemcpyDefault); return x; };
      cudaMemcpy(in, &x, 4, cudaMemcpyDefault); MUST(four_times(in) == 5);
      cudaMemset(out, 0, 4); MUST(four_times(in) == 5);
      cudaMemcpyToSymbol(gain, &x, 4); MUST(four_times(in) == 25);
      for (int i = 0; i < 4; ++i) step<<<1, 1>>>(in);
      for (int i = 0; i < 4; ++i) count<<<1, 1>>>(in);
      MUST(four_times(in) == 65);
      for (int value : {1, 2}) { *managed = value; MUST(four_times(managed) == 5 * value); }
      four_times(in); cudaFree(in); four_times(in);
      cudaFree(out); cudaFree(managed); })",
                               {"-o", scratch / "r.bufscope"});
  EXPECT_EQ(result.report["program"]["status"], 0) << result.err;
  EXPECT_THAT(result.err, says("[25][25][25][25][65]"));
  EXPECT_EQ(result.verdict(), "use-after-release buffer1 @7");
  for (const Report& launch : result.report["launches"]) EXPECT_TRUE(launch.contains("global")) << launch;
  EXPECT_EQ(run_command({BUFSCOPE_CLI, "lab", scratch / "r.bufscope", "--launch",
                         result.report["launches"][3]["step"].dump(), "-o", scratch / "e.json"})
                .status,
            0);
}

TEST_F(Check, FilesAreLinkedWithRdcAndKeepTheirOwnLines) {
  const Path other = write(R"(
    __device__ int base = 40;
    __device__ void put(int* p, int i) { printf("other|");
      p[i] = base + 2; })",
                           "ünd more.cu");
  const Path main = write(R"(
    extern __device__ int base; __device__ void put(int*, int);
    __global__ void k(int* p) { printf("main %d|", base); put(p, 0); put(p, 1); }
    int main() { int *p, x; cudaMalloc(&p, 4); k<<<1, 1>>>(p); cudaMemcpy(&x, p, 4, cudaMemcpyDefault); MUST(x == 42); cudaFree(p); })");
  EXPECT_THAT(run_check({main, other}).err, says("-rdc=true"));
  const Checked linked = run_check({main, other, "--nvcc-option", "-rdc=true"});
  ASSERT_EQ(linked.verdict(), "out-of-bounds-write buffer1 @4") << linked.err;
  EXPECT_THAT(linked.err, says("main 40|other|other|"));
  EXPECT_EQ(linked.finding(0)["line"], 4);
  EXPECT_THAT(linked.finding(0)["file"].get<std::string>(), says("more.cu"));
  const Checked turned = run_check({other, main, "--nvcc-option", "-rdc=true"});
  EXPECT_EQ(turned.finding(0)["file"], linked.finding(0)["file"]);
}

TEST_F(Check, TheDriverApiRunsWhatNvrtcMakes) {
  const Checked result = check(R"code(
    #include <cuda.h>
    #include <nvrtc.h>
    #include <vector>
    int main() {
      nvrtcProgram p; const char* option = "-arch=sm_80"; size_t size, pitch;
      nvrtcCreateProgram(&p, "extern \"C\" __global__ void k(short* rows) {\n rows[threadIdx.x] += 1; }", "made.cu", 0, 0, 0);
      MUST(nvrtcCompileProgram(p, 1, &option) == NVRTC_SUCCESS);
      nvrtcGetCUBINSize(p, &size); std::vector<char> image(size); nvrtcGetCUBIN(p, image.data());
      CUcontext context; CUmodule module; CUfunction k; CUdeviceptr rows; short host[2][4];
      cuInit(0); cuDevicePrimaryCtxRetain(&context, 0); cuCtxSetCurrent(context); cuModuleLoadData(&module, image.data());
      MUST(cuModuleGetFunction(&k, module, "k") == CUDA_SUCCESS);
      cuMemAllocPitch(&rows, &pitch, 8, 2, 4); cuMemsetD2D16(rows, pitch, 300, 4, 2); void* arguments[] = {&rows};
      cuLaunchKernel(k, 1, 1, 1, 5, 1, 1, 0, 0, arguments, 0);
      CUDA_MEMCPY2D copy = {}; copy.srcMemoryType = CU_MEMORYTYPE_DEVICE; copy.srcDevice = rows; copy.srcPitch = pitch;
      copy.dstMemoryType = CU_MEMORYTYPE_HOST; copy.dstHost = host; copy.dstPitch = copy.WidthInBytes = 8; copy.Height = 2;
      MUST(cuMemcpy2D(&copy) == CUDA_SUCCESS && host[0][3] == 301 && host[1][3] == 300); cuMemFree(rows);
    })code");
  EXPECT_EQ(result.report["program"]["status"], 0) << result.err;
  ASSERT_EQ(result.verdict(), "padding-write buffer1 @14, padding-read buffer1 @14");
  EXPECT_EQ(result.finding(0)["line"], 2);
}

TEST_F(Check, AnExistingBuildRunsWithThePrintedFlagsAndOthersAreToldWhatToAdd) {
  const Path source = write(R"(
    __global__ void k(int* p) { p[1] = 1; }
    int main() { int* p; cudaMalloc(&p, 4); k<<<1, 1>>>(p); cudaFree(p); })");
  const auto built_with = [&](const std::string& flags) {
    const std::string build = fmt::format("cd '{}' && '{}/nvcc' {} main.cu -o built", scratch.path().string(),
                                          toolkit_programs.string(), flags);
    const Finished nvcc = run_command({"sh", "-c", build});
    EXPECT_EQ(nvcc.status, 0) << nvcc.err;
    return run_check({"--", "sh", "-c", R"("$0" && "$0")", scratch / "built"});
  };
  // NVIDIA's wheels have the shared runtime only under its versioned name.
  for (const auto& entry : std::filesystem::directory_iterator(
           toolkit_programs.parent_path() / (exists(toolkit_programs / "../lib64") ? "lib64" : "lib"))) {
    if (entry.path().filename().string().starts_with("libcudart.so.") && !exists(scratch / "libcudart.so"))
      create_symlink(entry.path(), scratch / "libcudart.so");
  }
  const std::string libraries = fmt::format(" -L. -L'{}/../lib'", toolkit_programs.string());
  const Checked twice = built_with(std::string(trimmed(run_command({BUFSCOPE_CLI, "nvcc-flags"}).out)) + libraries);
  ASSERT_EQ(twice.verdict(), "out-of-bounds-write buffer1 @3") << twice.err;
  EXPECT_EQ(twice.finding(0)["count"], 2);
  const Checked with_static_runtime = built_with(libraries);
  EXPECT_EQ(with_static_runtime.status, 3);
  EXPECT_THAT(with_static_runtime.err, says("statically", "-cudart=shared", "CMAKE_CUDA_RUNTIME_LIBRARY=Shared"));
  const Checked without_ptx = built_with("-cudart=shared -gencode=arch=compute_80,code=sm_80" + libraries);
  EXPECT_EQ(without_ptx.status, 3);
  EXPECT_THAT(without_ptx.err, says("no PTX", "code=compute_80"));
}

TEST_F(Check, WhatIsLackingEndsTheCheckWithItsName) {
  const Checked call = check("\nint main() { puts(\"before\"); cudaIpcCloseMemHandle(nullptr); puts(\"after\"); }");
  EXPECT_EQ(call.status, 3);
  EXPECT_THAT(call.err,
              testing::AllOf(says("before", "does not have cudaIpcCloseMemHandle"), testing::Not(says("after"))));
  const Checked library = check("\nextern \"C\" int cublasCreate_v2(void*); int main() { return cublasCreate_v2(0); }");
  EXPECT_EQ(library.status, 3);
  EXPECT_THAT(library.err, says("cublasCreate_v2"));
  const Checked typo = check("\nint main() { oops; }");
  EXPECT_EQ(typo.status, 2);
  EXPECT_THAT(typo.err, says("main.cu(2)", "oops"));
  EXPECT_EQ(run_check({"--", "true"}).status, 3) << "nothing was checked";
}

TEST_F(Check, EveryBadEndingLeavesARecordingThatOpens) {
  const std::string program = R"(
    #include <cassert>
    #include <csignal>
    __global__ void k(volatile int* p, int how) { assert(how != 'a'); while (how == 'l' && *p == 0) {} }
    int main(int, char** argv) { int* p; const char how = *argv[1]; cudaMalloc(&p, 4); cudaMemset(p, 0, 4);
      k<<<1, 1>>>(p, how);
      if (how == 'a') MUST(cudaDeviceSynchronize() == cudaErrorAssert && cudaMalloc(&p, 4) == cudaErrorAssert && cudaGetLastError() == cudaErrorAssert);
      if (how == 'c') *(volatile int*)0 = 1;
      if (how == 'i') { signal(SIGINT, SIG_DFL); raise(SIGINT); }
      cudaFree(p); exit(how == 'e' ? 5 : 0); })";
  for (const auto& [how, verdict, words] : {std::array<std::string, 3>{"assert", "crash @6", "how != 'a'"},
                                            {"loop", "timeout @6", "within 0.5 s"},
                                            {"crash", "crash @6", "signal 11"},
                                            {"interrupt", "", "signal 2"},
                                            {"exit", "", "status 5"}}) {
    const Path recording = scratch / (how + ".bufscope");
    const Checked result = check(program, {"-o", recording, "--timeout", "0.5", "--", how});
    EXPECT_EQ(result.status, 1) << how << result.err;
    EXPECT_EQ(result.verdict(), verdict) << how;
    EXPECT_NE(result.report["program"]["status"], 9) << how;
    EXPECT_THAT(run_command({BUFSCOPE_CLI, "report", recording}).out, says(words)) << how;
  }
}

TEST_F(Check, ALogThatCannotGrowEndsTheCheckAndNotTheProgram) {
  const Path source = write(R"(
    #include <sys/resource.h>
    int main() { const rlimit small{100000, 100000}; setrlimit(RLIMIT_FSIZE, &small);
      for (int i = 0; i < 9000; ++i) { void* p; cudaMalloc(&p, 4); cudaFree(p); } })");
  const Checked result = run_check({source, "-o", scratch / "r.bufscope"});
  EXPECT_EQ(result.status, 3);
  EXPECT_EQ(result.report["program"]["status"], 0);
  EXPECT_THAT(run_command({BUFSCOPE_CLI, "report", scratch / "r.bufscope"}).out, says("too large"));
}

TEST(Setup, AsksFirstAndSaysWhatToDoWithoutANetwork) {
  const Scratch scratch;

  const auto setup = [&](const std::vector<std::string>& more) {
    std::vector<std::string> words{"BUFSCOPE_TOOLKIT=" + scratch.path().string(),
                                   "XDG_DATA_HOME=" + scratch.path().string(), "PIP_NO_INDEX=1", BUFSCOPE_CLI, "setup"};
    words.insert(words.end(), more.begin(), more.end());
    words.insert(words.begin(), {"sh", "-c", R"(env "$@" </dev/null)", "sh"});
    return run_command(words);
  };
  const Finished unasked = setup({});
  EXPECT_EQ(unasked.status, 2);
  EXPECT_THAT(unasked.err, says("195 MB", "licence", "--yes"));
  const Finished offline = setup({"--yes"});
  EXPECT_EQ(offline.status, 3);
  EXPECT_THAT(offline.err, says("pip could not fetch", "another x86-64 machine"));
  EXPECT_TRUE(std::filesystem::is_empty(scratch / "bufscope"));
}

}  // namespace
}  // namespace bufscope::test

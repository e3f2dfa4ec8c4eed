// Whole programs with textures, volumes, graphs, cooperating blocks, a heap and child launches.
#include "core/findings/judge.hpp"
#include "tests/check/checking.hpp"
#include "tests/support/lab.hpp"

namespace bufscope::test {
namespace {

/// It takes line 2, so that a test's own lines count from 3.
const std::string texture_helpers =
    "\n"
    "cudaTextureObject_t over(cudaResourceDesc resource, cudaTextureDesc modes = {}) { cudaTextureObject_t made = 0; "
    "cudaCreateTextureObject(&made, &resource, &modes, nullptr); return made; } "
    "cudaResourceDesc in(cudaArray_t array) { cudaResourceDesc r = {}; r.res.array.array = array; return r; } "
    "cudaResourceDesc rows(float* p, size_t width, size_t height, size_t pitch) { cudaResourceDesc r = {}; "
    "r.resType = cudaResourceTypePitch2D; r.res.pitch2D = {p, cudaCreateChannelDesc<float>(), width, height, pitch}; "
    "return r; }";

TEST_F(Check, ABlocksPipelineEndsWithoutARace) {
  expect_right(R"(
    #include <cooperative_groups.h>
    #include <cuda/pipeline>
    __global__ void reverse(int* data) {
      __shared__ int tile[64];
      __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 1> state;
      auto block = cooperative_groups::this_thread_block();
      auto stages = cuda::make_pipeline(block, &state);
      stages.producer_acquire(); cuda::memcpy_async(block, tile, data, sizeof tile, stages); stages.producer_commit();
      stages.consumer_wait(); data[64 + threadIdx.x] = tile[63 - threadIdx.x]; stages.consumer_release();
    }
    int main() {
      int* data; cudaMallocManaged(&data, 512); for (int i = 0; i < 64; ++i) data[i] = i;
      reverse<<<1, 64>>>(data); cudaDeviceSynchronize(); MUST(data[64] == 63); cudaFree(data);
    })");
}

TEST_F(Check, ArraysTexturesAndSurfacesGiveTheVendorsValues) {
  expect_right(texture_helpers + R"(
    __global__ void paint(cudaSurfaceObject_t s) { surf3Dwrite(float(threadIdx.x + 10 * threadIdx.y + 100 * threadIdx.z), s, 4 * threadIdx.x, threadIdx.y, threadIdx.z); }
    __global__ void look(cudaTextureObject_t cube, cudaTextureObject_t bytes, cudaTextureObject_t plain, float* out) {
      out[0] = tex3D<float>(cube, 1.0f, 1.25f, 1.5f);
      out[1] = tex2D<float2>(bytes, 1.25f, 0.75f).y;
      out[2] = tex1Dfetch<float>(plain, 1) + tex1Dfetch<float>(plain, 99);
    }
    int main() {
      cudaArray_t volume, picture; auto f = cudaCreateChannelDesc<float>(), pair = cudaCreateChannelDesc<uchar2>();
      MUST(cudaMalloc3DArray(&volume, &f, {4, 3, 2}, cudaArraySurfaceLoadStore) == cudaSuccess);
      cudaMallocArray(&picture, &pair, 2, 2);
      uchar2 pixels[4] = {{0, 0}, {0, 0}, {0, 51}, {0, 0}}; cudaMemcpy2DToArray(picture, 0, 0, pixels, 4, 4, 2, cudaMemcpyHostToDevice);
      cudaSurfaceObject_t surface; auto whole = in(volume); cudaCreateSurfaceObject(&surface, &whole);
      paint<<<1, dim3(4, 3, 2)>>>(surface);
      float* out; cudaMallocManaged(&out, 12); out[1] = 7;
      float* source; cudaMalloc(&source, 12); cudaMemcpy(source, out, 12, cudaMemcpyDefault);
      cudaResourceDesc linear = {}; linear.resType = cudaResourceTypeLinear; linear.res.linear = {source, f, 12};
      cudaTextureDesc smooth = {}; smooth.filterMode = cudaFilterModeLinear;
      cudaTextureDesc repeating = {}; repeating.normalizedCoords = 1; repeating.readMode = cudaReadModeNormalizedFloat;
      cudaTextureObject_t all[] = {over(whole, smooth), over(in(picture), repeating), over(linear)};
      look<<<1, 1>>>(all[0], all[1], all[2], out); cudaDeviceSynchronize();
      MUST(out[0] == 0.5f + 7.5f + 100 && out[1] == 0.2f && out[2] == 7);
      float box[2] = {}; cudaMemcpy3DParms p = {}; p.srcArray = volume; p.srcPos = {2, 1, 0}; p.dstPtr = {box, 4, 1, 1};
      p.extent = {1, 1, 2}; p.kind = cudaMemcpyDeviceToHost; cudaMemcpy3D(&p);
      MUST(box[0] == 12 && box[1] == 112);
      cudaExtent size; cudaArrayGetInfo(&pair, &size, nullptr, volume); MUST(pair.x == 32 && pair.y == 0 && size.depth == 2);
      for (auto one : all) cudaDestroyTextureObject(one);
      cudaDestroySurfaceObject(surface); cudaFreeArray(volume); cudaFreeArray(picture); cudaFree(out); cudaFree(source); })");
}

TEST_F(Check, MistakesWithTexturesAreNamed) {
  const Checked result = check(texture_helpers + R"(
    __global__ void k(cudaTextureObject_t t, float* out) { out[threadIdx.x] = tex2D<float>(t, threadIdx.x, 1); }
    int main() { float *p, *out; size_t pitch; cudaMallocPitch(&p, &pitch, 40, 4); cudaMemset2D(p, pitch, 0, 40, 4); cudaMalloc(&out, 128);
      auto wide = over(rows(p, pitch / 4, 4, pitch)); k<<<1, 12>>>(wide, out);
      auto sheared = over(rows(p, 10, 4, 64));
      MUST(over(rows(p, 10, 4, 40)) == 0);
      cudaDestroyTextureObject(wide); cudaDestroyTextureObject(sheared);
      k<<<1, 4>>>(wide, out);
      cudaArray_t array; auto f = cudaCreateChannelDesc<float>(); cudaMallocArray(&array, &f, 4, 4);
      cudaMemcpy2DToArray(array, 4, 0, p, pitch, 16, 4, cudaMemcpyDeviceToDevice);
      cudaFreeArray(array); cudaFree(p); cudaFree(out); })");
  ASSERT_EQ(result.verdict(),
            "padding-read buffer1 @5, use-after-release @9, invalid-copy buffer3 @11, warning pitch-mismatch buffer1 "
            "@2, warning failed-call @2")
      << result.err;
  EXPECT_EQ(result.finding(0)["bytes"], 8);
  EXPECT_THAT(result.words(0), says("128 texels wide", "only 10"));
  EXPECT_THAT(result.words(2), says("16 B × 4 × 1", "20 B × 4 × 1"));
  EXPECT_THAT(result.words(4), says("40 B", "32 B"));
  EXPECT_EQ(result.report["launches"][0]["texture"]["load"]["requests"], 1);
  EXPECT_EQ(result.report["launches"][0]["global"]["load"]["requests"], 0);
}

TEST_F(Check, AVolumeHasItsSlicesAndItsPitchedPointerHasFields) {
  const Path saved = scratch / "r.bufscope";
  const Checked result = check(R"(
    __global__ void k(cudaPitchedPtr v) { ((int*)((char*)v.ptr + (blockIdx.x * v.ysize + 1) * v.pitch))[blockIdx.x == 2 ? 5 : 0] = 1; }
    int main() { cudaPitchedPtr v; cudaMalloc3D(&v, {20, 4, 3}); k<<<3, 1>>>(v); cudaFree(v.ptr); })",
                               {"-o", saved});
  ASSERT_EQ(result.verdict(), "padding-write buffer1 @3") << result.err;
  EXPECT_THAT(result.words(0), says("slice 2, row 1, byte 20"));
  EXPECT_EQ(result.finding(0)["first"], (Report{{"row", 9}, {"byte", 20}, {"slice", 2}, {"row_in_slice", 1}}));
  const Report& buffer = result.report["buffers"][0];
  EXPECT_EQ((Report{buffer["height"], buffer["depth"], buffer["slice_pitch"]}), (Report{4, 3, 2048}));
  EXPECT_EQ(result.report["launches"][0]["args"][0]["fields"],
            (Report{{"ptr", "buffer1"}, {"pitch", 512}, {"xsize", 20}, {"ysize", 4}}));
}

TEST_F(Check, AWrongStepInAStructIsNamedByItsField) {
  const Checked result = check(R"(
    namespace lib { template <class T> struct PtrStepSz { T* data; size_t step; int cols, rows; }; }
    __global__ void k(lib::PtrStepSz<short> to) { ((short*)((char*)to.data + threadIdx.y * to.step))[threadIdx.x] = 1; }
    int main() { short* p; size_t pitch; cudaMallocPitch(&p, &pitch, 20, 4); k<<<1, dim3(10, 4)>>>({p, 20, 10, 4}); cudaFree(p); })");
  ASSERT_EQ(result.verdict(), "padding-write buffer1 @4") << result.err;
  EXPECT_THAT(result.words(0), says("`to.step` is 20"));
  EXPECT_EQ(result.report["launches"][0]["args"][0]["value"], "{data = buffer1, step = 20, cols = 10, rows = 4}");
  EXPECT_EQ(result.report["buffers"][0]["type"], "i16");
}

TEST_F(Check, ALaunchWithATextureOpensInTheLab) {
  const Path saved = scratch / "r.bufscope";
  expect_right(texture_helpers + R"(
    __global__ void k(cudaTextureObject_t t, float* out) { out[threadIdx.x] = tex2D<float>(t, threadIdx.x, 0.5f); }
    int main() { float *p, *out, row[] = {2, 4, 8}; size_t pitch; cudaMallocPitch(&p, &pitch, 12, 2); cudaMalloc(&out, 16);
      cudaMemset2D(p, pitch, 0, 12, 2); cudaMemcpy(p, row, 12, cudaMemcpyDefault);
      cudaTextureDesc modes = {{cudaAddressModeBorder, cudaAddressModeClamp}, cudaFilterModeLinear}; modes.borderColor[0] = 10;
      auto t = over(rows(p, 3, 2, pitch), modes); k<<<1, 4>>>(t, out); cudaDestroyTextureObject(t); cudaFree(p); cudaFree(out); })",
               {"-o", saved});
  const Finished written = run_command({BUFSCOPE_CLI, "lab", saved, "-o", scratch / "e.json"});
  ASSERT_EQ(written.status, 0) << written.err;
  ASSERT_EQ(
      run_command({BUFSCOPE_CLI, "run", scratch / "e.json", "--device", "sim", "-o", scratch / "lab.bufscope"}).status,
      0);
  EXPECT_THAT(values_of(*open_recording(scratch / "lab.bufscope"), "out"), testing::ElementsAre(6, 3, 6, 9));
}

// Our own libcuda stands in for a GPU here.
TEST_F(Check, TheLabsCudaBackEndMakesTexturesSurfacesAndCooperativeLaunches) {
  scratch.write("k.cu",
                R"(__global__ void k(cudaTextureObject_t flat, cudaTextureObject_t deep, cudaSurfaceObject_t out) {
    surf2Dwrite(tex2D<float>(flat, threadIdx.x, 1.5f) + tex3D<float>(deep, 0, 0, 1), out, 4 * threadIdx.x, 0); })");
  const Path experiment = scratch.write("e.json", experiment_with(R"j(
    {"allocate": "flat", "width": 3, "height": 2, "type": "f32", "pitch": 2176, "fill": "ramp"},
    {"allocate": "deep", "width": 5, "height": 2, "depth": 2, "slice_pitch": "rows:3", "type": "f32", "fill": "ramp"},
    {"allocate": "out", "like": "flat", "fill": 0},
    {"launch": "k", "source": "k.cu", "args": ["flat.texture(filter = linear)", "deep", "out"], "block": [3], "grid": [1], "cooperative": true})j"));
  const Checked result =
      run_check({"--", BUFSCOPE_CLI, "run", experiment, "--device", "cuda:0", "--once", "-o", scratch / "r.bufscope"});
  ASSERT_EQ(result.report["program"]["status"], 0) << result.err;
  EXPECT_THAT(values_of(*open_recording(scratch / "r.bufscope"), "out"), testing::ElementsAre(13, 13.5, 14.5, 0, 0, 0));
}

TEST_F(Check, GraphsRunWhenLaunchedAndNotWhenCaptured) {
  expect_right(R"(
    __global__ void add(int* p, int more) { *p += more; }
    void count(void* calls) { ++*(int*)calls; }
    int main() { int *p, calls = 0; cudaMallocManaged(&p, 8); p[0] = p[1] = 0;
      cudaStream_t s, side; cudaStreamCreate(&s); cudaStreamCreate(&side); cudaEvent_t e; cudaEventCreate(&e);
      auto capture = [&](int more) { cudaGraph_t g; cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
        int* scratch; cudaMallocAsync(&scratch, 4, s); cudaMemsetAsync(scratch, 0, 4, s);
        cudaEventRecord(e, s); cudaStreamWaitEvent(side, e); add<<<1, 1, 0, side>>>(scratch, 5); add<<<1, 1, 0, s>>>(p, more);
        cudaEventRecord(e, side); cudaStreamWaitEvent(s, e);
        cudaMemcpyAsync(p + 1, scratch, 4, cudaMemcpyDefault, s); cudaFreeAsync(scratch, s); cudaLaunchHostFunc(s, count, &calls);
        MUST(cudaStreamEndCapture(s, &g) == cudaSuccess); return g; };
      cudaGraph_t first = capture(1), second = capture(10), built; cudaGraphExec_t x; cudaGraphExecUpdateResultInfo info;
      size_t nodes; cudaGraphGetNodes(first, nullptr, &nodes); MUST(nodes == 7 && p[0] == 0 && calls == 0);
      cudaGraphInstantiate(&x, first); cudaGraphLaunch(x, s); cudaGraphLaunch(x, s);
      MUST(cudaGraphExecUpdate(x, second, &info) == cudaSuccess); cudaGraphLaunch(x, s); cudaStreamSynchronize(s);
      MUST(p[0] == 12 && p[1] == 5 && calls == 3); cudaGraphExecDestroy(x);

      int more = 100; void* args[] = {&p, &more}; cudaKernelNodeParams k = {(void*)add, 1, 1, 0, args}; cudaMemsetParams m = {p, 0, 3, 4, 1, 1};
      cudaGraphNode_t kernel, fill; cudaGraphCreate(&built, 0);
      cudaGraphAddKernelNode(&kernel, built, nullptr, 0, &k); cudaGraphAddMemsetNode(&fill, built, nullptr, 0, &m);
    #if CUDART_VERSION >= 13000
      cudaGraphAddDependencies(built, &fill, &kernel, nullptr, 1);
    #else
      cudaGraphAddDependencies(built, &fill, &kernel, 1);
    #endif
      cudaGraphInstantiate(&x, built); more = 200; cudaGraphLaunch(x, 0); cudaDeviceSynchronize(); MUST(p[0] == 103);
      cudaGraphExecKernelNodeSetParams(x, kernel, &k); cudaGraphLaunch(x, 0); cudaDeviceSynchronize(); MUST(p[0] == 203);
      cudaGraphExecDestroy(x); for (auto g : {first, second, built}) cudaGraphDestroy(g);
      cudaEventDestroy(e); cudaStreamDestroy(s); cudaStreamDestroy(side); cudaFree(p); })");
}

TEST_F(Check, AGraphsMissingDependencyAndASpoiltCaptureAreFound) {
  const Checked result = check(R"(
    __global__ void k(int* p) { *p = 1; }
    int main() { int* p; cudaMalloc(&p, 4); cudaGraph_t g; cudaGraphCreate(&g, 0); cudaGraphNode_t n; cudaGraphExec_t x;
      void* args[] = {&p}; cudaKernelNodeParams node = {(void*)k, 1, 1, 0, args}; cudaGraphAddKernelNode(&n, g, nullptr, 0, &node);
      cudaMemsetParams m = {p, 0, 0, 4, 1, 1}; cudaGraphAddMemsetNode(&n, g, nullptr, 0, &m);
      cudaGraphInstantiate(&x, g); cudaGraphLaunch(x, 0); cudaGraphExecDestroy(x); cudaGraphDestroy(g);
      cudaStream_t s; cudaStreamCreate(&s); cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
      MUST(cudaStreamSynchronize(s) == cudaErrorStreamCaptureUnsupported);
      MUST(cudaStreamEndCapture(s, &g) == cudaErrorStreamCaptureInvalidated && g == nullptr);
      cudaStreamDestroy(s); cudaFree(p); })");
  EXPECT_EQ(result.verdict(), "stream-race buffer1 @5, warning failed-call @8, warning failed-call @9") << result.err;
  EXPECT_EQ(result.report["program"]["status"], 0);
}

TEST_F(Check, BlocksOfACooperativeLaunchMeetAtTheGridsBarrier) {
  const std::string program = R"(
    #include <cooperative_groups.h>
    __global__ void k(int* p) { p[blockIdx.x] = blockIdx.x; if (WAITS) cooperative_groups::this_grid().sync(); p[4 + blockIdx.x] = p[3 - blockIdx.x]; }
    int main() { int* p; cudaMallocManaged(&p, 32); void* args[] = {&p};
      cudaLaunchCooperativeKernel((void*)k, 4, 1, args); cudaDeviceSynchronize();
      MUST(WAITS ? p[4] == 3 && p[7] == 0 : cudaLaunchCooperativeKernel((void*)k, 100000, 1, args) == cudaErrorCooperativeLaunchTooLarge);
      cudaFree(p); })";
  expect_right(program, {"-DWAITS=1"});
  EXPECT_EQ(check(program, {"-DWAITS=0"}).verdict(), "race buffer1 @5, invalid-launch @6");
}

TEST_F(Check, KernelsLaunchKernelsAndShareAHeap) {
  const Checked result = check(R"(
    __global__ void last(int* p, int* block) { p[1] = p[0] * 10 + block[1]; delete[] block; }
    __global__ void add(int* p, int depth) { if (threadIdx.x == 0 && depth > 0) add<<<1, 2>>>(p, depth - 1); atomicAdd(p, 1); }
    __global__ void first(int* p) { int* block = new int[2]{4, 5}; last<<<1, 1, 0, cudaStreamTailLaunch>>>(p, block); add<<<1, 2>>>(p, 2); }
    __global__ void stray(int* p) { p[threadIdx.x] = 0; }
    __global__ void parent(int* p) { stray<<<1, 4>>>(p); }
    int main() { int *p, got[2]; cudaMalloc(&p, 8); cudaMemset(p, 0, 8); first<<<1, 1>>>(p); cudaMemcpy(got, p, 8, cudaMemcpyDefault);
      MUST(got[0] == 6 && got[1] == 65);
      parent<<<1, 1>>>(p); cudaFree(p); })",
                               {"--nvcc-option", "-rdc=true"});
  ASSERT_EQ(result.verdict(), "out-of-bounds-write buffer1 @9") << result.err;
  EXPECT_EQ(result.finding(0)["line"], 5);
  EXPECT_EQ(result.report["launches"].size(), 7);
}

}  // namespace
}  // namespace bufscope::test

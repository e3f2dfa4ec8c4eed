// The faults between a program's host code and its kernels.
#include "tests/check/checking.hpp"

namespace bufscope::test {
namespace {

Path example(const std::string& name) { return source_folder / "resources/examples" / ("program-" + name + ".cu"); }

TEST_F(Check, AWrongPitchIsLaidToItsArgumentAndItsConsequenceFollows) {
  const Path recording = scratch / "r.bufscope";
  const Checked result = run_check({example("pitch-mixed-up"), "-o", recording});
  ASSERT_EQ(result.verdict(), "padding-write buffer1 @22, unwritten buffer1 @25");
  EXPECT_THAT(result.words(0), says("d_image", "`pitch` is 360, but `d_image` was allocated with a pitch of 512"));
  EXPECT_EQ(std::pair(result.finding(0)["offset"], result.finding(0)["line"]), std::pair(Report(360), Report(10)));
  EXPECT_EQ(result.finding(1)["consequence"], true);
  const Report& buffer = result.report["buffers"][0];
  EXPECT_EQ(Report({buffer["label"], buffer["width"], buffer["height"], buffer["type"], buffer["pitch"]}),
            Report({"d_image", 90, 60, "f32", 512}));
  EXPECT_THAT(run_command({BUFSCOPE_CLI, "report", recording}).out,
              says("program-pitch-mixed-up.cu:10: error: d_image", "   10 | row[x] = x + 2 * y;",
                   "gradient is launched here", "  hint: "));

  ASSERT_EQ(run_command({BUFSCOPE_CLI, "lab", recording, "-o", scratch / "e.json"}).status, 0);
  const Report again =
      Report::parse(run_command({BUFSCOPE_CLI, "run", scratch / "e.json", "--device", "sim", "--json"}).out);
  EXPECT_EQ(again["findings"][0]["bytes"], result.finding(0)["bytes"]) << again;
}

TEST_F(Check, APlainAllocationGetsItsRowsFromTheThreads) {
  const Checked result = run_check({example("grid-too-small")});
  ASSERT_EQ(result.verdict(), "unwritten buffer1 @21");
  EXPECT_THAT(result.words(0), says("the grid covers 64 × 32 of 75 × 35"));
  EXPECT_EQ(result.finding(0)["bytes"], 4 * (75 * 35 - 64 * 32));
  EXPECT_EQ(run_check({example("grid-too-small"), "--allow", "unwritten"}).report["allowed"], 1);
}

TEST_F(Check, AFaultInALoopIsOneFindingEvenWithANewBufferEachTime) {
  const std::string program = R"(
    __global__ void k(double* p) { p[threadIdx.x] = 1; }
    int main() { for (int i = 0; i < 1200; ++i) { double* p; cudaMalloc((void**)&p, 32);
      k<<<1, 32>>>(p); cudaFree(p); } })";
  const Checked result = check(program);
  ASSERT_EQ(result.verdict(), "out-of-bounds-write buffer1 @4");
  EXPECT_EQ(result.finding(0)["count"], 1200);
  EXPECT_THAT(result.words(0), says("`p` was allocated with 32 B", "sizeof"));
  EXPECT_EQ(check(program, {"--allow", "out-of-bounds-write:k"}).status, 0);
  EXPECT_EQ(check(program, {"--allow", "out-of-bounds-write:other"}).status, 1);
}

TEST_F(Check, HintsNameTheCallOrTheSizeThatWasWrong) {
  const Checked result = check(R"(
    __global__ void twice(int* p) { p[threadIdx.x] *= 2; }
    __global__ void rows(int* p, size_t pitch) { p[blockIdx.x * pitch / 4 + threadIdx.x] = 1; }
    __global__ void stage() { extern __shared__ int s[]; ((volatile int*)s)[threadIdx.x] = 1; }
    int main() { int host[999] = {}, *a, *b, *c, *d, *e; size_t pitch; cudaMalloc(&a, 128); cudaMalloc(&b, 128);
      cudaMemcpy(a, host, 32, cudaMemcpyDefault); twice<<<1, 32>>>(a);
      cudaMemset(b, 128, 0); twice<<<1, 32>>>(b);
      cudaMallocPitch(&c, &pitch, 200, 3); rows<<<3, 200>>>(c, pitch);
      cudaMallocPitch(&d, &pitch, 40, 3); cudaMemcpy(d, host, 120, cudaMemcpyDefault); twice<<<1, 10>>>(d + 128);
      cudaMemcpy2D(d, pitch, host, 40, 3 * 4, 10, cudaMemcpyDefault);
      cudaMalloc(&e, 40); rows<<<1, 11>>>(e, 0);
      stage<<<1, 32, 32>>>();
      rows<<<1, 1>>>(nullptr, 0);
      free(e); })");
  std::map<int, std::string> by_line;
  for (std::size_t i = 0; i < result.report["findings"].size(); ++i)
    by_line[result.finding(i).value("host_line", 0)] += result.words(i);
  EXPECT_THAT(by_line[6], says("cudaMemcpy (main.cu:6) wrote only 32 of its 128 B", "sizeof"));
  EXPECT_THAT(by_line[7], says("wrote only 0 of", "The value comes before the size"));
  EXPECT_THAT(by_line[8], says("`c` was allocated with a width of 200 B", "sizeof"));
  EXPECT_THAT(by_line[9], says("back to back, but they lie 512 B apart", "takes its rows 40 B apart"));
  EXPECT_THAT(by_line[10], says("width and height seem swapped"));
  EXPECT_THAT(by_line[11], says("i <= n"));
  EXPECT_THAT(by_line[12], says("It counts bytes"));
  EXPECT_THAT(by_line[13], says("never set"));
  EXPECT_THAT(by_line[14], says("takes cudaFree"));
}

TEST_F(Check, AnExtensionInCapitalsChangesNothing) {
  const Path source = write(R"(
    __global__ void clear(int* a) { a[4] = 0; }
    int main() { int* a; cudaMalloc(&a, 16); clear<<<1, 1>>>(a); cudaFree(a); })",
                            "MAIN.CU");
  EXPECT_EQ(run_check({source}).verdict(), "out-of-bounds-write buffer1 @3");
}

TEST_F(Check, ThePaddingOfOneStructIsNoErrorButAnUnwrittenStructIs) {
  const Checked result = check(R"(
    struct Found { bool any; long at; int score; double weight; };
    __global__ void find(Found* out) { out->any = true; out->at = 5; out->score = 2; out->weight = 1; }
    int main() { Found *right, *wrong, host; cudaMalloc(&right, sizeof host); cudaMalloc(&wrong, 2 * sizeof host);
      find<<<1, 1>>>(right); cudaMemcpy(&host, right, sizeof host, cudaMemcpyDeviceToHost);
      find<<<1, 1>>>(wrong); cudaMemcpy(&host, wrong + 1, sizeof host, cudaMemcpyDeviceToHost);
      cudaFree(right); cudaFree(wrong); })");
  EXPECT_EQ(result.verdict(), "unwritten buffer2 @6, warning unwritten buffer1 @5");
}

TEST_F(Check, ABufferThatKernelsGetInsideAStructHasItsPointersType) {
  const Checked result = check(R"(
    struct Job { double* values; }; __global__ void clear(Job job) { job.values[threadIdx.x] = 0; }
    int main() { Job job; size_t pitch; cudaMallocPitch(&job.values, &pitch, 10 * sizeof(double), 3);
      clear<<<1, 10>>>(job);
      cudaFree(job.values); })");
  const Report& buffer = result.report["buffers"][0];
  EXPECT_EQ(Report({buffer["width"], buffer["height"], buffer["type"]}), Report({10, 3, "f64"}));
}

TEST_F(Check, BuffersAreNamedAfterTheirOwnersAndAManagedVariableIsWatched) {
  const Checked result = check(R"(
    template <class T> struct Array { T* data; Array(int n) { cudaMalloc(&data, n * sizeof(T)); } ~Array() { cudaFree(data); } };
    __managed__ int total; __global__ void count() { atomicAdd(&total, 1); }
    int main() { Array<float> left(4);
      Array<float> right(4);
      float *pinned, *one, *two; cudaMallocHost(&pinned, 4); cudaMalloc(&one, 4); cudaMalloc(&two, 4);
      count<<<1, 8>>>();
      MUST(total == 8);
      cudaFreeHost(pinned); cudaFree(one); cudaFree(two); })");
  std::vector<std::string> labels;
  for (const Report& buffer : result.report["buffers"]) labels.push_back(buffer.value("label", ""));
  EXPECT_THAT(labels, testing::ElementsAre("left.data", "right.data", "pinned", "one", "two"));
  EXPECT_EQ(result.verdict(), "stream-race total @8");
}

TEST_F(Check, RefusedCallsNameTheRuleThatTheyBroke) {
  const Checked result = check(R"(
    __global__ void k() {}
    int main() { char host[4096] = {}, *p; size_t pitch; cudaMallocPitch(&p, &pitch, 100, 4);
      MUST(cudaMemcpy(p, host, 2049, cudaMemcpyHostToDevice) == cudaErrorInvalidValue);
      cudaMemcpy(host, p, 8, cudaMemcpyHostToDevice);
      MUST(cudaMemcpy2D(p, 25, host, 100, 100, 4, cudaMemcpyHostToDevice) == cudaErrorInvalidPitchValue);
      k<<<1, dim3(33, 32)>>>(); MUST(cudaGetLastError() == cudaErrorInvalidConfiguration && cudaGetLastError() == cudaSuccess);
      k<<<1, 1, 50000>>>();
      cudaMemcpy2D(p, 100, host, 100, 100, 4, cudaMemcpyHostToDevice);
      cudaFreeHost(p);
      cudaFree(p); })");
  ASSERT_EQ(result.verdict(),
            "invalid-copy buffer1 @4, invalid-copy buffer1 @5, invalid-copy buffer1 @6, invalid-launch @7, "
            "invalid-launch @8, "
            "warning pitch-mismatch buffer1 @9, warning failed-call @10")
      << result.err;
  EXPECT_EQ(result.report["program"]["status"], 0);
  const std::array words{"ends at byte 2049, but its allocation has 2048 B",
                         "direction",
                         "pitch of 25 B is less than the width of 100 B",
                         "1056 threads; the limit is 1024",
                         "the limit is 49152 B",
                         "rows 100 B apart, but they lie 512 B",
                         "cudaFree frees"};
  for (std::size_t i = 0; i < words.size(); ++i) EXPECT_THAT(result.words(i), says(words[i]));
}

TEST_F(Check, PointersMustBeLiveAndOnTheRightSide) {
  const Checked result = check(R"(
    __global__ void k(int* p) { *p = 1; }
    int main() { int host, *gone, *kept; cudaMalloc(&gone, 4); cudaMalloc(&kept, 400);
      k<<<1, 1>>>(&host);
      cudaFree(gone);
      k<<<1, 1>>>(gone);
      cudaFree(gone);
      return kept[25]; })");
  ASSERT_EQ(
      result.verdict(),
      "host-pointer @4, use-after-release buffer1 @6, double-release buffer1 @7, device-pointer-on-host buffer2 @8");
  EXPECT_THAT(result.words(1), says("freed in main (main.cu:5)", "main.cu:2"));
  EXPECT_EQ(result.finding(3)["offset"], 100);
}

TEST_F(Check, UnwrittenPaddingIsOnlyAWarning) {
  const std::string program = R"(
    struct Item { char tag; int value; };
    __global__ void items(Item* p) { p[threadIdx.x].tag = 1; p[threadIdx.x].value = 2; }
    __global__ void evens(int* p) { p[2 * threadIdx.x] = 1; }
    int main(int count, char**) { char host[1024], *rows; size_t pitch; Item* a; int *b, *c; cudaMalloc(&a, 256); cudaMalloc(&b, 256); cudaMalloc(&c, 256);
      items<<<1, 32>>>(a); cudaMemcpy(host, a, 256, cudaMemcpyDeviceToHost);
      cudaMallocPitch(&rows, &pitch, 9, 2); cudaMemset2D(rows, pitch, 0, 9, 2); cudaMemcpy(host, rows, 2 * pitch, cudaMemcpyDeviceToHost);
      evens<<<1, 32>>>(b); cudaMemcpy(c, b, 256, cudaMemcpyDeviceToDevice);
      if (count > 1) cudaMemcpy(host, b, 256, cudaMemcpyDeviceToHost);
      if (count > 1) cudaMemcpy(host, c, 8, cudaMemcpyDeviceToHost);
      cudaFree(a); cudaFree(b); cudaFree(c); cudaFree(rows); })";
  EXPECT_EQ(check(program, {"--", "all"}).verdict(),
            "unwritten buffer2 @9, unwritten buffer3 @10, warning unwritten buffer1 @6, warning unwritten buffer4 @7");
  EXPECT_EQ(check(program).status, 0);
  EXPECT_EQ(check(program, {"--fail-on", "unwritten"}).status, 1);
}

TEST_F(Check, StreamsRaceUnlessSomethingOrdersThem) {
  EXPECT_EQ(run_check({example("streams-not-ordered")}).verdict(), "stream-race buffer1 @17");
  const Checked result = check(R"(
    __global__ void put(int* p) { p[threadIdx.x] = 1; }
    __global__ void count(int* p) { atomicAdd(p, 1); }
    int main() { int *p, *m; cudaStream_t a, b, c; cudaEvent_t e; cudaMalloc(&p, 256); cudaMallocManaged(&m, 128);
      cudaStreamCreate(&a); cudaStreamCreate(&b); cudaStreamCreateWithFlags(&c, cudaStreamNonBlocking); cudaEventCreate(&e);
      put<<<1, 32, 0, a>>>(p); put<<<1, 32, 0, b>>>(p + 32); put<<<1, 64>>>(p);
      count<<<1, 1, 0, a>>>(p); count<<<1, 1, 0, b>>>(p); cudaDeviceSynchronize();
      put<<<1, 32, 0, a>>>(p); cudaEventRecord(e, a); cudaStreamWaitEvent(c, e); put<<<1, 32, 0, c>>>(p);
      put<<<1, 32>>>(p);
      put<<<1, 32, 0, a>>>(m); cudaStreamSynchronize(a); MUST(m[3] == 1);
      count<<<1, 1, 0, a>>>(m); MUST(m[1] == 1); put<<<1, 32, 0, a>>>(m); cudaStreamSynchronize(b);
      MUST(m[3] == 1);
      cudaFree(p); cudaFree(m); cudaEventDestroy(e); for (auto s : {a, b, c}) cudaStreamDestroy(s); })");
  ASSERT_EQ(result.verdict(), "stream-race buffer1 @9, stream-race buffer2 @12");
  EXPECT_THAT(result.words(1), says("the host reads byte 12", "put at main.cu:11"));
}

TEST_F(Check, StructsAndConstantsGoToTheLabWithTheLaunch) {
  const Path recording = scratch / "r.bufscope";
  expect_right(R"(
    struct Image { int width; float* data; float gain; }; __constant__ float bias;
    __global__ void k(Image in, float* out) { out[threadIdx.x] = in.data[threadIdx.x] * in.gain + bias; }
    int main() { float host[4] = {1, 2, 3, 4}, *in, *out; cudaMalloc(&in, 16); cudaMalloc(&out, 16); cudaMemset(out, 0, 16);
      cudaMemcpy(in, host, 16, cudaMemcpyDefault); cudaMemcpyToSymbol(bias, host + 3, 4);
      k<<<1, 3>>>({4, in, 10}, out + 1); cudaFree(in); cudaFree(out); })",
               {"-o", recording});
  const Finished lab = run_command({BUFSCOPE_CLI, "lab", recording, "-o", scratch / "e.json"});
  ASSERT_EQ(lab.status, 0) << lab.err;
  const Finished again =
      run_command({BUFSCOPE_CLI, "run", scratch / "e.json", "--device", "sim", "-o", scratch / "again.bufscope"});
  ASSERT_EQ(again.status, 0) << again.out << again.err;
  for (const auto& [file, buffer] : {std::pair(recording, "buffer2"), {scratch / "again.bufscope", "out"}}) {
    ASSERT_EQ(
        run_command({BUFSCOPE_CLI, "export", file, "--buffer", buffer, "--pitch", "tight", "-o", scratch / "out.raw"})
            .status,
        0);
    const std::array<float, 4> expected{0, 14, 24, 34};
    EXPECT_EQ(contents_of(scratch / "out.raw"),
              std::string(reinterpret_cast<const char*>(expected.data()), sizeof expected))
        << file;
  }
}

}  // namespace
}  // namespace bufscope::test

// Variables, stored pointers and structs, on the simulator and through the CUDA back end.
#include "core/device/cuda/cuda.hpp"
#include "core/lab/experiment/experiment_file.hpp"
#include "core/trace/accesses.hpp"
#include "tests/cuda/toolkit.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/lab.hpp"
#include "tests/support/scratch.hpp"

namespace bufscope::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class State : public NeedsToolkit, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    ::setenv("BUFSCOPE_CUDA_DRIVER", stand_in_driver.c_str(), 1);
    NeedsToolkit::SetUp();
    if (IsSkipped() || on_sim()) return;
    device_ = open_cuda_device(0);
    programs_.emplace(*device_);
  }

  static bool on_sim() { return GetParam() == "sim"; }

  static std::string launch(const std::string& kernel, const std::string& keys, const std::string& file = "k.cu") {
    return fmt::format(R"(, {{"launch": "{}", "source": "{}", "block": [1], "grid": [1], {}}})", kernel, file, keys);
  }

  /// `out` is four f32 zeros.
  SharedRecording run(const std::string& more_steps, const RunOptions& options = {.samples = 7}) {
    return run_steps(programs_ ? *programs_ : simulator(),
                     R"({"allocate": "out", "width": 4, "height": 1, "type": "f32", "fill": 0})" + more_steps,
                     scratch.path(), options);
  }

  Scratch scratch;

 private:
  std::unique_ptr<Device> device_;
  std::optional<ProgramCache> programs_;
};

INSTANTIATE_TEST_SUITE_P(Devices, State, testing::Values("sim", "cuda"),
                         [](const auto& device) { return device.param; });

TEST_P(State, VariablesPersistAcrossKernelsAndStartAfreshInEachRun) {
  const std::string kernels = R"(
    __device__ int count = 10;
    namespace { __device__ int* where; }
    template <int n> __global__ void add() { count += n; where = &count; }
    __global__ void show(float* out) { out[0] = count; out[1] = ++*where; })";
  const std::string steps =
      launch("add<1>", R"("args": [])") + launch("add<20>", R"("args": [])") + launch("show", R"("args": ["out"])");
  for (const char* host_code : {"", "#include <vector>\nint main() {}"}) {
    scratch.write("k.cu", kernels + '\n' + host_code);
    for (const bool again : {false, true}) {
      const SharedRecording recording = run(steps, {.samples = 7, .same_sources = again});
      EXPECT_THAT(findings_of(*recording), IsEmpty());
      EXPECT_THAT(values_of(*recording, "out"), ElementsAre(31, 32, 0, 0));
      EXPECT_THAT(values_of(*recording, "count", 2), ElementsAre(11));
      EXPECT_THAT(values_of(*recording, "count"), ElementsAre(32));
    }
  }
}

TEST_P(State, SetTakesNumbersListsStructsAndFiles) {
  scratch.write("k.cu", R"(
    struct Gain { short bias; float scale; };
    namespace filter { __constant__ float taps[2][2]; }
    __constant__ Gain gain;
    __device__ double out_of_a_file[3];
    __device__ int out;
    __global__ void k(float* result) {
      result[0] = filter::taps[0][1] + filter::taps[1][1]; result[1] = gain.bias + gain.scale;
      result[2] = out_of_a_file[2]; result[3] = out++; })");
  write_npy<std::int32_t>(scratch / "é.npy", Extent<2>(1, 3), {Scalar::i32}, {4, 5, 6});
  const SharedRecording recording = run(
      launch("k", R"("args": ["out"], "set": {"filter::taps": [[1, 2], [3, 4.5]], "gain": {"bias": -3, "scale": 0.5},
                       "out_of_a_file": {"file": "é.npy"}, "out": "out.width * 2"})") +
      launch("k", R"("args": ["out"], "set": {"taps": 8, "out": 1})") +
      launch("k", R"("args": ["out"], "set": {"taps": [0, 1]})"));
  EXPECT_THAT(findings_of(*recording), IsEmpty());
  EXPECT_THAT(values_of(*recording, "out", 2), ElementsAre(6.5, -2.5, 6, 8));
  EXPECT_THAT(values_of(*recording, "out", 3), ElementsAre(16, -2.5, 6, 1));
  EXPECT_THAT(values_of(*recording, "out", 4), ElementsAre(9, -2.5, 6, 2));
  EXPECT_THAT(values_of(*recording, "k.cu:out", 2), ElementsAre(9)) << "the next step's set is not this step's result";
  EXPECT_EQ(describe(*recording->find_buffer("taps")->layout), "2 × 2 f32 · pitch 8 B");

  const Scratch elsewhere;
  const LoadedExperiment unpacked = unpack_experiment(*recording, elsewhere.path());
  EXPECT_EQ(contents_of(unpacked.inputs.resolve("é.npy")), contents_of(scratch / "é.npy"));
  if (!on_sim()) return;
  const ObjectId variable = recording->find_buffer("k.cu:out")->id;
  EXPECT_EQ(history_of(sim::Replay(recording, 3), variable, {}).touches.at(0).value, "1");
}

TEST_P(State, SetRefusesWithTheCause) {
  scratch.write("k.cu", "__constant__ unsigned char taps[2]; __global__ void k(float* out) { *out = taps[0]; }");
  scratch.write("three.raw", "abc");
  const auto refusal = [&](const std::string& set) {
    return error_of([&] { run(launch("k", R"("args": ["out"], "set": )" + set)); });
  };
  EXPECT_THAT(refusal(R"({"tapz": 1})"), says("step 2", "set", "tapz", "It has taps"));
  EXPECT_THAT(refusal(R"({"taps": [1, 2, 3]})"), says("taps", "2 of the 3"));
  EXPECT_THAT(refusal(R"({"taps": [1, 256]})"), says("taps", "256"));
  EXPECT_THAT(refusal(R"({"taps": {"file": "three.raw"}})"), says("2 B", "3 B"));
  EXPECT_THAT(refusal("[1]"), says("by name"));
}

TEST_P(State, AConstantThatNothingSetIsFoundWhereItIsRead) {
  scratch.write("k.cu", R"(__constant__ float taps[2], unused[9];
    __constant__ float zeros[2] = {0, 0}; __constant__ int zero{};
    __global__ void k(float* out) { out[0] = taps[0] + zeros[1] + zero;
      out[1] = taps[1]; })");
  EXPECT_THAT(findings_of(*run(launch("k", R"("args": ["out"], "set": {"taps": [1, 2]})"))), IsEmpty());
  const SharedRecording half = run(launch("k", R"("args": ["out"], "set": {"taps": [1]})"));
  ASSERT_THAT(findings_of(*half), ElementsAre(on_sim() ? "uninitialized-read taps" : "poison-reaches-output out"));
  if (!on_sim()) return;
  EXPECT_EQ(half->findings[0].at.line, 4);
  EXPECT_THAT(half->findings[0].hint, says("cudaMemcpyToSymbol", "set"));
}

TEST_P(State, WritingThroughAStoredPointerIsNoFinding) {
  scratch.write("k.cu", R"(
    __global__ void keep(float** table, float* out) { table[0] = out; }
    __global__ void use(float** table, int at) { table[0][at] += 5; }
    __global__ void use_beside(float* part, float** table) { table[0][3] += 1 + *part; })");
  const std::string kept =
      R"(, {"allocate": "table", "width": 1, "height": 1, "type": "u64"}, {"view": "part", "of": "out", "width": 1})" +
      launch("keep", R"("args": ["table", "out"])");
  const SharedRecording right =
      run(kept + launch("use", R"("args": ["table", 1])") + launch("use_beside", R"("args": ["part", "table"])"));
  EXPECT_THAT(findings_of(*right), IsEmpty());
  EXPECT_THAT(values_of(*right, "out"), ElementsAre(0, 5, 0, 1));
  EXPECT_THAT(findings_of(*run(kept + launch("use", R"("args": ["table", 4])"))),
              testing::Contains("padding-write out"));
}

TEST_P(State, AnObjectMadeByOneKernelIsCalledByAnother) {
  scratch.write("k.cu", R"(
    struct Shape { __device__ virtual float area() const { return 1; } };
    struct Square : Shape { float side = 3; __device__ float area() const override { return side * side; } };
    __global__ void make(char* place) { new (place) Square; }
    __global__ void ask(Shape* shape, float* out) { *out = shape->area(); })");
  const SharedRecording recording =
      run(R"(, {"allocate": "place", "width": 16, "height": 1, "type": "u8", "fill": 0})" +
          launch("make", R"("args": ["place"])") + launch("ask", R"("args": ["place", "out"])"));
  EXPECT_THAT(values_of(*recording, "out"), ElementsAre(9, 0, 0, 0));
}

TEST_P(State, AStructIsGivenFieldByField) {
  scratch.write("k.cu", R"(
    struct Base { char tag; };
    struct Image : Base { float* data; size_t pitch; int2 size; };
    struct Params { bool on; Image image; double weights[2]; };
    __global__ void k(Params p) {
      p.image.data[0] = p.on + p.image.tag; p.image.data[1] = p.image.pitch;
      p.image.data[2] = p.image.size.x * 10 + p.image.size.y; p.image.data[3] = p.weights[1]; })");
  const auto with = [&](const std::string& value) {
    return run(launch("k", R"("must_write": ["out"], "args": [)" + value + "]"));
  };
  for (
      const char* value :
      {R"({"on": true, "image": {"tag": 2, "data": "out", "pitch": 64, "size": ["out.width", 1]}, "weights": [0, 0.25]})",
       R"([1, [2, "out", 64, [4, 1]], [0, 0.25]])", R"([1, 2, "out", 64, 4, 1, 0, 0.25])",
       R"("{.on = 1, image = {2, out, 64, {x = 4, y = 1}}, weights = 0.25}")"}) {
    const SharedRecording recording = with(value);
    EXPECT_THAT(findings_of(*recording), IsEmpty()) << value;
    EXPECT_THAT(values_of(*recording, "out"), ElementsAre(3, 64, 41, 0.25)) << value;
  }
  EXPECT_THAT(error_of([&] { with(R"({"image": {"date": "out"}})"); }),
              says("image", "no field date", "tag, data, pitch, size"));
  EXPECT_THAT(error_of([&] { with(R"([1, [2, "out"]])"); }), says("nothing is given for pitch"));
  EXPECT_THAT(error_of([&] { with(R"({"image": {"pitch": "out"}})"); }), says("image: pitch", "takes a number"));
}

TEST_P(State, InPtxAStructsFieldsStateTheirTypes) {
  scratch.write("k.ptx", R"(.version 8.0
    .target sm_80
    .address_size 64
    .const .align 4 .b8 taps[8];
    .visible .entry k(.param .align 8 .b8 p[16]) { .reg .b64 %a; .reg .f32 %f<2>;
      ld.param.f32 %f0, [p]; ld.param.u64 %a, [p + 8]; ld.const.f32 %f1, [taps + 4]; st.v2.f32 [%a], {%f0, %f1}; ret; })");
  EXPECT_THAT(
      values_of(*run(launch("k", R"("args": [["f32: 1.5", "out"]], "set": {"taps": ["f32: 1", 2]})", "k.ptx")), "out"),
      ElementsAre(1.5, 2, 0, 0));
  EXPECT_THAT(error_of([&] { run(launch("k", R"("args": [[1.5, "out"]])", "k.ptx")); }), says("f32: 1.5"));
}

}  // namespace
}  // namespace bufscope::test

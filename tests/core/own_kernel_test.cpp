// Users' OpenCL files: arguments, options, errors and findings.
#include "core/compilers/diagnostics.hpp"
#include "core/lab/experiment/experiment_file.hpp"
#include "core/lab/experiment/step_fields.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/lab.hpp"
#include "tests/support/scratch.hpp"

namespace bufscope::test {
namespace {

using testing::ElementsAre;

class OwnKernel : public testing::Test {
 protected:
  /// Launches `k` after making `out`, 8 × 2 i32 of zeros at pitch 128, and its view `low` of the second row.
  SharedRecording run(const std::string& source, const std::string& fields, const std::string& more_steps = "") {
    scratch.write("my kernel.cl", source);
    return run_steps(
        opencl(),
        R"({"allocate": "out", "width": 8, "height": 2, "type": "i32", "pitch": 128, "fill": 0}, {"view": "low", "of": "out", "y": 1},)" +
            more_steps + R"({"launch": "k", "source": "my kernel.cl", )" + fields + "}",
        scratch.path());
  }

  std::string refusal(const std::string& source, const std::string& fields, const std::string& more_steps = "") {
    return error_of([&] { run(source, fields, more_steps); });
  }

  Scratch scratch;
};

TEST_F(OwnKernel, ASmallSumInPaddingIsAWrite) {
  for (const auto& [type, name] : {std::pair("f32", "float"), {"f64", "double"}}) {
    const SharedRecording recording =
        run(fmt::format("kernel void k(global {}* a) {{ a[get_global_id(0)] += 1; }}", name),
            R"("args": ["sums"], "global": [7])",
            fmt::format(R"({{"allocate": "sums", "width": 5, "height": 1, "type": "{}", "pitch": 128, "fill": 0}},)",
                        type));
    EXPECT_THAT(errors_of(*recording), ElementsAre("padding-write sums")) << type;
  }
}

TEST_F(OwnKernel, ARecordingCarriesItsHeadersWhereverItIsSaved) {
  scratch.write("common/deep.h", "#define DEEP 40");
  scratch.write("work/inc/near.h", "#include \"../../common/deep.h\"\n#define NEAR DEEP + 2");
  scratch.write("work/k.cl", " # include <near.h>\nkernel void k(global int* a) { *a = NEAR; }");
  const SharedRecording first = run_steps(opencl(), R"({"allocate": "a", "width": 1, "height": 1, "type": "i32"},
    {"launch": "k", "source": "k.cl", "options": ["-I", "inc"], "args": ["a"], "block": [1]})",
                                          scratch / "work");
  for (const char* folder : {"common", "work"}) std::filesystem::remove_all(scratch / folder);
  const Scratch elsewhere;
  {
    const Scratch unpacked;
    const LoadedExperiment loaded = unpack_experiment(*first, unpacked.path());
    save_experiment(loaded.experiment, loaded.inputs, elsewhere / "again.json");
  }
  const std::string text = contents_of(elsewhere / "again.json");
  const std::string steps = text.substr(text.find('[') + 1, text.rfind(']') - text.find('[') - 1);
  EXPECT_THAT(values_of(*run_steps(opencl(), steps, elsewhere.path()), "a"), ElementsAre(42));
}

TEST(Diagnostics, AreReadFromEachCompilersLog) {
  EXPECT_THAT(
      diagnostics_in("step 3, source: my k.cl: error: my k.cl:4:7: no x\nnot_my k.cl:1:1: no\n/a/b.h:9:2: error: no "
                     "y\nb.h:2:1: note: here\n"
                     "k.cu(12): error: no z\n1 error detected in \"k.cu\".",
                     {"my k.cl", "b.h", "k.cu"}),
      ElementsAre(Diagnostic{"my k.cl", 4, "no x"}, Diagnostic{"b.h", 9, "no y"}, Diagnostic{"k.cu", 12, "no z"}));
}

TEST(IndexOverflow, NamesTheFirstRowPastTwoToThe31) {
  const Layout tall{0, Extent<2>(600'000, 1000), {Scalar::f32}, 4096};
  const auto findings_for = [&](const Layout& passed, const char* backend) {
    Recording recording;
    recording.device.backend = backend;
    recording.add(RecordedStep{.step = 1});
    recording.add(ObjectRow{.id = ObjectId{1}, .name = "a", .footprint = {0, tall.size_bytes(), 0}, .made = 1});
    recording.add(ObjectRow{.id = ObjectId{2}, .kind = ObjectKind::view, .made = 1});
    recording.add(LayoutSet{ObjectId{1}, ObjectId{1}, tall});
    recording.add(LayoutSet{ObjectId{2}, ObjectId{1}, passed});
    recording.add(Launch{.step = 1});
    const Extent<2> one(1, 1);
    recording.add(Tiling{1, "", {{ObjectId{2}}}, one, one, one, one});
    return judge(std::move(recording))->findings;
  };
  EXPECT_EQ(findings_for(tall, "opencl").at(0).first, (RowByte{524'288, 0}));
  EXPECT_TRUE(findings_for(tall.view({{}, Extent<2>(524'288, 1000)}), "opencl").empty());
  EXPECT_TRUE(findings_for(tall, "sim").empty());
}

TEST_F(OwnKernel, TakesEveryFormOfArgument) {
  const std::string source = R"(
    typedef float real; typedef struct { short a, b; } Pair;
    kernel void k(global int* row, global char* base, ulong offset, real half_width, char whole, Pair pair, int2 both, local int* spare, global int* none) {
      spare[3] = pair.b;
      row[0] = (global char*)row == base + offset; row[1] = half_width * 10; row[2] = whole; row[3] = spare[3]; row[4] = both.y; row[5] = !none;
    })";
  const SharedRecording recording = run(
      source, R"("block": [1], "grid": [1], "args": ["low", "low.base", "low.offset", "(low.width - 1) / 2", "-7 / 2",
    {"bytes": "0100 0201"}, {"bytes": "0000000009000000"}, {"local": "low.width * 4"}, null])");
  EXPECT_THAT(values_of(*recording, "low"), ElementsAre(1, 35, -3, 258, 9, 1, 0, 0));
  EXPECT_THAT(findings_of(*recording), testing::IsEmpty());
}

TEST_F(OwnKernel, ItsFieldsSurviveSavingAndForms) {
  const Experiment experiment = parse_experiment(
      experiment_with(R"({"launch": "ns::k<float>", "source": "k.cu", "options": ["-DA=1, 2", "-Imy dir"],
    "args": ["a", null, {"local": 64}, {"bytes": "0010"}], "global": [4, 5], "offset": [1], "shared": "a.pitch"})"));
  EXPECT_EQ(parse_experiment(experiment_text(experiment)), experiment);
  const Step& step = experiment.steps.front();
  for (const char* key : {"source", "options", "args", "global", "offset", "shared"})
    EXPECT_EQ(with_field(step, 1, key, field_text(step, key)), step) << key;
}

TEST_F(OwnKernel, FindsIncludesAndSeesThemChange) {
  scratch.write("beside.h", "#define A 1");
  const std::string source =
      "\xEF\xBB\xBF#include \"beside.h\"\r\n#include <far.h>\r\nkernel void k(global int* out) { out[0] = A + B + (C) "
      "+ D; }";
  const std::string fields =
      R"("args": ["out"], "options": ["-I", "my headers", "-DC=50 * 2", "-DD", "-cl-mad-enable"])";
  for (const int far : {10, 20}) {
    scratch.write("my headers/far.h", fmt::format("#define B {}", far));
    EXPECT_EQ(values_of(*run(source, fields), "out").front(), 102 + far);
  }
}

TEST_F(OwnKernel, TakesGlobalSizesAndOffsets) {
  const std::string source = "kernel void k(global int* out) { out[get_global_id(0)] = get_work_dim(); }";
  const std::vector<double> values = values_of(*run(source, R"("args": ["low"], "global": [3], "offset": [4])"), "low");
  EXPECT_THAT(values, ElementsAre(0, 0, 0, 0, 1, 1, 1, 0));
  EXPECT_THAT(refusal(source, R"("args": ["out"], "global": [7], "block": [4])"), says("global", "7", "4", "8"));
}

TEST_F(OwnKernel, WrongArgumentsAreRefusedWithTheSignature) {
  const std::string source = "kernel void k(global const int* out, uchar n) {}";
  const auto fault = [&](const std::string& arguments, const std::string& more = "") {
    return refusal(source, R"("args": )" + arguments, more);
  };
  EXPECT_THAT(fault(R"(["out"])"), says("step 3 (launch k), args", "2 arguments", "k(global const int* out, uchar n)"));
  EXPECT_THAT(fault(R"([1, "out"])"), says("parameter 1", "a buffer", "not 1"));
  EXPECT_THAT(fault(R"(["out", "out"])"), says("parameter 2", "a number"));
  EXPECT_THAT(fault(R"(["out", 256])"), says("parameter 2", "256", "255"));
  EXPECT_THAT(fault(R"(["out", {"bytes": "0102"}])"), says("1 B", "2 B"));
  EXPECT_THAT(
      fault(
          R"(["v", 1])",
          R"({"allocate": "wide", "width": 99, "height": 3, "type": "f32", "pitch": 512}, {"view": "v", "of": "wide", "x": 40, "y": 2},)"),
      says("1184", "x 32, y 2 and x 64, y 2", "v.base", "v.offset"));
  EXPECT_THAT(refusal("kernel void k(read_only image2d_t picture, global int* b) {}", R"("args": [1, "out"])"),
              says("picture", "takes a buffer"));
  EXPECT_THAT(
      refusal("kernel __attribute__((reqd_work_group_size(4, 2, 1))) void k(global int* out) {}", R"("args": ["out"])"),
      says("block", "4 × 2 × 1"));
}

TEST_F(OwnKernel, ErrorsNameTheUsersFile) {
  EXPECT_THAT(refusal("\nkernel void k(global int* out) { missing_name; }", R"("args": ["out"], "options": ["-DX"])"),
              testing::AllOf(says("my kernel.cl:2", "missing_name"), testing::Not(says("tempfile"))));
  EXPECT_THAT(refusal("kernel void other(global int* out) {}", R"("args": ["out"])"), says("no kernel \"k\"", "other"));
  EXPECT_THAT(refusal("", R"("args": ["out"], "options": ["-o", "x"])"), says("options", "-o"));
  EXPECT_THAT(refusal("", R"("args": ["out"], "predicate": "x")"), says("predicate", "built-in"));
}

TEST_F(OwnKernel, AnEqualValueBesideAViewIsFoundButReadingThereIsNot) {
  const std::string fields = R"("args": ["low.base"], "block": [1], "grid": [1])";
  const SharedRecording written = run("kernel void k(global int* base) { base[2] = 0; }", fields);
  ASSERT_THAT(findings_of(*written), ElementsAre("outside-view-write out"));
  EXPECT_EQ(written->findings[0].bytes, 4);
  EXPECT_THAT(findings_of(*run("kernel void k(global int* base) { base[32] = base[0] + 1; }", fields)),
              testing::IsEmpty());
}

TEST_F(OwnKernel, AKernelThatIsNotRepeatableHasReadNoPoison) {
  const std::string source = "kernel void k(global int* out) { out[0] = __builtin_readcyclecounter(); }";
  EXPECT_THAT(findings_of(*run(source, R"("args": ["out"], "block": [1], "grid": [1])")), testing::IsEmpty());
}

}  // namespace
}  // namespace bufscope::test

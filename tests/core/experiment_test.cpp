#include "core/lab/experiment/arithmetic.hpp"
#include "core/lab/experiment/experiment_file.hpp"
#include "core/lab/experiment/plan.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/lab.hpp"
#include "tests/support/scratch.hpp"

namespace bufscope::test {
namespace {

const Path samples = Path(BUFSCOPE_SOURCE_DIR) / "tests/data/format-1";
const std::string planned_buffers =
    R"({"allocate": "a", "width": 100, "height": 50, "type": "u8", "fill": 0}, {"allocate": "b", "like": "a"}, )";

Plan plan_of(const std::string& steps, const DeviceInfo& device = any_device()) {
  Plan plan = make_plan(parse_experiment(experiment_with(steps)), {samples}, device);
  plan.check();
  return plan;
}

std::string fault_in(const std::string& steps) {
  return error_of([&] { plan_of(steps); });
}

TEST(ExperimentFile, WritesWhatItRead) {
  const std::string text = contents_of(samples / "sample.json");
  EXPECT_EQ(experiment_text(parse_experiment(text)), text);
  const std::string extremes =
      experiment_with(R"({"launch": "fill", "args": ["a", 18446744073709551615, -0.1, 1e-300, "nan"]})");
  EXPECT_THAT(experiment_text(parse_experiment(extremes)), says(R"(["a", 18446744073709551615, -0.1, 1e-300, "nan"])"));
}

TEST(ExperimentFile, ReadsFilesAsPeopleSaveThem) {
  const Experiment clean = parse_experiment(experiment_with(
      R"({"allocate": "é", "width": 10, "height": 2, "type": "u8x3", "pitch": "align:64", "fill": "ramp"})"));
  EXPECT_EQ(
      parse_experiment(
          "\xEF\xBB\xBF// mine\r\n{\"Steps\": [ /* one */\r\n"
          R"({"ALLOCATE": "é", "Width": 10.0, "height": "2", "type": "U8X3", "pitch": "Align:64", "fill": "Ramp", "seed": null}]})"),
      clean);
}

TEST(ExperimentFile, NamesWhatIsWrongWithTheWhole) {
  const auto fault = [](const std::string& text) { return error_of([&] { return parse_experiment(text); }); };
  EXPECT_THAT(fault(R"({"format": 2, "novel": 1})"), says("format 2", "newer"));
  EXPECT_THAT(fault("{\"steps\": [\n{},]}"), says("line 2"));
  EXPECT_THAT(fault(R"({"step": []})"), says("unknown key \"step\""));
  EXPECT_THAT(fault(R"({"steps": [{"retain": "a", "retain": "b"}]})"), says("retain", "twice"));
  EXPECT_THAT(fault(std::string(100'000, '[')), says("nested"));
  std::string many = R"({"retain": "a"})";
  for (int i = 0; i < max_steps; ++i) many += R"(, {"retain": "a"})";
  EXPECT_THAT(fault(experiment_with(many)), says("2001 steps", "2000"));
}

TEST(Plan, NamesTheStepTheFieldAndTheNumbersOfABadBuffer) {
  const auto fault = [](const std::string& fields) {
    return fault_in(planned_buffers + R"({"allocate": "dst", )" + fields + "}");
  };
  EXPECT_THAT(fault(R"("like": "a", "width": 0)"), says("step 3 (allocate dst), width", "0", "least is 1"));
  EXPECT_THAT(fault(R"("like": "a", "height": -5)"), says("height", "-5"));
  EXPECT_THAT(fault(R"("like": "a", "height": 1e12)"), says("height", "1000000000000", "2147483647"));
  EXPECT_THAT(fault(R"("like": "a", "width": 2.5)"), says("width", "2.5", "whole"));
  EXPECT_THAT(fault(R"("like": "a", "type": "f32", "pitch": 100)"), says("pitch", "100 B", "400 B", "try 512"));
  EXPECT_THAT(fault(R"("like": "a", "ptich": 100)"), says("step 3", "ptich", "pitch"));
  EXPECT_THAT(fault(R"("like": "a", "fill": 300)"), says("fill", "300", "255"));
  EXPECT_THAT(fault(R"("like": "a", "fill": "0,5")"), says("fill", "0,5", "decimal point"));
  EXPECT_THAT(fault(R"("like": "c")"), says("like", "\"c\"", "a, b"));
  EXPECT_THAT(fault(R"("width": 1, "height": 1)"), says("type", "missing"));
  EXPECT_THAT(fault(R"("width": 5, "fill": {"file": "input.npy"})"), says("fill", "4 × 2", "5 × 2"));
  EXPECT_THAT(fault_in(planned_buffers + R"({"view": "a", "of": "b"})"), says("step 3", "step 1 already"));
}

TEST(Plan, NamesWhatIsWrongWithALaunch) {
  const auto fault = [](const std::string& fields) {
    return fault_in(planned_buffers + R"({"launch": )" + fields + "}");
  };
  EXPECT_THAT(fault(R"("scale", "args": [])"), says("step 3", "scale", "copy"));
  EXPECT_THAT(fault(R"("copy", "args": ["a"])"), says("args", "copy(src, dst)", "2 buffers", "1 buffer"));
  EXPECT_THAT(fault(R"("copy", "args": ["a", "c"])"), says("args", "\"c\""));
  EXPECT_THAT(fault(R"("transpose", "args": ["a", "b"])"), says("100 × 50", "50 × 100"));
  EXPECT_THAT(fault(R"("blur", "args": ["a", "a"])"), says("share elements"));
  EXPECT_THAT(fault(R"("fill", "args": ["a", -1])"), says("-1", "u8"));
  EXPECT_THAT(fault(R"("copy", "args": ["a", "b"], "variant": "tiled")"), says("variant", "tiled", "simple"));
  EXPECT_THAT(fault(R"("copy", "args": ["a", "b"], "block": [0, 1])"), says("block", "0"));
  EXPECT_THAT(fault(R"("copy", "args": ["a", "b"], "must_write": ["a"])"), says("must_write", "not an output"));
  EXPECT_THAT(fault(R"("copy", "args": ["a", "b"], "allow": ["leaks"])"), says("allow", "leaks"));
  EXPECT_THAT(fault(R"("copy", "args": ["a", "b"], "predicate": "v > 0,5")"), says("predicate", "comma"));
  EXPECT_THAT(fault(R"("copy", "args": ["a", "b"], "predicate": "1; }")"), says("predicate", "one C expression"));
  EXPECT_THAT(fault(R"("copy", "args": ["a", "b"], "predicate": {"bits": "10 1"})"), says("predicate", "1 bits", "2"));
  EXPECT_THAT(fault(R"("copy", "args": ["a", "b"], "predicate": {"file": "input.npy"})"), says("4 × 2", "100 × 50"));
}

TEST(Plan, KeepsToTheDevicesLimits) {
  DeviceInfo small = any_device();
  small.memory_bytes = 40'000;
  small.max_block_threads = 256;
  small.max_pitch_bytes = 1000;
  const std::string third = R"({"allocate": "c", "like": "a"})";
  const auto fault = [&](const std::string& steps) {
    return error_of([&] { plan_of(planned_buffers + steps, small); });
  };
  EXPECT_THAT(fault(third), says("step 3", "14592 B", "10816 B"));
  EXPECT_THAT(fault(R"({"view": "v", "of": "a"}, {"release": "a"}, )" + third), says("step 5"));
  EXPECT_EQ(plan_of(planned_buffers + R"({"release": "a"}, )" + third, small).buffers.size(), 3U);
  EXPECT_THAT(fault(R"({"allocate": "c", "like": "a", "pitch": 1001})"), says("pitch", "1001", "1000"));
  EXPECT_THAT(fault(R"({"launch": "copy", "args": ["a", "b"], "block": [32, 9]})"), says("288", "256"));
}

TEST(Plan, CoversATallBufferWithinTheGridsLimit) {
  DeviceInfo device = any_device();
  device.max_grid = {max_side, 65535, 65535};
  const Plan plan = plan_of(R"({"allocate": "a", "width": 33, "height": 600000, "type": "u8"},
                 {"launch": "fill", "args": [1, "a"], "variant": "simple"}, {"launch": "fill", "args": [1, "a"]})",
                            device);
  EXPECT_EQ(plan.launches.at(2).coverage.shape.grid, (Dim3{2, 37500, 2}));
  EXPECT_EQ(plan.launches.at(3).coverage.shape.grid, (Dim3{1, 37500, 2}));
}

TEST(Arithmetic, ComputesWithLayouts) {
  const Layout layout{40, Extent<2>(7, 10), {Scalar::f32, 1}, 64};
  const auto value = [&](const char* text, bool whole) {
    return static_cast<double>(evaluate(
        text, [&](const std::string&) -> const Layout& { return layout; }, whole));
  };
  EXPECT_EQ(value("src.width * 3 - src.height % 4", true), 27);
  EXPECT_EQ(value("(a.width + 3) / 4", true), 3);
  EXPECT_EQ(value("1 / a.stride", false), 0.0625);
  EXPECT_EQ(value("-a.pitch+a.offset*-1", true), -104);
  for (const char* bad : {"a.length", "1 +", "1 / 0", "0,5", ""}) EXPECT_THROW(value(bad, true), InputError) << bad;
}

TEST(ExperimentFile, PathsHoldAfterSavingElsewhere) {
  const Scratch scratch;
  const Experiment experiment = parse_experiment(experiment_with(R"({"allocate": "a", "fill": {"file": "in.npy"}})"));
  const Path input = scratch.write("old/in.npy", "data");
  scratch.write("new/copy-inputs/in.npy", "someone else's");
  save_experiment(experiment, {scratch / "old"}, scratch / "new/moved.json");
  save_experiment(experiment, {{}, {{"in.npy", input}}}, scratch / "new/copy.json");
  EXPECT_THAT(contents_of(scratch / "new/moved.json"), says("\"../old/in.npy\""));
  EXPECT_THAT(contents_of(scratch / "new/copy.json"), says("\"copy-inputs/2-in.npy\""));
  EXPECT_EQ(contents_of(scratch / "new/copy-inputs/2-in.npy"), "data");
  EXPECT_EQ(contents_of(scratch / "new/copy-inputs/in.npy"), "someone else's");
}

}  // namespace
}  // namespace bufscope::test

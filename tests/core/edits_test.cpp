#include "core/lab/experiment/edits.hpp"

#include "core/lab/experiment/experiment_file.hpp"
#include "core/lab/experiment/step_fields.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/lab.hpp"

namespace bufscope::test {
namespace {

const Path data = Path(BUFSCOPE_SOURCE_DIR) / "tests/data";

Plan plan_of(const Experiment& experiment) { return make_plan(experiment, {data / "format-1"}, any_device()); }
Experiment sample() { return load_experiment(data / "format-1/sample.json").experiment; }

TEST(StepFields, EveryFieldSurvivesItsText) {
  for (const Step& step : sample().steps) {
    for (const char* key : {"allocate", "like", "width", "type", "pitch", "fill", "of", "x", "args", "predicate",
                            "block", "grid", "allow"}) {
      const std::string text = field_text(step, key);
      if (!text.empty()) {
        EXPECT_EQ(with_field(step, 1, key, text), step) << key << ": " << text;
      }
    }
  }
}

TEST(StepFields, TakeWhatPeopleType) {
  const Step launch = LaunchStep{.kernel = "copy", .variant = "simple"};
  for (const char* text : {"32 × 8", "32x8", "32, 8", " 32 8"})
    EXPECT_EQ(field_text(with_field(launch, 1, "block", text), "block"), "32, 8");
  EXPECT_THAT(std::get<LaunchStep>(with_field(launch, 1, "grid", "max(1, 2), 3")).grid,
              testing::ElementsAre("max(1, 2)", "3"));
  EXPECT_EQ(with_field(launch, 1, "variant", " "), Step(LaunchStep{.kernel = "copy"}));
  EXPECT_THAT(error_of([] { return with_field(AllocateStep{"a"}, 4, "width", "wide"); }),
              says("step 4", "width", "wide"));
}

TEST(Edits, EveryProposedLaunchCanRun) {
  const Experiment start = sample();
  for (const Builtin& builtin : builtins()) {
    for (const auto& [name, buffer] : plan_of(start).buffers) {
      const Edit added = insert_launch(start, buffer.step, builtin, buffer);
      const Plan plan = plan_of(added.experiment);
      ASSERT_FALSE(plan.error) << plan.error->what();
      EXPECT_EQ(plan.launches.at(added.step).buffers.front(), name);
    }
    const Edit changed = replace_step(start, plan_of(start), 6, with_field(start.steps[5], 6, "launch", builtin.name));
    EXPECT_EQ(plan_of(changed.experiment).launches.at(changed.step).builtin, &builtin);
    EXPECT_EQ(field_text(changed.experiment.steps.at(changed.step - 1), "predicate"),
              field_text(start.steps[5], "predicate"));
  }
}

TEST(Edits, RenamingRenamesTheUses) {
  const Experiment start = sample();
  const auto renamed = [&](const char* name) {
    return replace_step(start, plan_of(start), 3, with_field(start.steps[2], 3, "allocate", name)).experiment;
  };
  EXPECT_EQ(field_text(renamed("n").steps[6], "args"), "n, blank");
  EXPECT_EQ(field_text(renamed("n").steps[6], "grid"), "n.width, 1");
  EXPECT_THAT(error_of([&] { renamed("dst"); }), says("step 3", "already uses"));
}

TEST(Edits, AnInputFileReplacesTheFirstOrStartsAnew) {
  const Experiment follows = parse_experiment(
      experiment_with(R"({"allocate": "a", "fill": {"file": "input.npy"}}, {"allocate": "b", "like": "a"})"));
  const Plan replaced = plan_of(with_input_file(follows, {}, data / "arrays/flat.jpg").experiment);
  EXPECT_EQ(describe(replaced.buffers.at("b").layout), "9 × 5 u8x3 · pitch 128 B");
  const Plan anew = plan_of(with_input_file(sample(), {}, data / "arrays/flat.jpg").experiment);
  EXPECT_EQ(anew.launches.at(3).builtin->name, "copy");
  EXPECT_THROW(static_cast<void>(with_input_file(follows, {}, data / "arrays/complex.npy")), InputError);
}

TEST(Edits, StructsAndVariablesKeepTheirFormAndFollowARename) {
  const Experiment experiment =
      parse_experiment(R"({"steps": [{"allocate": "src", "width": 1, "height": 1, "type": "u8"},
    {"launch": "k", "source": "k.cu", "args": [{"src": "src", "size": ["src.width", 2]}, 3], "set": {"p": "src", "t": {"file": "src"}}}]})");
  EXPECT_EQ(parse_experiment(experiment_text(experiment)), experiment);
  const Step& launch = experiment.steps[1];
  for (const char* key : {"args", "args.1", "set"})
    EXPECT_EQ(with_field(launch, 2, key, field_text(launch, key)), launch) << key;
  EXPECT_THAT(error_of([&] { return with_field(launch, 2, "set", "taps = 1, 2"); }), says("step 2", "NAME = VALUE"));

  const Step renamed =
      replace_step(experiment, plan_of(experiment), 1, with_field(experiment.steps[0], 1, "allocate", "in"))
          .experiment.steps[1];
  EXPECT_EQ(field_text(renamed, "args"), "{src = in, size = {in.width, 2}}, 3");
  EXPECT_EQ(field_text(renamed, "set"), "p = in, t = file: src");
}

}  // namespace
}  // namespace bufscope::test

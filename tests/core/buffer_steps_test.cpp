// 2D copies, comparisons, and one experiment at many sizes.
#include "core/findings/transfer_rules.hpp"
#include "core/lab/experiment/experiment_file.hpp"
#include "core/lab/experiment/step_fields.hpp"
#include "core/sweep/variation.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/lab.hpp"
#include "tests/support/scratch.hpp"

namespace bufscope::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

const std::string two_buffers = R"(
  {"allocate": "a", "width": 4, "height": 3, "type": "u16", "pitch": 16, "fill": "ramp"},
  {"allocate": "b", "like": "a", "pitch": 12, "fill": 99},)";

SharedRecording after_two_buffers(const std::string& steps, const Path& folder = {}) {
  return run_steps(opencl(), two_buffers + steps, folder);
}

TEST(Copy2D, MovesARectangleBetweenPitches) {
  const SharedRecording whole = after_two_buffers(R"({"copy2d": "b", "from": "a", "must_write": ["b"]})");
  EXPECT_EQ(values_of(*whole, "b"), values_of(*whole, "a"));
  EXPECT_THAT(findings_of(*whole), IsEmpty());
  const SharedRecording part = after_two_buffers(R"({"view": "low", "of": "b", "y": 1},
    {"copy2d": "low", "from": "a", "width_bytes": "2 * 2", "height": 2, "src_origin": [4, 1], "dst_origin": [2, 0]})");
  EXPECT_THAT(values_of(*part, "b"), ElementsAre(99, 99, 99, 99, 99, 6, 7, 99, 99, 10, 11, 99));
  EXPECT_EQ(sides_of(*part, *part->transfer_at(4))->to.bytes.offset_bytes, 14);
}

TEST(Copy2D, NamesEachRuleThatItBreaksAndIsLeftOut) {
  for (const auto& [fields, rule] : std::vector<std::pair<std::string, std::string>>{
           {R"("from": "a", "src_pitch": 4)", "source pitch of 4 B is less than the width of 8 B"},
           {R"("from": "a", "dst_origin": [6, 0], "height": 2)",
            "x of 6 B plus the width of 8 B passes the pitch of 12 B"},
           {R"("from": "a", "dst_pitch": 16)", "destination ends at byte 40, past the 36 B of b"},
           {R"("from": "a", "height": 0)", "no part of it to be 0"},
           {R"("from": "b", "height": 2, "dst_origin": [2, 1])", "overlap"},
           {R"("from": "b", "height": 1, "src_pitch": 8, "dst_origin": [0, 2])", "one pitch, not 8 B and 12 B"}}) {
    const SharedRecording recording = after_two_buffers(R"({"copy2d": "b", )" + fields + "}");
    ASSERT_THAT(findings_of(*recording), ElementsAre("invalid-copy b")) << fields;
    EXPECT_THAT(recording->findings[0].message, says(rule));
    EXPECT_THAT(values_of(*recording, "b"), testing::Each(99));
    EXPECT_NE(recording->transfer_at(3), nullptr);
  }
  EXPECT_THAT(
      findings_of(*after_two_buffers(R"({"copy2d": "b", "from": "b", "width_bytes": 4, "dst_origin": [4, 0]})")),
      IsEmpty())
      << "side by side";
}

TEST(Copy2D, ALegalCopyAtTheWrongPitchIsFound) {
  const SharedRecording written =
      after_two_buffers(R"({"copy2d": "b", "from": "a", "dst_pitch": 8, "must_write": ["b"]})");
  ASSERT_THAT(findings_of(*written), ElementsAre("padding-write b", "unwritten b"));
  EXPECT_EQ(written->findings[0].bytes, 8);
  EXPECT_THAT(written->findings[0].hint, says("dst_pitch is 8 B", "12 B apart"));
  EXPECT_THAT(findings_of(*after_two_buffers(R"({"copy2d": "b", "from": "a", "src_pitch": 8})")),
              ElementsAre("poison-reaches-output b"));
  EXPECT_THAT(after_two_buffers(R"({"copy2d": "b", "from": "a", "width_bytes": "a.width", "must_write": ["b"]})")
                  ->findings.at(0)
                  .hint,
              says("bytes, not elements"));
}

TEST(Copy2D, AShearedRectangleIsCutIntoItsRows) {
  const Layout layout{0, Extent<2>(3, 10), {Scalar::u8}, 16};
  const Layout bytes{2, Extent<2>(3, 10), {Scalar::u8}, 11};
  EXPECT_THAT(stretches_in_row(bytes, layout, 0), ElementsAre(std::pair(2, 12), std::pair(13, 16)));
  EXPECT_THAT(stretches_in_row(bytes, layout, 1), ElementsAre(std::pair(0, 7), std::pair(8, 16)));
  EXPECT_THAT(stretches_in_row(bytes, layout, 3), IsEmpty());
}

TEST(Compare, HoldsABufferAgainstAnotherAtAnyPitch) {
  const SharedRecording recording = after_two_buffers(R"({"launch": "copy", "args": ["a", "b"], "predicate": "v != 6"},
    {"compare": "b", "with": "a"}, {"compare": "b", "with": "a", "tolerance": 93})");
  ASSERT_THAT(findings_of(*recording), ElementsAre("mismatch b"));
  const Finding& finding = recording->findings[0];
  EXPECT_EQ(finding.step, 4);
  EXPECT_EQ(finding.bytes, 2);
  EXPECT_EQ(finding.first, (RowByte{1, 4}));
  EXPECT_THAT(finding.message, says("1 of 12", "largest error 93", "x 2, y 1: 99, not 6"));
  EXPECT_EQ(recording->comparisons.at(1).differing, 0);
  EXPECT_EQ(recording->comparisons.at(1).largest_error, 93);
}

TEST(Compare, TakesAFileOfAnotherTypeAndKnowsNan) {
  const Scratch scratch;
  const double nan = std::numeric_limits<double>::quiet_NaN();
  write_npy<double>(scratch / "got.npy", Extent<2>(1, 4), {Scalar::f64}, {1000.5, 1.5, nan, nan});
  write_npy<float>(scratch / "want.npy", Extent<2>(1, 4), {Scalar::f32}, {1000, 1, static_cast<float>(nan), 0});
  const auto differing = [&](const std::string& tolerance) {
    return run_steps(
               opencl(),
               R"({"allocate": "a", "fill": {"file": "got.npy"}}, {"compare": "a", "with": {"file": "want.npy"})" +
                   tolerance + "}",
               scratch.path())
        ->comparisons.at(0)
        .differing;
  };
  EXPECT_EQ(differing(""), 3);
  EXPECT_EQ(differing(R"(, "relative": 1e-3)"), 2);
  EXPECT_EQ(differing(R"(, "tolerance": 1e300)"), 1);
  EXPECT_THAT(error_of([&] { after_two_buffers(R"({"compare": "a", "with": {"file": "want.npy"}})", scratch.path()); }),
              says("4 × 3", "4 × 1"));
  EXPECT_THAT(error_of([&] { after_two_buffers(R"({"compare": "a", "with": "b", "tolerance": "0,5"})"); }),
              says("tolerance", "0,5"));
}

TEST(BufferSteps, SurviveTheirFile) {
  const Experiment experiment = parse_experiment(experiment_with(two_buffers + R"(
    {"copy2d": "b", "from": "a", "width_bytes": 2, "height": 1, "src_pitch": "a.pitch", "dst_pitch": 9, "src_origin": [1, 2], "dst_origin": [3], "allow": ["unwritten"]},
    {"compare": "b", "with": {"run": "previous"}, "tolerance": 1e-7, "relative": 0.25})"));
  EXPECT_EQ(parse_experiment(experiment_text(experiment)), experiment);
  EXPECT_EQ(with_field(experiment.steps[3], 4, "with", field_text(experiment.steps[3], "with")), experiment.steps[3]);
}

TEST(Variation, MovesEveryBufferThatSharesTheSize) {
  const Experiment experiment = parse_experiment(experiment_with(two_buffers + R"(
    {"allocate": "turned", "width": 3, "height": 4, "type": "u16"}, {"allocate": "table", "width": 7, "height": 1, "type": "u8"})"));
  const Plan plan = make_plan(experiment, {}, any_device());
  const Variation variation("Width = 5..9:2, 2", experiment, plan);
  EXPECT_THAT(variation.values(), ElementsAre(2, 5, 7, 9));
  const Plan varied = make_plan(variation.at(5), {}, any_device());
  EXPECT_EQ(varied.buffers.at("b").layout.extent, Extent<2>(3, 5));
  EXPECT_EQ(varied.buffers.at("turned").layout.extent, Extent<2>(5, 3));
  EXPECT_EQ(varied.buffers.at("table").layout.width(), 7);
  EXPECT_EQ(describe_values({2, 7, 9}, variation.values()), "2, 7..9");
  for (const auto& [text, word] : {std::pair("depth=1", "not width"),
                                   {"width=9..1", "backwards"},
                                   {"width=1..99999", "10000"},
                                   {"c.pitch=4", "no buffer c"}})
    EXPECT_THAT(error_of([&, text = text] { Variation(text, experiment, plan); }), says(word));
}

}  // namespace

}  // namespace bufscope::test

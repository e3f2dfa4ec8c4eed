// Fills, predicates, findings and lifetimes, through the runner.
#include <set>

#include "core/findings/references.hpp"
#include "tests/device/on_each_device.hpp"
#include "tests/support/scratch.hpp"

namespace bufscope::test {
namespace {

using testing::ElementsAre;

const std::string small = R"({"allocate": "a", "width": 4, "height": 2, "type": "i16", "pitch": 11, "fill": "ramp"})";

class Experiments : public OnEachDevice {
 protected:
  /// The bitmap of a predicate over `small`.
  std::string bits_of(const std::string& predicate, const Path& folder = {}) {
    const SharedRecording recording =
        run(small + R"(, {"launch": "fill", "args": ["a", -1], "predicate": )" + predicate + "}", folder);
    const Tiling& launch = recording->tilings.at(0);
    std::string bits;
    for (const bool on : recording->bitmap(launch)) bits += on ? '1' : '0';
    EXPECT_EQ(launch.active, std::ranges::count(bits, '1'));
    EXPECT_EQ(launch.active, std::ranges::count(values_of(*recording, "a"), -1));
    return bits;
  }
};

TEST_P(Experiments, DevicesStateTheirLimits) {
  const DeviceInfo& info = device().info();
  for (const Int64 figure :
       {info.memory_bytes, info.base_alignment_bytes, info.max_pitch_bytes, info.max_block_threads, info.max_block[1]})
    EXPECT_GT(figure, 0);
  const SharedRecording recording = run(R"({"allocate": "a", "width": 1001, "height": 3, "type": "u8x3"})");
  const Int64 pitch = recording->find_buffer("a")->layout->pitch_bytes;
  EXPECT_TRUE(pitch >= 3003 && pitch % info.pitch_alignment_bytes == 0) << pitch;
}

TEST_P(Experiments, RampsWrapAndRandomIgnoresThePitch) {
  const SharedRecording recording = run(R"(
    {"allocate": "ramp", "width": 100, "height": 3, "type": "i8x2", "pitch": "pad:3", "fill": "ramp"},
    {"allocate": "a", "width": 50, "height": 9, "type": "f16", "pitch": "tight", "fill": "random", "seed": 4},
    {"allocate": "b", "like": "a", "pitch": "pad:7", "fill": "random", "seed": 4},
    {"allocate": "c", "like": "a", "fill": "random"})");
  const std::vector<double> ramp = values_of(*recording, "ramp");
  EXPECT_THAT(std::vector(&ramp[254], &ramp[258]), ElementsAre(127, 127, -128, -128));
  const std::vector<double> random = values_of(*recording, "a");
  EXPECT_EQ(random, values_of(*recording, "b"));
  EXPECT_NE(random, values_of(*recording, "c"));
  EXPECT_THAT(random, testing::Each(testing::AllOf(testing::Ge(0), testing::Lt(1))));
  EXPECT_GT(std::set(random.begin(), random.end()).size(), 350U);
}

TEST_P(Experiments, LargeBuffersAndLongRowsCrossInPieces) {
  const SharedRecording recording = run(R"(
    {"allocate": "long", "width": 1100000, "height": 2, "type": "u32", "pitch": "pad:3", "fill": "ramp"},
    {"allocate": "tall", "width": 1100, "height": 2000, "type": "u32", "pitch": "align:512", "fill": "ramp"})");
  const std::vector<double> values = values_of(*recording, "long");
  EXPECT_EQ(std::adjacent_find(values.begin(), values.end(), [](double a, double b) { return b != a + 1; }),
            values.end());
  EXPECT_TRUE(values == values_of(*recording, "tall"));
}

TEST_P(Experiments, FilesFillAndConvert) {
  const Scratch scratch;
  write_npy<std::int16_t>(scratch / "in.npy", Extent<2>(2, 2), {Scalar::i16, 1}, {1, -2, 300, 4});
  EXPECT_THAT(values_of(*run(R"({"allocate": "a", "fill": {"file": "in.npy"}})", scratch.path()), "a"),
              ElementsAre(1, -2, 300, 4));
  EXPECT_THAT(values_of(*run(R"({"allocate": "a", "type": "f32", "fill": {"file": "in.npy"}})", scratch.path()), "a"),
              ElementsAre(1, -2, 300, 4));
  EXPECT_THAT(
      error_of([&] { return run(R"({"allocate": "a", "type": "i8", "fill": {"file": "in.npy"}})", scratch.path()); }),
      says("step 1", "fill", "300", "127"));
}

TEST_P(Experiments, PredicatesAreCExpressions) {
  EXPECT_EQ(bits_of(R"("x % 3 == 0 && v > 0")"), "00011001");
  EXPECT_EQ(bits_of(R"("x == width - 1 || y == height - 1 // a comment, too")"), "00011111");
  EXPECT_EQ(bits_of(R"~("abs(x - 2) - 1 < 0 || min(v, 0.5) < 0.5 || sqrt(v) > 2.6 || isnan(v)")~"), "10100011");
  EXPECT_EQ(bits_of(R"("v * 0.25")"), "01111111");
  EXPECT_EQ(bits_of(R"("not x or x > 2 and y")"), "10001001");
  EXPECT_EQ(bits_of("false"), "00000000");
}

TEST_P(Experiments, MasksAreTypedOrLoaded) {
  const Scratch scratch;
  write_npy<float>(scratch / "mask.npy", Extent<2>(2, 4), {}, {0, 0.5F, 0, 0, -1, 0, 0, 1});
  EXPECT_EQ(bits_of(R"({"file": "mask.npy"})", scratch.path()), "01001001");
  EXPECT_EQ(bits_of(R"({"bits": ["110", "001"]})"), "11010010");
}

TEST_P(Experiments, APredicateThatDoesNotCompileIsBadInput) {
  EXPECT_THAT(error_of([&] { bits_of(R"("missing_name > 3")"); }),
              says("step 2 (launch fill), predicate", "missing_name", "does not compile"));
  EXPECT_THAT(error_of([&] { bits_of(R"("x = 3")"); }), says("does not compile"));
}

TEST_P(Experiments, CheckingAndTimingLeaveOneLaunchsResult) {
  const SharedRecording recording =
      run(small + R"(, {"launch": "axpy", "args": ["a", "a", 2]}, {"launch": "axpy", "args": [1, "a", "a"]})");
  EXPECT_THAT(values_of(*recording, "a", 2), ElementsAre(0, 3, 6, 9, 12, 15, 18, 21));
  EXPECT_THAT(values_of(*recording, "a", 3), ElementsAre(0, 6, 12, 18, 24, 30, 36, 42));
  EXPECT_EQ(recording->timings.empty(), device().info().is_simulator());
  for (const Timing& timing : recording->timings)
    EXPECT_THAT(timing.samples_ms, testing::AllOf(testing::SizeIs(testing::Ge(6)), testing::Each(testing::Gt(0))));
  EXPECT_EQ(recording->tilings.at(0).moved_bytes, 48);
}

TEST_P(Experiments, SpeedCountsOnlyWhatTheGridReaches) {
  const auto moved = [&](const std::string& more) {
    return run(small + R"(, {"launch": "fill", "args": ["a", 9], "block": [3, 1], "grid": [1, 1])" + more + "}")
        ->tilings.at(0)
        .moved_bytes;
  };
  EXPECT_EQ(moved(""), 6);
  EXPECT_EQ(moved(R"(, "predicate": "x > 0")"), 4);
}

TEST_P(Experiments, UnwrittenAndUninitialisedBytesAreCountedExactly) {
  const std::string steps = R"(
    {"allocate": "a", "width": 256, "height": 40, "type": "u8", "fill": "ramp"},
    {"allocate": "b", "like": "a"}, {"allocate": "c", "like": "a", "fill": 0},
    {"launch": "copy", "args": ["a", "b"], "predicate": "x < 255 || y < 30", "must_write": ["b"]},
    {"launch": "copy", "args": ["b", "c"])";
  const SharedRecording recording = run(steps + "}");
  const bool sees_reads = device().info().is_simulator();
  ASSERT_THAT(errors_of(*recording),
              ElementsAre("unwritten b", sees_reads ? "uninitialized-read b" : "poison-reaches-output c"));
  for (const Finding& finding : recording->findings) {
    EXPECT_EQ(finding.bytes, 10);
    EXPECT_EQ(finding.first, (RowByte{30, 255}));
  }
  EXPECT_THAT(errors_of(*run(steps + R"(, "allow": ["poison-reaches-output", "uninitialized-read"]})")),
              ElementsAre("unwritten b"));
}

TEST_P(Experiments, AViewKeepsItsAllocationAlive) {
  const SharedRecording recording =
      run(small + R"(, {"view": "v", "of": "a", "x": 1}, {"view": "w", "of": "v", "x": 1, "y": 1},
    {"retain": "w"}, {"release": "a"}, {"release": "v"}, {"release": "w"}, {"launch": "fill", "args": ["w", 9]})");
  EXPECT_THAT(errors_of(*recording), testing::IsEmpty());
  EXPECT_THAT(values_of(*recording, "a"), ElementsAre(0, 1, 2, 3, 4, 5, 9, 9));
  EXPECT_THAT(counts_of(*recording, "a"), ElementsAre(1, 2, 3, 2, 1, 0));
  EXPECT_THAT(counts_of(*recording, "w"), ElementsAre(1, 2, 1, 0));
  const RecordedObject& allocation = *recording->find_buffer("a");
  EXPECT_THAT(holders_after(allocation, 5), ElementsAre("v", "w"));
  EXPECT_EQ(allocation.counts.at(2).driver_count.has_value(), device().traits().driver_counts);
  EXPECT_GE(allocation.counts.at(2).driver_count.value_or(3), 3);
}

TEST_P(Experiments, MisusedReferencesAreFindings) {
  const auto findings = [&](const std::string& steps) { return errors_of(*run(small + ", " + steps)); };
  EXPECT_THAT(findings(R"({"retain": "a"}, {"release": "a"}, {"release": "a"})"), testing::IsEmpty());
  EXPECT_THAT(findings(R"({"release": "a"}, {"release": "a"})"), ElementsAre("double-release a"));
  EXPECT_THAT(findings(R"({"view": "v", "of": "a"}, {"release": "a"}, {"release": "a"})"),
              ElementsAre("double-release a"));
  EXPECT_THAT(findings(R"({"release": "a"}, {"retain": "a"})"), ElementsAre("use-after-release a"));
  EXPECT_THAT(findings(R"({"release": "a"}, {"launch": "copy", "args": ["a", "a"]})"),
              ElementsAre("use-after-release a"));
  EXPECT_THAT(findings(R"({"release": "a"}, {"view": "v", "of": "a"}, {"launch": "fill", "args": ["v", 1]})"),
              ElementsAre("use-after-release a", "use-after-release a"));

  const SharedRecording leaked = run(small + R"(, {"view": "v", "of": "a"}, {"retain": "v"}, {"retain": "v"})");
  ASSERT_THAT(errors_of(*leaked), ElementsAre("leak a"));
  EXPECT_EQ(leaked->findings[0].count, 2);
  EXPECT_THAT(leaked->findings[0].hint, says("3, 4"));
  EXPECT_EQ(tally_objects(*leaked).at(device().traits().memory_type).live, 1);
}

BUFSCOPE_ON_EACH_DEVICE(Experiments);

}  // namespace
}  // namespace bufscope::test

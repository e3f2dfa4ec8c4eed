#include "core/findings/judge.hpp"
#include "core/lab/experiment/experiment_file.hpp"
#include "core/sweep/row_starts.hpp"
#include "core/sweep/sweep_report.hpp"
#include "core/sweep/sweep_settings.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/lab.hpp"

namespace bufscope::test {
namespace {

using testing::ElementsAre;

const std::string steps = R"(
  {"allocate": "src", "width": 1000, "height": 8, "type": "f32", "fill": "ramp"},
  {"allocate": "dst", "like": "src", "pitch": 4352},
  {"view": "inner", "of": "dst", "x": 1, "y": 1, "width": 900},
  {"launch": "copy", "args": ["src", "dst"], "block": [32, 8], "grid": [32, 1]},
  {"launch": "fill", "args": ["inner", 0]})";

SweepSettings settings_for(const SweepChoice& choice) { return {parse_experiment(experiment_with(steps)), {}, choice}; }

Plan plan_at(const SweepChoice& choice, std::size_t point) {
  Plan plan = make_plan(settings_for(choice).at(point).experiment, {}, any_device());
  plan.check();
  return plan;
}

TEST(SweepSettings, ReadListsRangesAndPresets) {
  EXPECT_THAT(settings_for({" Pitch = 4096, 4096, TIGHT,4100..4108:4, pad:0..64:64"}).over().values,
              ElementsAre("4096", "4096", "tight", "4100", "4104", "4108", "pad:0", "pad:64"));
  EXPECT_THAT(settings_for({"pitch=presets"}).over().values,
              ElementsAre("tight", "align:64", "align:128", "native", "pad:64", "pad:128", "pad:32@src", "pad:64@src",
                          "pad:128@src", "pad:32@dst", "pad:64@dst", "pad:128@dst", "4160"));
  EXPECT_THAT(settings_for({"pitch=pow2"}).over().values, ElementsAre("4032", "4096", "4160"));
  EXPECT_THAT(settings_for({"variant=presets"}).over().values, ElementsAre("simple", "wide", "words"));
}

TEST(SweepSettings, ChangeOnlyWhatTheyName) {
  const auto pitches = [](const Plan& plan) {
    return std::pair(plan.buffers.at("src").layout.pitch_bytes, plan.buffers.at("dst").layout.pitch_bytes);
  };
  EXPECT_THAT(pitches(plan_at({"pitch=4100"}, 0)), testing::Pair(4100, 4100));
  EXPECT_THAT(pitches(plan_at({.over = "pitch=4100", .buffers = {"src"}}, 0)), testing::Pair(4100, 4352));
  EXPECT_THAT(pitches(plan_at({"src.pitch=4000,4004", "dst.pitch=4008,4012"}, 2)), testing::Pair(4000, 4012));
  const Layout moved = plan_at({"origin=7"}, 0).buffers.at("inner").layout;
  EXPECT_EQ(moved.offset_bytes, 4352 + 28);
  EXPECT_EQ(moved.width(), 900);
  EXPECT_EQ(plan_at({"width=950"}, 0).buffers.at("dst").layout.width(), 950);
  const Plan blocks = plan_at({.over = "block=16x2", .launches = {4}}, 0);
  EXPECT_EQ(blocks.launches.at(4).coverage.shape.grid, (Dim3{64, 4, 1}));
  EXPECT_NE(blocks.launches.at(5).coverage.shape.block, (Dim3{16, 2, 1}));
}

TEST(SweepSettings, RefuseByName) {
  const auto refusal = [](const SweepChoice& choice) { return error_of([&] { settings_for(choice); }); };
  EXPECT_THAT(refusal({"colour=1"}), says("colour=1", "KEY=LIST"));
  EXPECT_THAT(refusal({"pitch="}), says("empty"));
  EXPECT_THAT(refusal({"block=32xy"}), says("32xy", "not a block"));
  EXPECT_THAT(refusal({"pitch=4000..9000"}), says("2048"));
  EXPECT_THAT(refusal({"pitch=4000..4100", "density=0..100"}), says("10201", "2048"));
  EXPECT_THAT(refusal({.buffers = {"nope"}}), says("nope", "dst, src"));
  EXPECT_THAT(refusal({.launches = {1}}), says("step 1", "4, 5"));
  EXPECT_THAT(refusal({"device=opencl:0,sim"}), says("sim has no times"));
}

/// Pitches for rows of 4096 B, each with the same time in every round.
Sweep sweep_of(const std::vector<std::pair<Int64, double>>& times, std::size_t rounds = 20) {
  Sweep sweep{.over = {"pitch"},
              .series = {"", {""}},
              .state = Sweep::State::settled,
              .devices = {{{.id = "opencl:0", .name = "Some CPU", .kind = "cpu", .cache_bytes = 1 << 20}}}};
  for (const auto& [pitch, time] : times) {
    sweep.over.values.push_back(std::to_string(pitch));
    sweep.points.push_back({.kernels = "transpose (simple)",
                            .pitch_bytes = pitch,
                            .memory_bytes = 1024 * pitch,
                            .padding_bytes = 1024 * (pitch - 4096),
                            .elements = 1 << 20,
                            .moved_bytes = 8 << 20,
                            .rounds_ms = std::vector(rounds, time)});
  }
  return sweep;
}

TEST(SweepSummary, RecommendsTheLeastMemoryAmongTheFastest) {
  const Sweep sweep = sweep_of({{4096, 5.6}, {4224, 0.39}, {4160, 0.4}, {8192, 5.2}});
  const SweepSummary summary = summarise(sweep);
  EXPECT_EQ(summary.recommended(), 2U);
  EXPECT_TRUE(summary.decided);
  EXPECT_EQ(summary.sentence, "4160 B is 14× faster than 4096 B, for 1.6% more memory.");
  EXPECT_THAT(sweep_text(sweep), says("transpose (simple)", "Some CPU", "4.00 MiB, does not fit in its 1.00 MiB cache",
                                      "does not predict a GPU's", "GB/s counts", "warm"));
}

TEST(SweepSummary, SaysWhenNothingDiffersOrNothingIsKnown) {
  EXPECT_EQ(summarise(sweep_of({{4160, 1}, {4096, 1.02}})).sentence,
            "Nothing differs by more than 5%. Use 4096 B, which takes the least memory.");
  const SweepSummary early = summarise(sweep_of({{4096, 9}, {4160, 1}}, 3));
  EXPECT_EQ(early.recommended(), std::nullopt);
  EXPECT_FALSE(early.decided);
  Sweep stopped = sweep_of({{4096, 9}, {4160, 1}}, 0);
  EXPECT_EQ(summarise(stopped).sentence, "Nothing was measured.");
  stopped.points[0].first_ms = 9;
  EXPECT_EQ(summarise(stopped).sentence, "Single launches are too few for a verdict.");
}

TEST(SweepSummary, AFactorKeepsItsDigitsWhereItRoundsUp) {
  EXPECT_EQ(format_factor(1.994), "1.99×");
  EXPECT_EQ(format_factor(1.999), "2.0×");
  EXPECT_EQ(format_factor(9.99), "10×");
}

TEST(SweepSummary, AWrongSettingCannotWin) {
  Sweep sweep = sweep_of({{4096, 5}, {4160, 0.1}, {4224, 1}});
  sweep.points[1].fault = "unwritten";
  EXPECT_EQ(summarise(sweep).recommended(), 2U);
  EXPECT_THAT(sweep_text(sweep), says("4160 B is wrong: unwritten"));
}

TEST(SweepSummary, EachGroupsSentenceNamesIt) {
  Sweep sweep = sweep_of({{4096, 1}, {4160, 1}, {4096, 2}, {4160, 1}});
  sweep.over.values.resize(2);
  sweep.series = {"density", {"0", "50"}};
  EXPECT_THAT(summarise(sweep).sentence, says("Use 4096 B at density 0%", "4160 B at density 50% is 2.0× faster"));
  sweep.over = {"width", {"8", "16"}};
  sweep.points[2].rounds_ms = sweep.points[3].rounds_ms;
  EXPECT_THAT(summarise(sweep).sentence, says("At density 0%: Nothing differs", "At density 50%: Nothing differs"));
}

TEST(SweepCsv, KeepsNamesAsText) {
  for (const std::string name : {"=1+1", "+x", "-x", "@x", " =x", "\tx"}) {
    Sweep sweep = sweep_of({{4096, 1}});
    sweep.points[0].kernels = name + "\",y";
    EXPECT_THAT(sweep_csv(sweep), says(",\"'" + name + "\"\",y\","));
  }
}

TEST(RowStarts, MatchACountOfEveryRow) {
  const CacheSets sets(DeviceInfo{.cache_line_bytes = 64, .l1_bytes = 32768, .l1_ways = 8});
  for (const Int64 pitch : {24, 100, 4096, 4100, 4160, 6144}) {
    const Layout layout{12, Extent<2>(1000, 5), {Scalar::f32}, pitch};
    std::set<Int64> lines;
    for (Int64 y = 0; y < layout.height(); ++y) lines.insert((12 + y * pitch + 12) / 64);
    std::vector<Int64> expected(64);
    for (const Int64 line : lines) ++expected[line % 64];
    EXPECT_EQ(sets.lines_of_column(layout, 3), expected) << pitch;
  }
  const Layout square{0, Extent<2>(1024, 8), {Scalar::f32}, 4096};
  EXPECT_THAT(sets.describe_column(square, 0), says("1 of 64", "8 of its 1024 lines"));
  EXPECT_EQ(describe_row_starts({0, Extent<2>(100, 8), {Scalar::f32}, 4000}, 128),
            "Of 100 rows, all start on a sector and 25% on a 128 B line.");
}

TEST(SweepSample, OfFormat1Opens) {
  const SharedRecording recording = open_recording(Path(BUFSCOPE_SOURCE_DIR) / "tests/data/format-1/sweep.bufscope");
  const Sweep& sweep = recording->sweep.value();
  EXPECT_EQ(choice_of(sweep).over, "pitch=256,260");
  EXPECT_EQ(choice_of(sweep, 3).series, "block=16x16");
  EXPECT_GE(sweep.points[3].rounds_ms.size(), 6U);
  EXPECT_EQ(sweep.points[0].counts.value().cost, 1024);
  EXPECT_EQ(sweep.points[1].buffers.at(1).layout.pitch_bytes, 260);
}

}  // namespace

}  // namespace bufscope::test

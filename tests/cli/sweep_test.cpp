#include "core/lab/experiment/experiment_file.hpp"
#include "core/support/json.hpp"
#include "core/sweep/sweeper.hpp"
#include "tests/cuda/toolkit.hpp"
#include "tests/support/command.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/lab.hpp"

namespace bufscope::test {
namespace {

const std::string buffers = R"(
  {"allocate": "src", "width": 64, "height": 64, "type": "f32", "fill": "ramp"},
  {"allocate": "dst", "like": "src", "fill": 0},)";
const std::string small_copy = buffers + R"({"launch": "copy", "args": ["src", "dst"], "variant": "simple"})";

class SweepCommand : public testing::Test {
 protected:
  Finished run(const std::string& steps, std::vector<std::string> words) {
    words.insert(words.begin(),
                 {BUFSCOPE_CLI, "sweep", scratch.write("e.json", experiment_with(steps)), "--budget", "0", "--json"});
    return run_command(words);
  }

  Json sweep(const std::string& steps, const std::vector<std::string>& words, int status = 0) {
    const Finished finished = run(steps, words);
    EXPECT_EQ(finished.status, status) << finished.err << finished.out;
    return Json::parse(finished.out);
  }

  Scratch scratch;
};

TEST_F(SweepCommand, PrintsSavesAndExportsItsPoints) {
  const Json json = sweep(small_copy, {"--pitch", "tight,pad:4..8:4", "--device", "opencl:0", "--counts", "--csv",
                                       scratch / "p.csv", "-o", scratch / "p.bufscope"});
  ASSERT_EQ(json["points"].size(), 3U);
  const Json& last = json["points"][2];
  EXPECT_EQ(last["setting"], "pad:8");
  EXPECT_EQ(last["pitch"], 264);
  EXPECT_EQ(last["padding_bytes"], 2 * 64 * 8);
  EXPECT_NEAR(last["gb_per_s"].get<double>() * last["time_ms"]["median"].get<double>() * 1e6, 2 * 64 * 64 * 4, 1);
  EXPECT_EQ(json["points"][0]["verdict"], "same");
  EXPECT_EQ(json["points"][0]["sectors_per_request"], 4);
  EXPECT_GT(json["devices"][0]["copy_gb_per_s"], 0);
  EXPECT_TRUE(json["recommended"].is_string());
  EXPECT_THAT(contents_of(scratch / "p.csv"),
              says("setting,pitch,padding_bytes,time_ms,gb_per_s,verdict", "\"pad:8\",264,1024,"));
  EXPECT_EQ(Json::parse(run_command({BUFSCOPE_CLI, "report", scratch / "p.bufscope", "--json"}).out)["sweep"], json);
}

TEST_F(SweepCommand, ComparesSectorsOnTheSimulator) {
  const Json json = sweep(small_copy, {"--pitch", "260,512,288", "--device", "sim"});
  EXPECT_EQ(json["recommended"], "288");
  EXPECT_EQ(json["points"][1]["verdict"], "faster");
  EXPECT_FALSE(json["points"][0].contains("time_ms"));
  EXPECT_THAT(json["summary"].get<std::string>(), says("288 B touches 1.22× fewer sectors than 260 B"));
  EXPECT_THAT(json["notes"].dump(), says("models no caches"));
}

TEST_F(SweepCommand, AKernelThatIsWrongAtOnePitchCannotWinThere) {
  scratch.write("k.cl", R"(kernel void k(global float* dst, int stride) {
    if (stride == 68 && get_global_id(1) > 0) return;
    if (stride == 72) dst[64] = 1;
    dst[get_global_id(1) * stride + get_global_id(0)] = 1;
  })");
  const Json json = sweep(buffers + R"({"launch": "k", "source": "k.cl", "args": ["dst", "dst.stride"]})",
                          {"--pitch", "512,272,288"}, 1);
  EXPECT_THAT(json["points"][1]["wrong"].get<std::string>(), says("not that of 512 B", "dst"));
  EXPECT_THAT(json["points"][2]["wrong"].get<std::string>(), says("padding-write"));
  EXPECT_EQ(json["recommended"], "512");
}

TEST_F(SweepCommand, TakesEveryKey) {
  const std::string steps = buffers + R"({"view": "inner", "of": "dst", "width": 32},
    {"launch": "axpy", "args": ["src", "dst", 2]}, {"launch": "fill", "args": ["inner", 1]})";
  for (const char* axis : {"block=8x8,64x1", "width=40,64", "origin=0,3", "density=0,50", "variant=simple,wide",
                           "device=opencl:0,opencl:0", "dst.pitch=256,300"}) {
    const Json json = sweep(steps, {"--over", axis, "--pitch", "256,320", "--launch", "5"});
    ASSERT_EQ(json["points"].size(), 4U) << axis;
    EXPECT_THAT(json["points"][3]["kernel"].get<std::string>(), testing::StartsWith("fill")) << axis;
    EXPECT_GE(json["points"][3]["time_ms"]["samples"], 6) << axis;
  }
}

TEST_F(SweepCommand, SaysWhetherTheCacheWasCold) {
  EXPECT_THAT(sweep(small_copy, {"--pitch", "256", "--cold"})["notes"].dump(), says("cache emptied"));
}

TEST_F(SweepCommand, WarnsOfAPitchThatMisalignsAnOwnKernelsRows) {
  scratch.write("k.cl", "kernel void k(global char* a) { if (get_global_id(0) + get_global_id(1) == 0) a[0] = 1; }");
  const std::string own = buffers + R"({"launch": "k", "source": "k.cl", "args": ["dst"]})";
  EXPECT_THAT(sweep(own, {"--pitch", "256,258,262"})["notes"].dump(), says("258 B misaligns rows of f32"));
  EXPECT_THAT(sweep(own, {"--pitch", "256,260"})["notes"].dump(), testing::Not(says("misaligns")));
  EXPECT_THAT(sweep(small_copy, {"--pitch", "256,258"})["notes"].dump(), testing::Not(says("misaligns")));
}

TEST_F(SweepCommand, RefusesWithTheCause) {
  EXPECT_THAT(sweep(small_copy, {"--pitch", "512,100"}, 2)["error"].get<std::string>(), says("100", "256"));
  EXPECT_THAT(sweep(small_copy, {"--csv", scratch / "e.json"}, 2)["error"].get<std::string>(), says("overwrite"));
  EXPECT_THAT(sweep(small_copy, {"--least", "-1"}, 2)["error"].get<std::string>(), says("--least -1"));
  EXPECT_THAT(sweep(small_copy, {"--device", "opencl:9"}, 3)["error"].get<std::string>(), says("opencl:9"));
}

TEST_F(SweepCommand, KeepsWhatItHasWhenStopped) {
  std::stop_source stop;
  const Sweep stopped = run_sweep(BUFSCOPE_CLI, {{parse_experiment(experiment_with(small_copy))}, {"pitch=256,320"}},
                                  stop.get_token(), [&](const Sweep& so_far, const std::string&) {
                                    if (so_far.points[1].rounds_ms.size() == 2) stop.request_stop();
                                  });
  EXPECT_EQ(stopped.state, Sweep::State::cancelled);
  EXPECT_EQ(stopped.points[1].rounds_ms.size(), 2U);
}

TEST_F(SweepCommand, AnOutputInTheThreadsOrderIsNotWrong) {
  scratch.write("k.cl", R"(kernel void k(global int* d, global int* n, int wrong) {
    d[atomic_inc(n)] = get_global_id(1) * 64 + get_global_id(0) + wrong * get_local_size(0); })");
  const auto list = [](int wrong) {
    return fmt::format(
        R"({{"allocate": "d", "width": 4096, "height": 1, "type": "i32"}}, {{"allocate": "n", "width": 1, "height": 1, "type": "i32", "fill": 0}},
      {{"launch": "k", "source": "k.cl", "args": ["d", "n", {}], "global": [64, 64]}})",
        wrong);
  };
  for (const char* device : {"opencl:0", "sim"}) {
    EXPECT_THAT(sweep(list(0), {"--over", "block=64x1,8x8", "--device", device}).dump(), says("compared in any order"));
    EXPECT_THAT(sweep(list(1), {"--over", "block=64x1,8x8", "--device", device}, 1).dump(),
                says("its output is not that of"));
  }
}

TEST_F(SweepCommand, AnOutputThatVariesAtOneSettingIsNotCompared) {
  scratch.write("k.cl", "kernel void k(global ulong* when) { *when = __builtin_readcyclecounter(); }");
  const Json json = sweep(
      R"({"allocate": "when", "width": 1, "height": 1, "type": "u64"}, {"launch": "k", "source": "k.cl", "args": ["when"], "block": [1]})",
      {"--pitch", "8,16", "--device", "opencl:0"});
  EXPECT_THAT(json.dump(), says("when varies from run to run"));
}

}  // namespace
}  // namespace bufscope::test

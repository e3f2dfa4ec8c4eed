// bufscope-cli as a script would use it.

#include "core/support/json.hpp"
#include "tests/cuda/toolkit.hpp"
#include "tests/support/command.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/lab.hpp"

namespace bufscope::test {
namespace {

const std::string cli = BUFSCOPE_CLI;
const std::string copy_steps = R"(
  {"allocate": "src", "width": 1000, "height": 750, "type": "f32", "pitch": "align:512", "fill": "ramp"},
  {"allocate": "dst", "like": "src", "pitch": 4096, "fill": 0},
  {"view": "roi", "of": "dst", "x": 8, "y": 4, "width": 100, "height": 50},
  {"launch": "copy", "args": ["src", "dst"], "predicate": "x % 3 == 0"})";

class Cli : public testing::Test {
 protected:
  std::string experiment(const std::string& steps) {
    return scratch.write("my experiment.json", experiment_with(steps));
  }
  Scratch scratch;
};

TEST_F(Cli, ReportWritesAPage) {
  const std::string recording = source_folder / "tests/data/format-1/sweep.bufscope";
  const std::string page = run_command({cli, "report", "--html", recording}).out;
  EXPECT_THAT(page, says("<!DOCTYPE html>", "<h2>Sweep</h2>", "<img"));
  EXPECT_EQ(run_command({cli, "report", recording, "--html", scratch / "a.html"}).status, 0);
  EXPECT_EQ(run_command({cli, "report", recording, "--html", "-o", scratch / "b.html"}).status, 0);
  EXPECT_EQ(contents_of(scratch / "a.html"), page);
  EXPECT_EQ(contents_of(scratch / "b.html"), page);
}

TEST_F(Cli, RunAndReportPrintTheSameObject) {
  const Finished run = run_command(
      {cli, "run", experiment(copy_steps), "--device", "opencl:0", "--json", "-o", scratch / "run.bufscope"});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.err, says("[4/4] launch copy"));
  const Json report = Json::parse(run.out);
  EXPECT_EQ(report["format"], 1);
  EXPECT_EQ(report["device"], "opencl:0");
  Json dst = report["buffers"][1];
  EXPECT_EQ(dst.erase("driver_refcounts"), 1U);
  EXPECT_EQ(
      dst,
      Json::parse(
          R"({"name": "dst", "width": 1000, "height": 750, "type": "f32", "pitch": 4096, "size": 3072000, "padding_bytes": 72000, "refcounts": [1, 2, 1, 0],
              "kind": "buffer", "bytes": 3072000, "layout_from": "stated sizes"})"));
  EXPECT_EQ(report["launches"][0]["active"], 250500);
  const Json& time = report["launches"][0]["time_ms"];
  EXPECT_TRUE(time["low"] <= time["median"] && time["median"] <= time["high"] && time["samples"] >= 6) << time;
  EXPECT_EQ(report["objects"]["cl_mem"], Json::parse(R"({"created": 2, "live": 0})"));
  EXPECT_EQ(report["findings"], Json::array());
  EXPECT_EQ(run_command({cli, "report", scratch / "run.bufscope", "--json"}).out, run.out);
  EXPECT_THAT(run_command({cli, "report", scratch / "run.bufscope"}).out,
              says("1 → 2 → 1 → 0", "250500 of 750000", "Findings: none"));
}

TEST_F(Cli, APictureGoesInAndComesOutAsAnArray) {
  scratch.write("in/photo.png", contents_of(source_folder / "tests/data/arrays/rgb.png"));
  const std::string steps =
      R"({"allocate": "a", "type": "f32x3", "pitch": "pad:1", "fill": {"file": "in/photo.png"}}, {"launch": "fill", "args": ["a", 0]})";
  ASSERT_EQ(run_command({cli, "run", experiment(steps), "-o", scratch / "r.bufscope"}).status, 0);
  const std::vector<std::string> exporting{cli, "export", scratch / "r.bufscope", "-o", scratch / "a.npy", "--buffer"};
  const auto export_with = [&](std::vector<std::string> more) {
    more.insert(more.begin(), exporting.begin(), exporting.end());
    return run_command(more);
  };
  EXPECT_EQ(export_with({"a", "--step", "1"}).status, 0);
  EXPECT_EQ(contents_of(scratch / "a.npy"), contents_of(source_folder / "tests/data/arrays/f32.npy"));
  EXPECT_EQ(Json::parse(export_with({"a", "--json"}).out)["width"], 4);
  EXPECT_EQ(contents_of(scratch / "a.npy").substr(128), std::string(96, '\0'));
  EXPECT_THAT(export_with({"b"}).err, says("\"b\"", "It has a"));
}

TEST_F(Cli, FindingsGiveStatus1) {
  const Finished report = run_command({cli, "report", source_folder / "tests/data/format-1/sample.bufscope", "--json"});
  EXPECT_EQ(report.status, 1);
  const Json findings = Json::parse(report.out)["findings"];
  EXPECT_EQ(findings[0]["bytes"], 48);
  EXPECT_EQ(findings[0]["first"], Json::parse(R"({"row": 0, "byte": 12})"));
  EXPECT_THAT(findings[1].dump(), says(R"("kind":"leak")", R"("severity":"error")", R"("count":1)",
                                       R"("object":"cl_mem")", R"("buffer":"src")"));
}

TEST_F(Cli, BadInputGivesStatus2AndOverwritesNothing) {
  const std::string good = experiment(copy_steps);
  const std::string bad = scratch.write(
      "bad.json", experiment_with(copy_steps + R"(, {"launch": "fill", "args": ["roi", 1], "predicate": "nonsense"})"));
  const std::string kept = scratch.write("kept.bufscope", "precious");
  const std::string filled =
      scratch.write("filled.json", experiment_with(R"({"allocate": "a", "fill": {"file": "kept.bufscope"}})"));
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{cli, "run", bad, "-o", kept}, "step 5 (launch fill), predicate"},
      {{cli, "run", good, "-o", good}, "overwrite"},
      {{cli, "run", filled, "-o", kept}, "overwrite"},
      {{cli, "run", good, "-o", scratch / "out.npy"}, "export"},
      {{cli, "run", good, "-o", scratch / "no/folder"}, "No such file"},
      {{cli, "run", good, "--device", "gpu"}, "opencl:N"},
      {{cli, "run", good, "--timeout", "2,5"}, "2,5"},
      {{cli, "run", scratch / "absent.json"}, "absent.json"},
      {{cli, "report", good}, "not a bufscope recording"},
      {{cli, "run"}, "EXPERIMENT"},
      {{cli, "frobnicate"}, "frobnicate"}};
  for (const auto& [words, cause] : cases) {
    const Finished finished = run_command(words);
    EXPECT_EQ(finished.status, 2) << cause;
    EXPECT_THAT(finished.err, says(cause));
  }
  EXPECT_EQ(contents_of(kept), "precious");
  EXPECT_EQ(Json::parse(run_command({cli, "run", bad, "--json"}).out)["exit"], 2);
}

TEST_F(Cli, AMissingDeviceGivesStatus3AndItsReason) {
  const auto without_drivers = [&](std::vector<std::string> words) {
    words.insert(words.begin(),
                 {"OCL_ICD_VENDORS=" + scratch.path().string(), "BUFSCOPE_CUDA_DRIVER=/absent/libcuda.so", cli});
    return run_command(words);
  };
  const Json listed = Json::parse(without_drivers({"devices", "--json"}).out);
  ASSERT_EQ(listed["devices"].size(), 1U);
  EXPECT_EQ(listed["devices"][0]["id"], "sim");
  EXPECT_THAT(listed["unavailable"].dump(), says("no NVIDIA driver", "no OpenCL platform"));
  EXPECT_THAT(without_drivers({"run", experiment(copy_steps)}).out, says("Device sim"));
  const Finished run = without_drivers({"run", experiment(copy_steps), "--device", "opencl:0"});
  EXPECT_EQ(run.status, 3);
  EXPECT_THAT(run.err, says("no OpenCL platform", "pocl-opencl-icd"));
  EXPECT_EQ(run_command({cli, "run", experiment(copy_steps), "--device", "opencl:99"}).status, 3);
}

TEST_F(Cli, TheSimulatorReportsCountsAndNoTime) {
  const std::string file = experiment(copy_steps);
  const Finished run = run_command(
      {"BUFSCOPE_NVRTC=/absent", cli, "run", file, "--device", "sim", "--json", "-o", scratch / "run.bufscope"});
  const Json launch = Json::parse(run.out)["launches"][0];
  EXPECT_GT(launch["global"]["store"]["sectors"], 0);
  EXPECT_EQ(launch["shared"]["load"]["wavefronts"], 0);
  EXPECT_FALSE(launch.contains("time_ms"));
  EXPECT_EQ(run_command({cli, "report", scratch / "run.bufscope", "--json"}).out, run.out);
  const Finished bare =
      run_command({"BUFSCOPE_NVRTC=/absent", "BUFSCOPE_CLANG=/absent", cli, "run", file, "--device", "sim"});
  EXPECT_EQ(bare.status, 3);
  EXPECT_THAT(bare.err, says("clang-15", "libclc-15"));
}

TEST_F(Cli, AProposedExperimentFindsAKernelsFault) {
  const Path kernel = scratch.write("k.cl", R"(
    kernel void other(global int* a) {}
    kernel void ones(global ELEM* dst, int stride, int w, int h) {
      if (get_global_id(0) < w && get_global_id(1) < h) dst[get_global_id(1) * w + get_global_id(0)] = 1;
    })");
  EXPECT_THAT(run_command({cli, "init", "-DELEM=short", kernel}).err, says("other, ones", "other(global int* a)"));
  const Finished proposed = run_command({cli, "init", kernel, "--kernel", "ones", "-DELEM=short"});
  const Finished run = run_command({cli, "run", scratch.write("proposed.json", proposed.out)});
  EXPECT_THAT(run.out, says("i16", "If so, this is an error (padding-write)", "Width used as the pitch"));
}

TEST_F(Cli, VaryListsTheWidthsWithFindings) {
  scratch.write("k.cl", "kernel void k(global int* a, int w) { for (int x = 0; x < w / 4 * 4; ++x) a[x] = 1; }");
  const std::string file = experiment(R"({"allocate": "a", "width": 8, "height": 1, "type": "i32", "pitch": 56},
    {"launch": "k", "source": "k.cl", "args": ["a", "a.width"], "block": [1], "grid": [1], "must_write": ["a"]})");
  const Finished run = run_command({cli, "run", file, "--vary", "width=7..15"});
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.out, says("unwritten in a, at width 7, 9..11, 13..14 (6 of 9)", "no findings, at width 8, 12",
                            "cannot run, at width 15"));
  EXPECT_EQ(Json::parse(run_command({cli, "run", file, "--vary", "width=4..6", "--json"}).out)["with_findings"],
            Json::parse("[5, 6]"));
  EXPECT_EQ(run_command({cli, "run", file, "--vary", "width=4..12:4"}).status, 0);
}

TEST_F(Cli, ComparingWithTheRunBeforeNeedsThatRun) {
  const auto filled = [&](int value, int width, const char* more) {
    return experiment(fmt::format(R"({{"allocate": "a", "width": {}, "height": 2, "type": "f32", "fill": {}}}{})",
                                  width, value, more));
  };
  const char* compare = R"(, {"compare": "a", "with": {"run": "previous"}, "tolerance": 1})";
  const std::string old = scratch / "old.bufscope";
  ASSERT_EQ(run_command({cli, "run", filled(5, 3, ""), "-o", old}).status, 0);
  EXPECT_THAT(run_command({cli, "run", filled(6, 3, compare)}).err, says("--previous"));
  EXPECT_EQ(run_command({cli, "run", filled(6, 3, compare), "--previous", old}).status, 0);
  EXPECT_EQ(run_command({cli, "run", filled(6, 4, compare), "--previous", old}).status, 2);
  const Finished changed = run_command({cli, "run", filled(7, 3, compare), "--previous", old, "--json"});
  EXPECT_EQ(changed.status, 1);
  EXPECT_EQ(Json::parse(changed.out)["comparisons"][0]["differing"], 6);
}

TEST_F(Cli, TheExamplesRun) {
  int examples = 0;
  for (const auto& entry : std::filesystem::directory_iterator(source_folder / "resources/examples")) {
    if (entry.path().extension() != ".json") continue;
    ++examples;
    EXPECT_EQ(run_command({cli, "run", entry.path()}).status,
              entry.path().stem().string().find("mistake") != std::string::npos ? 1 : 0)
        << entry;
  }
  EXPECT_GT(examples, 0);
}

class CliOnStandIn : public NeedsToolkit {
 protected:
  Finished run_with(const std::string& setting) {
    return run_command({"BUFSCOPE_CUDA_DRIVER=" + stand_in_driver.string(), setting, cli, "run",
                        scratch.write("e.json", experiment_with(copy_steps)), "--device", "cuda:0", "--json",
                        "--timeout", "2"});
  }
  Scratch scratch;
};

TEST_F(CliOnStandIn, ALostContextIsACrashAndAHangATimeout) {
  for (const auto& [fault, kind] : {std::pair("700", "crash"), {"0", "timeout"}}) {
    const Finished run = run_with(std::string("STAND_IN_FAIL=cuEventSynchronize:") + fault);
    EXPECT_EQ(run.status, 1);
    const Json report = Json::parse(run.out);
    EXPECT_EQ(report["findings"][0]["kind"], kind);
    EXPECT_EQ(report["buffers"].size(), 2U);
  }
}

TEST_F(CliOnStandIn, OtherFailuresAreTheDevices) {
  EXPECT_EQ(run_with("STAND_IN_FAIL=").status, 0);
  EXPECT_EQ(run_with("STAND_IN_FAIL=cuMemAlloc:2").status, 3);
  const Finished run = run_with("BUFSCOPE_NVRTC=/absent/libnvrtc.so");
  EXPECT_EQ(run.status, 3);
  EXPECT_THAT(run.err, says("NVRTC was not found"));
}

TEST_F(Cli, InitFindsAKernelInAHeader) {
  scratch.write("inc/kernels.h",
                "kernel __attribute__((reqd_work_group_size(8, 4, 1))) void twice(global float* dst, int width) { "
                "dst[0] == 2; }");
  const Path file = scratch.write("all.cl", "#include <kernels.h>");
  const Finished init = run_command({cli, "init", file, "-I", scratch / "inc"});
  EXPECT_EQ(init.status, 0) << init.err;
  EXPECT_THAT(init.out, says(R"("launch": "twice")", "dst.width", R"("block": [8, 4, 1])"));
  EXPECT_THAT(init.err, says("kernels.h:1", "unused"));
}

}  // namespace
}  // namespace bufscope::test

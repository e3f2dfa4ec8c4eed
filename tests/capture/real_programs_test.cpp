#include "tests/capture/fixture.hpp"

namespace bufscope::test {

namespace {

/// The counts that a capture must find come from a second layer, which only counts calls.
class RealProgram : public Capturing {
 protected:
  Report check(const std::vector<std::string>& program, const std::vector<std::string>& options = {}) {
    std::vector<std::string> counted{"OPENCV_OPENCL_DEVICE=:CPU:", "OPENCV_OPENCL_CACHE_ENABLE=0",
                                     "OPENCL_LAYERS=" BUFSCOPE_OTHER_LAYER, "TALLY=" + (scratch / "tally").string()};
    counted.insert(counted.end(), program.begin(), program.end());
    const Finished plain = run_command(counted);
    EXPECT_EQ(plain.status, 0) << plain.err;
    std::vector<std::string> all = options;
    all.emplace_back("OPENCV_OPENCL_DEVICE=:CPU:");
    Report report = capture(program, all);
    EXPECT_EQ(ended.out, plain.out);
    EXPECT_EQ(ended.status, 0);
    EXPECT_THAT(kinds_in(report), testing::Each(says("warning")));
    const std::vector<std::string> tally = split(contents_of(scratch / "tally"), "\n");
    EXPECT_EQ(report["launches"].size(), std::ranges::count(tally, "launch"));
    for (const char* type : {"cl_context", "cl_command_queue", "cl_mem", "cl_program", "cl_kernel"})
      EXPECT_EQ(report["objects"][type]["created"], std::ranges::count(tally, type)) << type;
    return report;
  }
};

TEST_F(RealProgram, CLBlast) {
  const Report report = check({"clblast_test_xaxpy"});
  EXPECT_GT(report["launches"].size(), 100);
  EXPECT_EQ(report["objects"]["cl_event"]["created"], report["launches"].size());
  EXPECT_EQ(report["objects"]["cl_mem"]["live"], 0);
}

TEST_F(RealProgram, PyOpenCL) {
  const Report report = check({BUFSCOPE_PYTHON, BUFSCOPE_SOURCE_DIR "/tests/capture/pyopencl_client.py"});
  EXPECT_EQ(report["objects"]["cl_event"], (Report{{"created", 40}, {"live", 0}}));
  EXPECT_EQ(report["launches"].at(19)["args"][1], (Report{{"name", "n"}, {"type", "int"}, {"value", 19}}));
}

TEST_F(RealProgram, Ffmpeg) {
  const Report report =
      check(split("ffmpeg -nostdin -v error -init_hw_device opencl=d -filter_hw_device d -f lavfi -i testsrc=s=96x64 "
                  "-frames 5 -vf format=yuv420p,hwupload,avgblur_opencl=3,hwdownload,format=yuv420p -f md5 -",
                  " "),
            {"--snapshots=avgblur_vert"});
  EXPECT_EQ(report["launches"].size(), 5 * 3 * 2) << "two passes over three planes of five frames";
  EXPECT_EQ(report["buffers"][0]["width"], 96);
}

TEST_F(RealProgram, OpenCVAndItsLaunchesInTheLab) {
  const Report report =
      check({BUFSCOPE_PYTHON, BUFSCOPE_SOURCE_DIR "/tests/capture/opencv_client.py"}, {"--snapshots=all"});
  EXPECT_EQ(report["launches"].size(), 3);
  EXPECT_EQ(report["buffers"][0]["type"], "u8x3");
  EXPECT_EQ(report["buffers"][0]["height"], 149);
  for (const char* kernel : {"RGB2Gray", "threshold", "transpose"}) expect_replay(kernel);
  EXPECT_THAT(contents_of(experiment), says("10 * srcptr.pitch + 20"));
}

}  // namespace

}  // namespace bufscope::test

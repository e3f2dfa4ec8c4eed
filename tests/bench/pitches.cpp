// The tuned kernels beside their peers, and how far a sweep can be trusted. docs/performance.md explains the figures.
#include <benchmark/benchmark.h>

#include <opencv2/core.hpp>
#include <opencv2/core/ocl.hpp>
#include <thread>

#include "core/lab/experiment/experiment_file.hpp"
#include "core/support/stopwatch.hpp"
#include "core/sweep/sweep_report.hpp"
#include "core/sweep/sweeper.hpp"

namespace bufscope {
namespace {

constexpr int side = 4096;

Sweep sweep(int size, const std::string& launch, const std::string& pitches, const SweepOptions& options = {},
            const SweepListener& listener = {}) {
  const Experiment experiment = parse_experiment(fmt::format(R"({{"steps": [
    {{"allocate": "src", "width": {0}, "height": {0}, "type": "f32", "fill": "ramp"}},
    {{"allocate": "dst", "like": "src", "fill": 0}}, {{"args": ["src", "dst"], {1}}}]}})",
                                                             size, launch));
  return run_sweep(BUFSCOPE_CLI, {{experiment, {}, "opencl:0"}, {"pitch=" + pitches}, options}, {}, listener);
}

double median_of(const std::vector<double>& times) { return median_interval(times).median; }

/// OpenCV's work takes its turn in each round of a sweep, beside our kernel and the driver's copy.
void tuned_kernel(benchmark::State& state, const std::string& launch,
                  void (*peer)(const cv::UMat& src, const cv::UMat& mask, cv::UMat& dst)) {
  ::setenv("OPENCV_OPENCL_DEVICE", ":CPU:", 0);
  if (!cv::ocl::useOpenCL()) return state.SkipWithError("OpenCV finds no OpenCL device");
  cv::Mat bits(side, side, CV_8U);
  cv::randu(bits, 0, 2);
  const cv::UMat mask = bits.getUMat(cv::ACCESS_READ).clone();
  const cv::UMat src(side, side, CV_32F, cv::Scalar(1));
  cv::UMat dst(side, side, CV_32F, cv::Scalar(0));
  std::vector<double> peer_ms;
  const auto take_turn = [&](const Sweep& so_far, const std::string& /*activity*/) {
    if (so_far.points[0].rounds_ms.size() <= peer_ms.size()) return;
    const auto pass = [&] {
      const Stopwatch watch;
      peer(src, mask, dst);
      cv::ocl::finish();
      return watch.elapsed_ms();
    };
    pass();  // One to warm up, as ours has.
    peer_ms.push_back(pass());
  };
  for ([[maybe_unused]] auto turn : state) {
    const Sweep ours = sweep(side, launch, "tight", {.least_difference = 0.01}, take_turn);
    if (ours.devices[0].info.name != cv::ocl::Device::getDefault().name())
      return state.SkipWithError("OpenCV chose another device");
    const double own = median_of(ours.points[0].rounds_ms);
    state.counters = {{"ms", own},
                      {"copy_ms", median_of(ours.devices[0].copy_ms)},
                      {"opencv_ms", median_of(peer_ms)},
                      {"ours/copy", own / median_of(ours.devices[0].copy_ms)},
                      {"opencv/ours", median_of(peer_ms) / own}};
  }
}

void masked_copy(const cv::UMat& src, const cv::UMat& mask, cv::UMat& dst) { src.copyTo(dst, mask); }
void transposed(const cv::UMat& src, const cv::UMat& /*mask*/, cv::UMat& dst) { cv::transpose(src, dst); }

const std::string simple_transpose = R"("launch": "transpose", "variant": "simple")";

void slow_powers_of_two(benchmark::State& state) {
  for ([[maybe_unused]] auto turn : state)
    state.SetLabel(summarise(sweep(1024, simple_transpose, "4096,4160,4224,8192")).sentence);
}

/// The argument is how many other threads keep a core busy.
void against_itself(benchmark::State& state) {
  std::vector<std::jthread> rivals(state.range(0));
  for (std::jthread& rival : rivals) {
    rival = std::jthread([](const std::stop_token& stop) {
      for (std::vector<char> bytes(32 << 20); !stop.stop_requested(); benchmark::ClobberMemory())
        std::ranges::fill(bytes, bytes.back() + 1);
    });
  }
  int called_different = 0;
  for ([[maybe_unused]] auto turn : state) {
    const Verdict verdict =
        summarise(sweep(1024, simple_transpose, "4160,4160", {.budget_s = 2})).points[1].against_first.verdict;
    called_different += verdict == Verdict::faster || verdict == Verdict::slower ? 1 : 0;
  }
  state.counters = {{"faster_or_slower", called_different}};
}

BENCHMARK_CAPTURE(tuned_kernel, masked_copy, R"("launch": "copy", "predicate": "noise(x, y) < 0.5")", masked_copy)
    ->Iterations(1)
    ->UseRealTime()
    ->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(tuned_kernel, transpose, R"("launch": "transpose")", transposed)
    ->Iterations(1)
    ->UseRealTime()
    ->Unit(benchmark::kSecond);
BENCHMARK(slow_powers_of_two)->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);
BENCHMARK(against_itself)->ArgName("busy")->Arg(0)->Arg(1)->Iterations(20)->UseRealTime()->Unit(benchmark::kSecond);

}  // namespace

}  // namespace bufscope

// The simulator's speed and memory targets. docs/performance.md explains the figures.
#include <benchmark/benchmark.h>

#include "core/arrays/median.hpp"
#include "core/lab/experiment/experiment_file.hpp"
#include "core/lab/worker/client.hpp"
#include "core/support/process.hpp"
#include "core/support/stopwatch.hpp"
#include "core/support/temporary.hpp"
#include "tests/bench/peak_memory.hpp"

namespace bufscope {
namespace {

constexpr int width = 3840;
constexpr int height = 2160;
constexpr int own_runs = 7;

double seconds_for(const Path& program, const std::vector<std::string>& arguments, const Path& folder) {
  const Stopwatch watch;
  const ProgramResult result = run_program(program, arguments, folder);
  if (!result.succeeded) throw std::runtime_error(result.output);
  return watch.elapsed_ms() / 1000;
}

/// The median of whole runs of the command line.
double simulated_seconds(const std::string& kernel, int rows, int runs = own_runs) {
  const TemporaryFolder folder;
  save_text(folder.path() / "e.json", fmt::format(R"({{"steps": [
    {{"allocate": "src", "width": {}, "height": {}, "type": "f32", "pitch": "tight", "fill": "ramp"}}, {{"allocate": "dst", "like": "src", "pitch": "tight"}},
    {{"launch": "{}", "source": "{}", "args": ["src", "dst", "src.width", "src.height"], "must_write": ["dst"]}}]}})",
                                                  width, rows, kernel, BUFSCOPE_BENCH_KERNELS));
  std::vector<double> times(runs);
  for (double& time : times) time = seconds_for(BUFSCOPE_CLI, {"run", "e.json", "--device", "sim"}, folder.path());
  return median_interval(times).median;
}

void simulator_speed(benchmark::State& state, const std::string& kernel) {
  for ([[maybe_unused]] auto turn : state) {
    const double own = simulated_seconds(kernel, height);
    const double peer = seconds_for(
        find_program("oclgrind"),
        {BUFSCOPE_PLAIN_LAUNCH, BUFSCOPE_BENCH_KERNELS, kernel, std::to_string(width), std::to_string(height)}, "/");
    state.counters = {{"sim_s", own},
                      {"oclgrind_s", peer},
                      {"oclgrind/sim", peer / own},
                      {"4x_rows/sim", simulated_seconds(kernel, 4 * height, 3) / own}};
  }
}

void simulator_memory(benchmark::State& state, const std::string& kernel) {
  const auto before = static_cast<double>(private_bytes());
  const PeakMemory peak;
  for ([[maybe_unused]] auto turn : state) simulated_seconds(kernel, 4 * height, 1);
  constexpr double buffers = 2.0 * 4 * width * 4 * height;
  state.counters = {{"buffers_MB", buffers / 1e6},
                    {"peak_MB", (peak.bytes() - before) / 1e6},
                    {"peak/allowed", (peak.bytes() - before) / (6 * buffers + 300e6)}};
}

/// The median time from one launch's start to the next one's, with all that the lab does for it.
double small_launch_ms(int buffers, Int64 rows_each) {
  constexpr int launches = 200;
  std::string steps = R"({"allocate": "small", "width": 64, "height": 4, "type": "f32", "fill": 0})";
  for (int i = 0; i < buffers; ++i)
    steps += fmt::format(
        R"(, {{"allocate": "other{}", "width": 250000, "height": {}, "type": "f32", "pitch": "tight", "fill": 1}})", i,
        rows_each);
  for (int i = 0; i < launches; ++i) steps += R"(, {"launch": "fill", "args": ["small", 2], "variant": "simple"})";
  std::vector<double> starts;
  StepNumber last = buffers + 2;  // The first launch also compiles.
  const Stopwatch watch;
  static_cast<void>(WorkerClient(BUFSCOPE_CLI)
                        .run({.experiment = parse_experiment("{\"steps\": [" + steps + "]}"), .device = "sim"}, {},
                             [&](const Progress& progress) {
                               if (progress.step > last) starts.push_back(watch.elapsed_ms());
                               last = std::max(last, progress.step);
                             }));
  std::vector<double> times;
  for (std::size_t i = 1; i < starts.size(); ++i) times.push_back(starts[i] - starts[i - 1]);
  return median_interval(times).median;
}

void simulator_small_launch(benchmark::State& state) {
  for ([[maybe_unused]] auto turn : state) {
    const double beside_little = small_launch_ms(10, 1);
    const double beside_much = small_launch_ms(10, 400);
    state.counters = {
        {"beside_10MB_ms", beside_little}, {"beside_4GB_ms", beside_much}, {"4GB/10MB", beside_much / beside_little}};
  }
}

void once(benchmark::internal::Benchmark* one) { one->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond); }

BENCHMARK_CAPTURE(simulator_speed, scale, "scale")->Apply(once);
BENCHMARK_CAPTURE(simulator_speed, transpose, "transpose")->Apply(once);
BENCHMARK_CAPTURE(simulator_speed, blur, "blur")->Apply(once);
BENCHMARK(simulator_small_launch)->Apply(once);
BENCHMARK_CAPTURE(simulator_memory, blur, "blur")->Apply(once);
BENCHMARK_CAPTURE(simulator_memory, one_block, "one_block")->Apply(once);

}  // namespace

}  // namespace bufscope

// The simulator's speed and memory targets. docs/performance.md explains the figures.
#include <benchmark/benchmark.h>

#include <cmath>

#include "core/arrays/median.hpp"
#include "core/lab/experiment/experiment_file.hpp"
#include "core/lab/worker/client.hpp"
#include "core/support/process.hpp"
#include "core/support/stopwatch.hpp"
#include "core/support/temporary.hpp"
#include "tests/bench/peak_memory.hpp"

namespace bufscope {
namespace {

constexpr int own_runs = 7;

/// A launch of a kernel in kernels.cl.
struct Work {
  std::string kernel;
  int width = 3840;
  int height = 2160;
  int block_x = 32;
  int block_y = 8;
  std::vector<std::string> buffers{R"("src", "type": "f32", "fill": "ramp")", R"("dst", "type": "f32")"};
  std::string arguments = R"("args": ["src", "dst", "src.width", "src.height"], "must_write": ["dst"])";
  int sizes = 2;       ///< How many of width and height it takes.
  int dimensions = 2;  ///< Its work grows with this power of a side.

  [[nodiscard]] Work with_sides_times(double factor) const {
    Work changed = *this;
    changed.width = static_cast<int>(width * factor) / block_x * block_x;
    changed.height = static_cast<int>(height * factor) / block_y * block_y;
    return changed;
  }
  [[nodiscard]] double amount() const { return std::pow(static_cast<double>(width) * height, dimensions / 2.0); }
};

Work square(const std::string& kernel, int side, std::vector<std::string> buffers, const std::string& arguments) {
  return {kernel, side, side, 16, 16, std::move(buffers), arguments, 1, kernel == "matmul" ? 3 : 2};
}

Work matmul() {
  return square(
      "matmul", 512,
      {R"("a", "type": "f32", "fill": "ramp")", R"("b", "type": "f32", "fill": "ramp")", R"("c", "type": "f32")"},
      R"("args": ["a", "b", "c", "a.width"], "must_write": ["c"])");
}

Work histogram() {
  return square(
      "histogram", 4096,
      {R"("values", "type": "u32", "fill": "ramp")", R"("bins", "type": "u32", "fill": 0, "width": 256, "height": 1)"},
      R"("args": ["values", "bins", "values.width"])");
}

Work mandelbrot() {
  return square("mandelbrot", 2048, {R"("counts", "type": "i32")"},
                R"("args": ["counts", "counts.width"], "must_write": ["counts"])");
}

double seconds_for(const Path& program, const std::vector<std::string>& arguments, const Path& folder) {
  const Stopwatch watch;
  const ProgramResult result = run_program(program, arguments, folder);
  if (!result.succeeded) throw std::runtime_error(result.output);
  return watch.elapsed_ms() / 1000;
}

/// The median of whole runs of the command line.
double simulated_seconds(const Work& work, int runs = own_runs) {
  std::string steps;
  for (const std::string& buffer : work.buffers) {
    const bool has_its_size = buffer.find("width") != std::string::npos;
    steps += fmt::format(R"({{"allocate": {}, "pitch": "tight"{}}},)", buffer,
                         has_its_size ? "" : fmt::format(R"(, "width": {}, "height": {})", work.width, work.height));
  }
  const TemporaryFolder folder;
  save_text(folder.path() / "e.json",
            fmt::format(R"({{"steps": [{} {{"launch": "{}", "source": "{}", "block": [{}, {}], {}}}]}})", steps,
                        work.kernel, BUFSCOPE_BENCH_KERNELS, work.block_x, work.block_y, work.arguments));
  std::vector<double> times(runs);
  for (double& time : times) time = seconds_for(BUFSCOPE_CLI, {"run", "e.json", "--device", "sim"}, folder.path());
  return median_interval(times).median;
}

std::vector<std::string> plain_arguments(const Work& work, int runs) {
  std::vector<std::string> all{BUFSCOPE_BENCH_KERNELS, work.kernel};
  for (const int number :
       {work.width, work.height, work.block_x, work.block_y, static_cast<int>(work.buffers.size()), work.sizes, runs})
    all.push_back(std::to_string(number));
  return all;
}

/// It runs half the width and height, and its time is scaled by the work.
double oclgrind_seconds(const Work& work) {
  const Work smaller = work.with_sides_times(0.5);
  std::vector<std::string> arguments = plain_arguments(smaller, 1);
  arguments.insert(arguments.begin(), BUFSCOPE_PLAIN_LAUNCH);
  return seconds_for(find_program("oclgrind"), arguments, "/") * work.amount() / smaller.amount();
}

void simulator_speed(benchmark::State& state, const Work& work) {
  for ([[maybe_unused]] auto turn : state) {
    const double own = simulated_seconds(work);
    const double peer = oclgrind_seconds(work);
    const double native = std::stod(run_program(BUFSCOPE_PLAIN_LAUNCH, plain_arguments(work, 5), "/").output) / 1000;
    const Work larger = work.with_sides_times(std::pow(10.0, 1.0 / work.dimensions));
    state.counters = {{"sim_s", own},
                      {"oclgrind_s", peer},
                      {"oclgrind/sim", peer / own},
                      {"sim/native", own / native},
                      {"10x_work/sim", simulated_seconds(larger, 3) / own}};
  }
}

void simulator_memory(benchmark::State& state, const std::string& kernel) {
  const Work work = Work{kernel}.with_sides_times(2);
  const auto before = static_cast<double>(private_bytes());
  const PeakMemory peak;
  for ([[maybe_unused]] auto turn : state) simulated_seconds(work, 1);
  const double buffers = 2.0 * 4 * work.amount();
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

BENCHMARK_CAPTURE(simulator_speed, matmul, matmul())->Apply(once);
BENCHMARK_CAPTURE(simulator_speed, histogram, histogram())->Apply(once);
BENCHMARK_CAPTURE(simulator_speed, mandelbrot, mandelbrot())->Apply(once);
BENCHMARK_CAPTURE(simulator_speed, scale, Work{"scale"})->Apply(once);
BENCHMARK_CAPTURE(simulator_speed, transpose, Work{"transpose"})->Apply(once);
BENCHMARK_CAPTURE(simulator_speed, blur, Work{"blur"})->Apply(once);
BENCHMARK(simulator_small_launch)->Apply(once);
BENCHMARK_CAPTURE(simulator_memory, blur, "blur")->Apply(once);
BENCHMARK_CAPTURE(simulator_memory, one_block, "one_block")->Apply(once);

}  // namespace

}  // namespace bufscope

// The scale of a checked program. docs/performance.md explains the figures.
#include <benchmark/benchmark.h>

#include "core/programs/check_program.hpp"
#include "core/support/process.hpp"
#include "core/support/stopwatch.hpp"
#include "core/support/temporary.hpp"
#include "tests/bench/peak_memory.hpp"

namespace bufscope {
namespace {

constexpr std::string_view scale_program = R"(
#include <cstdlib>
#include <vector>
__global__ void add(const float* in, float* out) { size_t i = blockIdx.x * size_t(blockDim.x) + threadIdx.x; out[i] = in[i] + 1; }
int main(int, char** argv) {
  const long buffers = atol(argv[1]), floats = atol(argv[2]), launches = atol(argv[3]), threads = floats < 256 ? floats : 256;
  std::vector<float*> all(buffers);
  for (float*& one : all) { cudaMalloc(&one, 4 * floats); cudaMemset(one, 0, 4 * floats); }
  for (long i = 0; i < launches; ++i) add<<<floats / threads, threads>>>(all[i % buffers], all[(i + 1) % buffers]);
  for (float* one : all) cudaFree(one);
})";

/// The whole command on a program that is already built.
void check_scale(benchmark::State& state, Int64 buffers, Int64 floats, Int64 launches) {
  const TemporaryFolder folder;
  save_text(folder.path() / "main.cu", std::string(scale_program));
  std::string warnings;
  const Path program = build_program({folder.path() / "main.cu"}, {}, folder.path(), warnings);
  const auto before = static_cast<double>(private_bytes());
  const PeakMemory peak;
  const Stopwatch watch;
  for ([[maybe_unused]] auto turn : state) {
    const ProgramResult result =
        run_program(BUFSCOPE_CLI,
                    {"check", "--", program, std::to_string(buffers), std::to_string(floats), std::to_string(launches)},
                    folder.path());
    if (!result.succeeded) throw std::runtime_error(result.output);
  }
  const auto touched = static_cast<double>(4 * buffers * floats);
  state.counters = {{"us_a_launch", 1000 * watch.elapsed_ms() / static_cast<double>(launches)},
                    {"touched_MB", touched / 1e6},
                    {"peak_MB", (peak.bytes() - before) / 1e6},
                    {"peak/allowed", (peak.bytes() - before) / (1.5 * touched + 300e6)}};
}

/// A loop of timing runs, as in NVIDIA's samples, against a single launch. Nothing but the first two needs to run.
void check_repeats(benchmark::State& state) {
  const TemporaryFolder folder;
  save_text(folder.path() / "main.cu", R"(
    #include <cstdlib>
    __global__ void add(const float* in, float* out) { int i = blockIdx.x * blockDim.x + threadIdx.x; out[i] = in[i] + 1; }
    int main(int, char** argv) {
      float *in, *out; cudaMalloc(&in, 1 << 26); cudaMalloc(&out, 1 << 26); cudaMemset(in, 0, 1 << 26);
      for (int i = 0; i < atoi(argv[1]); ++i) add<<<1 << 16, 256>>>(in, out);
      cudaFree(in); cudaFree(out);
    })");
  std::string warnings;
  const Path program = build_program({folder.path() / "main.cu"}, {}, folder.path(), warnings);
  const auto seconds_for = [&](const char* launches) {
    const Stopwatch watch;
    const ProgramResult result = run_program(BUFSCOPE_CLI, {"check", "--", program, launches}, folder.path());
    if (!result.succeeded) throw std::runtime_error(result.output);
    return watch.elapsed_ms() / 1000;
  };
  for ([[maybe_unused]] auto turn : state) state.counters = {{"300/1", seconds_for("300") / seconds_for("1")}};
}

BENCHMARK(check_repeats)->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(check_scale, launches, 2, 32, 100'000)->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(check_scale, allocations, 100'000, 32, 100'000)
    ->Iterations(1)
    ->UseRealTime()
    ->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(check_scale, bytes, 2, 1 << 27, 2)->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);

}  // namespace
}  // namespace bufscope

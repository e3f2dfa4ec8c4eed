// OpenCL and Python programs under `check`, against their usual simulators. docs/performance.md explains the figures.
#include <benchmark/benchmark.h>

#include "core/support/process.hpp"
#include "core/support/stopwatch.hpp"
#include "core/support/temporary.hpp"

namespace bufscope {
namespace {

/// Prints the seconds of one launch, after a small one that compiles the kernel.
constexpr std::string_view numba_product = R"(
import sys, time, numpy as np
from numba import cuda

@cuda.jit
def product(a, b, c):
    x, y = cuda.grid(2)
    total = np.float32(0)
    for i in range(a.shape[1]):
        total += a[y, i] * b[i, x]
    c[y, x] = total

for side in 16, int(sys.argv[1]):
    a, c = cuda.to_device(np.ones((side, side), np.float32)), cuda.device_array((side, side), np.float32)
    start = time.perf_counter()
    product[(side // 16, side // 16), (16, 16)](a, a, c)
    assert (c.copy_to_host() == side).all()
print("seconds:", time.perf_counter() - start)
)";

std::string output_of(const Path& program, const std::vector<std::string>& arguments) {
  const ProgramResult result = run_program(program, arguments, "/");
  if (!result.succeeded) throw std::runtime_error(result.output);
  return result.output;
}

void clblast_product(benchmark::State& state) {
  const auto seconds_for = [](const Path& program, std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {BUFSCOPE_CLBLAST, "384"});
    const Stopwatch watch;
    output_of(program, arguments);
    return watch.elapsed_ms() / 1000;
  };
  seconds_for(BUFSCOPE_CLI, {"check", "--"});  // Fills the cache of compiled kernels.
  for ([[maybe_unused]] auto turn : state) {
    const double own = seconds_for(BUFSCOPE_CLI, {"check", "--"});
    state.counters = {{"check_s", own}, {"oclgrind/check", seconds_for(find_program("oclgrind"), {}) / own}};
  }
}

/// Numba's simulator runs an eighth of the side, and its time is scaled by the work.
void numba_matrix_product(benchmark::State& state) {
  const TemporaryFolder folder;
  const Path script = folder.path() / "product.py";
  save_text(script, std::string(numba_product));
  const auto seconds_in = [](const std::string& output) {
    return std::stod(output.substr(output.find("seconds:") + 8));
  };
  for ([[maybe_unused]] auto turn : state) {
    const double own = seconds_in(output_of(BUFSCOPE_CLI, {"check", "--", BUFSCOPE_CUDA_PYTHON, script, "512"}));
    const double peer =
        8 * 8 * 8 *
        seconds_in(output_of(find_program("env"), {"NUMBA_ENABLE_CUDASIM=1", BUFSCOPE_CUDA_PYTHON, script, "64"}));
    state.counters = {{"check_s", own}, {"cudasim/check", peer / own}};
  }
}

BENCHMARK(clblast_product)->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);
BENCHMARK(numba_matrix_product)->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);

}  // namespace
}  // namespace bufscope

#include <benchmark/benchmark.h>

#include <QScrollBar>

#include "core/arrays/median.hpp"
#include "core/findings/judge.hpp"
#include "core/support/process.hpp"
#include "core/support/stopwatch.hpp"
#include "core/support/temporary.hpp"
#include "ui/common/row_list.hpp"
#include "ui/session/session.hpp"
#include "ui/window/main_window.hpp"

namespace bufscope {

// What capturing costs a program, and how a large capture opens. docs/performance.md explains the figures.
namespace {

/// Median milliseconds without and with capture, and the median of their ratios. The two take turns.
struct CaptureCost {
  CaptureCost(benchmark::State& state, const std::vector<std::string>& program, const Path& output, int pairs) {
    std::vector<std::string> captured{"capture", "-o", output, "--"};
    captured.insert(captured.end(), program.begin(), program.end());
    const auto time = [&](const Path& file, const std::vector<std::string>& arguments) {
      const Stopwatch watch;
      if (!run_program(file, arguments, "/").succeeded) state.SkipWithError("the program failed");
      return watch.elapsed_ms();
    };
    std::array<std::vector<double>, 3> times;
    // The first pair compiles the kernels.
    for (int pair = 0; pair <= pairs; ++pair) {
      const double without = time(find_program(program.front()), {program.begin() + 1, program.end()});
      const double with = time(BUFSCOPE_CLI, captured);
      for (int i = 0; pair > 0 && i < 3; ++i) times[i].push_back(std::array{without, with, with / without}[i]);
    }
    plain_ms = median_interval(times[0]).median;
    captured_ms = median_interval(times[1]).median;
    ratio = median_interval(times[2]).median;
  }

  double plain_ms;
  double captured_ms;
  double ratio;
};

void capture_cost(benchmark::State& state, const std::vector<std::string>& program) {
  const TemporaryFolder folder;
  for ([[maybe_unused]] auto turn : state) {
    const CaptureCost cost(state, program, folder.path() / "run", 21);
    const double calls = open_recording(folder.path() / "run")->step_count();
    state.counters = {{"plain_ms", cost.plain_ms},
                      {"captured/plain", cost.ratio},
                      {"calls", calls},
                      {"us_a_call", (cost.captured_ms - cost.plain_ms) * 1000 / calls}};
  }
}

void large_capture(benchmark::State& state) {
  const TemporaryFolder folder;
  const Path path = folder.path() / "run.bufscope";
  static_cast<void>(run_program(BUFSCOPE_CLI, {"capture", "-o", path, "--", BUFSCOPE_SUBJECT, "churn", "250000"}, "/"));
  ui::MainWindow window(BUFSCOPE_CLI);
  window.resize(1920, 1080);
  window.show();
  window.wait_until_idle();
  for ([[maybe_unused]] auto turn : state) {
    const Stopwatch opening;
    if (!window.files().open(path.c_str())) return state.SkipWithError("it did not open");
    window.wait_until_idle();
    const double open_ms = opening.elapsed_ms();
    auto* calls = window.findChild<ui::RowList*>("Calls");
    const auto frame_ms = [&](int place, bool selects) {
      std::vector<double> times;
      for (int frame = 0; frame < 100; ++frame) {
        const Stopwatch watch;
        selects ? window.session().select_step(1 + frame * place) : calls->verticalScrollBar()->setValue(frame * place);
        selects ? window.repaint() : calls->viewport()->repaint();
        times.push_back(watch.elapsed_ms());
      }
      return median_interval(times).median;
    };
    const double near_ms = frame_ms(1, false);
    const double far_ms = frame_ms(9973, false);
    state.counters = {{"calls", calls->model()->rowCount()},
                      {"open_ms", open_ms},
                      {"scroll_ms", far_ms},
                      {"anywhere/first_rows", far_ms / near_ms},
                      {"select_ms", frame_ms(9973, true)}};
  }
}

BENCHMARK_CAPTURE(capture_cost, xaxpy, {"clblast_test_xaxpy"})->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(capture_cost, xgemv, {"clblast_test_xgemv"})->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(capture_cost, only_calls, {BUFSCOPE_SUBJECT, "churn", "250000"})
    ->Iterations(1)
    ->UseRealTime()
    ->Unit(benchmark::kSecond);
BENCHMARK(large_capture)->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);

}  // namespace

}  // namespace bufscope

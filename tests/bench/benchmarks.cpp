// The window's speed and memory targets. docs/performance.md explains the figures.
#include <benchmark/benchmark.h>

#include <QApplication>
#include <QPainter>
#include <QSettings>
#include <QTemporaryDir>
#include <QTest>

#include "core/arrays/median.hpp"
#include "core/support/stopwatch.hpp"
#include "tests/bench/peak_memory.hpp"
#include "ui/memory/memory_view.hpp"
#include "ui/session/session.hpp"
#include "ui/window/main_window.hpp"

namespace {

using namespace bufscope;

constexpr QSize view_size(1600, 1000);

void wait_until_idle(const std::function<bool()>& busy) {
  for (int quiet_turns = 0; quiet_turns < 3; quiet_turns = busy() ? 0 : quiet_turns + 1) QTest::qWait(1);
}

Experiment copies(Int64 side, int launches) {
  std::string steps = fmt::format(
      R"({{"allocate": "src", "width": {0}, "height": {0}, "type": "f32", "pitch": "pad:64", "fill": "random"}},
                                     {{"allocate": "dst", "like": "src", "pitch": "pad:64"}})",
      side);
  for (int i = 0; i < launches; ++i) {
    steps += fmt::format(R"(, {{"launch": "copy", "args": ["src", "dst"], "predicate": "(x / 8 + y / 8) % {} == {}"}})",
                         launches + 1, i);
  }
  return parse_experiment("{\"steps\": [" + steps + "]}");
}

/// Runs an experiment in a real window and looks at every step, while a thread watches the memory.
void memory(benchmark::State& state) {
  const Int64 side = state.range(0);
  const PeakMemory peak;
  ui::MainWindow window(BUFSCOPE_CLI);
  window.resize(1920, 1080);
  window.show();
  for ([[maybe_unused]] auto turn : state) {
    ui::Document document;
    document.loaded.experiment = copies(side, static_cast<int>(state.range(1)));
    document.trusted = true;
    window.session().open(std::move(document));
    for (StepNumber step = 0; step <= window.session().step_count(); ++step) {
      window.session().select_step(step);
      wait_until_idle([&] { return window.busy(); });
    }
  }
  if (!window.session().recording_is_current()) return state.SkipWithError("the experiment did not run");
  const auto buffers = static_cast<double>(2 * side * (side * 4 + 64));
  state.counters = {{"buffers_MB", buffers / 1e6},
                    {"peak_MB", peak.bytes() / 1e6},
                    {"peak/allowed", peak.bytes() / (4 * buffers + 300e6)}};
}

/// A Memory view of a random f32 square after a predicated launch, with every overlay on.
class Subject {
 public:
  explicit Subject(Int64 side) : side_(side) {
    const SharedRecording recording = WorkerClient(BUFSCOPE_CLI).run({copies(side, 1)});
    const RecordedObject& buffer = *recording->find_buffer("src");
    const Stopwatch watch;
    const auto loaded = ui::LoadedScene::load({recording, buffer.id, 3, 0});
    load_ms = watch.elapsed_ms();
    ui::MemoryStyle style;
    style.shown.set();
    view_.resize(view_size);
    view_.show();
    view_.display(ui::Shape{*buffer.layout, buffer.footprint}, loaded, style);
  }

  /// 0 fits. Returns the milliseconds until the picture is sharp.
  double zoom(double pixels_per_cell) {
    const Stopwatch watch;
    view_.fit();
    if (pixels_per_cell > 0)
      view_.zoom_to(pixels_per_cell, view_.viewport().rect_of(Index<2>(side_ / 2, side_ / 2)).center());
    wait_until_idle([&] { return ui::LatestJob::any_busy(view_); });
    return watch.elapsed_ms();
  }

  double repaint_ms() {
    const Stopwatch watch;
    view_.repaint();
    return watch.elapsed_ms();
  }

  double load_ms;

 private:
  Int64 side_;
  ui::MemoryView view_;
};

/// The peer: Qt scaling a ready image to the same size.
double scale_image_ms() {
  static QImage source(1024, 1024, QImage::Format_ARGB32_Premultiplied);
  static QImage target(view_size, QImage::Format_RGB32);
  source.fill(Qt::red);
  const Stopwatch watch;
  QPainter(&target).drawImage(target.rect(), source);
  return watch.elapsed_ms();
}

/// The argument is the zoom in hundredths of a pixel a cell. The three take turns, so that noise hits them alike.
void repaint(benchmark::State& state) {
  // Never destroyed: the application is gone before statics are.
  static auto* small = new Subject(1024);
  static auto* large = new Subject(16384);
  const double zoom = static_cast<double>(state.range(0)) / 100;
  // Below a pixel a cell the small buffer would not fill the view, so it stays fitted.
  small->zoom(zoom < 1 ? 0 : zoom);
  const double sharp_ms = large->zoom(zoom);
  std::array<std::vector<double>, 3> times;
  for ([[maybe_unused]] auto turn : state) {
    times[0].push_back(small->repaint_ms());
    times[1].push_back(large->repaint_ms());
    times[2].push_back(scale_image_ms());
  }
  const auto median = [&](int which) { return median_interval(times[which]).median; };
  state.counters = {{"1024_ms", median(0)},
                    {"16384_ms", median(1)},
                    {"16384/1024", median(1) / median(0)},
                    {"16384/drawImage", median(1) / median(2)},
                    {"until_sharp_ms", sharp_ms},
                    {"first_load_ms", large->load_ms}};
}

BENCHMARK(memory)
    ->ArgNames({"side", "launches"})
    ->Args({256, 100})
    ->Args({2048, 2})
    ->Args({2048, 50})
    ->Args({8192, 4})
    ->Iterations(1)
    ->UseRealTime()
    ->Unit(benchmark::kSecond);
BENCHMARK(repaint)
    ->ArgName("zoom%")
    ->ArgsProduct({{0, 15, 30, 70, 100, 200, 600, 1500, 2800, 4200, 6000, 9000, 20000}})
    ->Iterations(60)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) qputenv("QT_QPA_PLATFORM", "offscreen");
  const QApplication application(argc, argv);
  const QTemporaryDir settings;
  QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, settings.path());
  // Compiling is what takes the worker most memory, so it must not find programs from an earlier run.
  qputenv("POCL_CACHE_DIR", settings.filePath("pocl").toUtf8());
  ui::apply_theme("dark");
  return benchmark::RunSpecifiedBenchmarks() > 0 ? 0 : 1;
}

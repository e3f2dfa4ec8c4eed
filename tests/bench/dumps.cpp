// How often a dump's geometry is guessed, and how soon it shows. docs/performance.md explains the figures.
#include <benchmark/benchmark.h>

#include "core/arrays/median.hpp"
#include "core/dumps/dump.hpp"
#include "core/support/process.hpp"
#include "core/support/stopwatch.hpp"
#include "core/support/temporary.hpp"
#include "tests/support/dump_set.hpp"
#include "ui/memory/loaded_scene.hpp"

namespace bufscope {
namespace {

void guess_rate(benchmark::State& state) {
  constexpr int count = 400;
  std::vector<Path> photographs(std::filesystem::directory_iterator("/usr/share/backgrounds/mate/nature"), {});
  std::ranges::sort(photographs);
  test::DumpMaker maker(2026, photographs);
  const TemporaryFolder folder;
  for ([[maybe_unused]] auto turn : state) {
    for (int i = 0; i < count; ++i) {
      const test::MadeDump made = maker.next();
      test::save_bytes(folder.path() / "a", made.bytes);
      for (const std::string given : {"typed", "untyped"}) {
        const Dump dump =
            open_dump(folder.path() / "a", {.type = given == "typed" ? std::optional(made.layout.type) : std::nullopt});
        const Layout& found = dump.geometry.planes[0].layout;
        state.counters[given + "_pitch%"] += found.pitch_bytes == made.layout.pitch_bytes ? 100.0 / count : 0;
        state.counters[given + "_all%"] +=
            found == made.layout && !dump.request.big_endian.value_or(false) ? 100.0 / count : 0;
      }
    }
  }
}

/// A square of smooth f32 values, with 64 B of padding.
Path write_square(const TemporaryFolder& folder, Int64 side) {
  Path path = folder.path() / std::to_string(side);
  const File file = File::create(path);
  std::vector<float> row(side + 16);
  for (Int64 y = 0; y < side; ++y) {
    const float shift = std::sin(static_cast<float>(y) / 300);
    for (Int64 x = 0; x < side; ++x)
      row[x] = shift + static_cast<float>(x * x % 9973) / 1e4F + static_cast<float>(x) / 1e3F;
    file.write_at(y * 4 * std::ssize(row), std::as_bytes(std::span(row)));
  }
  return path;
}

double median_ms(const std::function<void()>& work) {
  std::vector<double> times(7);
  for (double& time : times) {
    const Stopwatch watch;
    work();
    time = watch.elapsed_ms();
  }
  return median_interval(times).median;
}

void dump_times(benchmark::State& state) {
  const TemporaryFolder folder;
  const auto first_picture_ms = [&](Int64 side) {
    return median_ms([&, path = write_square(folder, side)] {
      const Dump dump = open_dump(path);
      if (dump.geometry.picture != Extent<2>(side, side) ||
          !ui::LoadedScene::load_quickly({dump.recording(), ObjectId{1}}).scene)
        state.SkipWithError("the guess is wrong");
    });
  };
  for ([[maybe_unused]] auto turn : state) {
    const Path hundred = write_square(folder, 5000);
    const double inspect = median_ms([&] {
      if (run_program(BUFSCOPE_CLI, {"inspect", hundred}, "/").output.find("5000 × 5000 f32") == std::string::npos)
        state.SkipWithError("the guess is wrong");
    });
    const double checksum = median_ms([&] { static_cast<void>(run_program(find_program("md5sum"), {hundred}, "/")); });
    const double small = first_picture_ms(2000);
    const double large = first_picture_ms(32768);
    state.counters = {{"inspect_100MB_ms", inspect},
                      {"inspect/md5sum", inspect / checksum},
                      {"16MB_ms", small},
                      {"4GiB_ms", large},
                      {"4GiB/16MB", large / small}};
  }
}

BENCHMARK(guess_rate)->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);
BENCHMARK(dump_times)->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);

}  // namespace

}  // namespace bufscope

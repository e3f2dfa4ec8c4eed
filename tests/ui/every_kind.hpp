#pragma once

#include "tests/support/capturing.hpp"
#include "tests/ui/window_fixture.hpp"
#include "ui/common/widgets.hpp"
#include "ui/session/bundled.hpp"

namespace bufscope::test {

/// For tests that go through the whole product.
class EveryKind : public Window {
 protected:
  static constexpr int kinds = 9;

  void SetUp() override {
    Window::SetUp();
    capture_to(scratch / "run.bufscope",
               {"sh", "-c", "\"$0\" clean; \"$0\" bad-calls; \"$0\" leak-events 12; \"$0\" images", BUFSCOPE_SUBJECT},
               {"--snapshots=all"});
    std::string rows;
    for (int y = 0; y < 90; ++y) {
      for (int x = 0; x < 128; ++x) rows += static_cast<char>(x < 100 ? x + y : 0);
    }
    scratch.write("frames_100x30_nv12_pitch128.raw", rows);
  }

  /// Examples on both devices, a sweep, a dump, a capture, a lesson, a saved run or an empty document.
  void open_kind(int kind, int variant = 0) {
    ui::FileActions& files = window->files();
    const auto open = [&](const Path& path) { return files.open(ui::qstr(path.string())); };
    const Path samples = BUFSCOPE_SOURCE_DIR "/tests/data/format-1";
    const std::vector<ui::LessonEntry> lessons = ui::lessons_in(ui::bundled_lessons);
    if (kind < 2) session().use_device(kind == 0 ? "opencl:0" : "sim");
    switch (kind) {
      case 0: files.open_example(ui::example_names()[std::array{0, 2, 3}[variant % 3]]); break;
      case 1: files.open_example("Mistake in a kernel"); break;
      case 2: open(samples / "sweep.bufscope"); break;
      case 3: open(scratch / "frames_100x30_nv12_pitch128.raw"); break;
      case 4: open(scratch / "run.bufscope"); break;
      case 5: files.open_lesson(lessons[variant % lessons.size()].path, variant % 2); break;
      case 6: open(samples / "simulated.bufscope"); break;
      case 7: open(samples / "sample.bufscope"); break;
      default: files.start_new();
    }
    if (kind != 2) window->show_panel("memory");
  }
};

}  // namespace bufscope::test

// From opening a file to seeing the cause.
#include <QComboBox>
#include <QDockWidget>
#include <QSpinBox>
#include <QTextBrowser>

#include "tests/support/capturing.hpp"
#include "tests/ui/window_fixture.hpp"
#include "ui/common/widgets.hpp"
#include "ui/source/source_editor.hpp"
#include "ui/timeline/timeline_view.hpp"
#include "ui/timing/traffic_table.hpp"

namespace bufscope::test {
namespace {

constexpr const char* product_without_a_barrier = R"(#define TILE 16
kernel void product(global const float* A, global const float* B, global float* C, int n) {
  local float a[TILE][TILE], b[TILE][TILE];
  const int x = get_local_id(0), y = get_local_id(1);
  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    a[y][x] = A[get_global_id(1) * n + start + x];
    b[y][x] = B[(start + y) * n + get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; ++k) sum += a[y][k] * b[k][x];
  }
  C[get_global_id(1) * n + get_global_id(0)] = sum;
})";

class FirstLook : public Window {
 protected:
  void open(const Path& path) {
    ASSERT_TRUE(window->files().open(ui::qstr(path.string())));
    settle();
  }
  void run_kernel(const std::string& source) {
    open(scratch.write("k.cl", source));
    press(Qt::Key_F5);
  }
  std::vector<QRect> places_of_panels() {
    std::vector<QRect> places{window->centralWidget()->geometry()};
    for (const QDockWidget* dock : window->docks()) {
      if (!dock->visibleRegion().isEmpty()) places.push_back(dock->geometry());
    }
    std::ranges::sort(places, {}, [](const QRect& place) { return std::pair(place.x(), place.y()); });
    return places;
  }
};

TEST_F(FirstLook, AMissingBarrierShowsBothLinesAndTheTileAfterOneKey) {
  run_kernel(product_without_a_barrier);
  EXPECT_EQ(window->task(), ui::Task::debug);
  EXPECT_THAT(text_of("finding count"), says("✖ 1 of 2"));
  EXPECT_THAT(text_of("headline"), says("In product", "load at line 10", "store at line 7", "shared variable"));
  EXPECT_THAT(text_of("cause"), says("Put a barrier"));
  EXPECT_THAT(text_of("cited lines"), says("k.cl:10", "k.cl:7", "sum += a[y][k]"));
  EXPECT_THAT(text_of("buffer summary"), says("16 × 16 f32"));
  EXPECT_EQ(find<QSpinBox>("stage").value(), 2);
  EXPECT_EQ(find<QSpinBox>("stage").maximum(), 128 / 16 + 1);
  EXPECT_GT(pixels_of(view(), colours().finding), 0);
  EXPECT_GT(pixels_of(find("Close-up"), colours().finding), 0);
  EXPECT_THAT(text_of("cell history"), says("Read", "Wrote", "k.cl:7"));

  find<QSpinBox>("stage").setValue(1);
  settle();
  EXPECT_EQ(pixels_of(view(), colours().finding), 0) << "before the first barrier nothing races";
  click("Banks");
  EXPECT_GT(pixels_of(view(), colours().guess), 0);
}

TEST_F(FirstLook, SharedAndPrivateMemoryHoldWhatTheChosenBlockAndThreadWrote) {
  run_kernel(R"(kernel void k(global int* out, int n) {
    local int numbers[64];
    int own[8];
    for (int i = 0; i < 8; ++i) own[(i + n) % 8] = get_global_id(0) + 1000;
    numbers[get_local_id(0)] = get_global_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_global_id(0) < n) out[get_global_id(0)] = numbers[63 - get_local_id(0)] + own[(n + get_local_id(0)) % 8];
  })");
  auto& buffers = find<QComboBox>("Buffer");
  const auto value_in = [&](const char* memory) {
    buffers.setCurrentIndex(buffers.findText(memory, Qt::MatchContains));
    emit buffers.activated(buffers.currentIndex());
    session().selection().pick_thread(ThreadId{2, 5});
    settle();
    session().selection().pick(Index<2>(0, 3));
    settle();
    return text_of("cell history");
  };
  EXPECT_THAT(value_in("numbers"), says("Wrote 131", "thread 3 of block 2"));
  EXPECT_THAT(value_in("private"), says("Wrote 1133", "thread 5 of block 2"));
}

TEST_F(FirstLook, AFindingOnAGuessAsksAndF8GoesRoundWithoutMovingAPanel) {
  run_kernel("kernel void k(global int* a, int n) {\nif (get_global_id(0) <= n) a[get_global_id(0)] += 1; }");
  EXPECT_THAT(text_of("finding count"), says("? 1 of 2"));
  EXPECT_THAT(text_of("headline"), says("Is a 10007 × 1 i32? If so, k"));
  const std::vector<QRect> before = places_of_panels();
  for (const char* count : {"2 of 2", "1 of 2"}) {
    press(Qt::Key_F8);
    EXPECT_THAT(text_of("finding count"), says(count));
  }
  session().select_step(1);
  settle();
  EXPECT_EQ(places_of_panels(), before);
  click("Edit the launch");
  EXPECT_FALSE(find("block", "step").visibleRegion().isEmpty());
  EXPECT_FALSE(shows("cooperative", "step"));
}

TEST_F(FirstLook, ABankConflictShowsItsTileAndTheCellsOfOneBank) {
  run_kernel(R"(kernel void k(global int* out) {
    local int tile[32][32];
    tile[get_local_id(1)][get_local_id(0)] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = tile[get_local_id(0)][get_local_id(1)];
  })");
  press(Qt::Key_F8);
  EXPECT_THAT(text_of("buffer summary"), says("tile", "32 × 32"));
  EXPECT_GT(pixels_of(view(), colours().guess), 100);
}

TEST_F(FirstLook, DebugComesBackToADumpFromTheLabAndFromALesson) {
  open(scratch.write("a_16x16_u8.raw", std::string(256, 'a')));
  for (const char* detour : {"Lab", "Learn"}) {
    click(detour);
    ASSERT_EQ(session().document().dump, nullptr);
    click("Debug");
    EXPECT_THAT(text_of("headline"), says("16 × 16 u8")) << detour;
  }
}

TEST_F(FirstLook, OneLongRowWrapsAndItsOverrunFollowsItsEnd) {
  open_steps(R"({"allocate": "a", "width": 10000, "height": 1, "type": "f32", "pitch": "tight", "fill": "ramp"})");
  EXPECT_EQ(view().place_of(Index<2>(0, 130)), Index<2>(1, 2));
  EXPECT_EQ(view().place_of(Index<2>(1, 0)), Index<2>(78, 16));
  EXPECT_GT(view().viewport().rect_of(Region{{}, Extent<2>(79, 128)}).height(), 0.9 * view().viewport().area.height());
  click(view(), view().viewport().rect_of(Index<2>(2, 10)).center());
  press(Qt::Key_Down);
  EXPECT_EQ(session().selection().cell(), Index<2>(0, 3 * 128 + 10));
}

TEST_F(FirstLook, TheTimelineFoldsLoops) {
  ASSERT_EQ(capture_to(scratch / "c.bufscope", {BUFSCOPE_SUBJECT, "launches", "500"}).status, 0);
  open(scratch / "c.bufscope");
  auto& timeline = find<ui::TimelineView>("Timeline");
  const std::vector<Timeline::Column>& columns = timeline.timeline().columns;
  ASSERT_LT(columns.size(), 10);
  const auto loop = std::ranges::max_element(columns, {}, [](const Timeline::Column& one) { return one.steps.size(); });
  ASSERT_EQ(loop->steps.size(), 500);
  EXPECT_THAT(timeline.timeline().lives.at(0).uses, testing::Contains(loop - columns.begin()));
  click(*timeline.viewport(), timeline.box_of(loop - columns.begin()).center());
  press(Qt::Key_Down);
  EXPECT_EQ(session().selection().step(), loop->steps[1]);
}

TEST_F(FirstLook, TrafficListsTheWorstFirstAndFindGoesThroughTheSource) {
  run_kernel(
      "kernel void k(global const float* in, global float* out) {\nfloat v = in[get_global_id(0) % 32 * "
      "8];\nout[get_global_id(0)] = v; }");
  window->show_panel("traffic");
  settle();
  const std::vector<CountsRow>& rows = find<ui::TrafficTable>("Traffic").rows();
  ASSERT_EQ(rows.size(), 4);
  EXPECT_EQ(rows[0].subject + ", " + rows[1].subject, "in loads, k.cl:2 global loads");
  EXPECT_EQ(rows[0].counts.cost, 8 * rows[0].counts.ideal);

  press(Qt::Key_F, Qt::ControlModifier);
  ASSERT_TRUE(find("Find").hasFocus());
  type_into("Find", "OUT[", "source");
  EXPECT_EQ(find<QsciScintilla>("Source editor").selectedText(), "out[");
  press(Qt::Key_Escape);
  EXPECT_FALSE(shows("Find"));
}

TEST_F(FirstLook, WhatIsOpenedPicksTheTaskAndHelpOpensTheManual) {
  open_example();
  EXPECT_EQ(window->task(), ui::Task::lab);
  EXPECT_THAT(text_of("cause"), says("drop a file"));
  click("Learn");
  EXPECT_TRUE(shows("Lesson text"));
  click("Debug");
  EXPECT_TRUE(shows("Timeline"));
  press(Qt::Key_F1);
  auto* pages = window->findChild<QTextBrowser*>("Manual pages");
  pages->setSource(QUrl("docs/check-a-program.md"));
  EXPECT_TRUE(pages->toPlainText().startsWith("Check a program"));
}

}  // namespace
}  // namespace bufscope::test

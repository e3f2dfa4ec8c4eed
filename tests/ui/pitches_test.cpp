#include <QComboBox>
#include <QImage>
#include <QLineEdit>
#include <QSpinBox>
#include <QTableView>
#include <QTest>
#include <QToolButton>

#include "tests/support/expect.hpp"
#include "tests/ui/window_fixture.hpp"
#include "ui/pitches/pitches_panel.hpp"
#include "ui/pitches/rows_view.hpp"

namespace bufscope::test {
namespace {

class Pitches : public Window {
 protected:
  void sweep(const QString& pitches) {
    open_steps(R"({"allocate": "src", "width": 64, "height": 64, "type": "f32", "fill": "ramp"},
      {"allocate": "dst", "like": "src"}, {"launch": "copy", "args": ["src", "dst"], "variant": "simple"})",
               false);
    click("Compare pitches");
    find<QSpinBox>("Budget").setValue(0);
    type_into("Sweep values", pitches, "sweep");
  }

  ui::SweepModel& model() { return window->sweeps(); }

  void click_point(std::size_t point) {
    auto& plot = find<ui::SweepPlot>("Sweep plot");
    click(plot, plot.place_of(point).value());
  }

  std::vector<ui::RowsView*> rows() {
    std::vector<ui::RowsView*> shown;
    for (QWidget* widget : window->findChildren<QWidget*>("Rows")) {
      if (widget->isVisible()) shown.push_back(dynamic_cast<ui::RowsView*>(widget));
    }
    return shown;
  }
};

TEST_F(Pitches, PickedPointsShowLinkedLayoutsAndOneCanBeUsed) {
  session().use_device("sim");
  sweep("260,288,300,320,512");
  EXPECT_THAT(text_of("sentence"), says("288 B touches", "than 260 B"));
  EXPECT_THAT(text_of("sweep notes"), says("models no caches"));
  EXPECT_THAT(text_of("layout caption"), says("64 rows", "12"));
  EXPECT_EQ(rows().size(), 2U);
  for (const std::size_t point : {2, 3, 4}) click_point(point);
  EXPECT_THAT(model().picked(), testing::ElementsAre(1, 2, 3, 4));
  ASSERT_EQ(rows().size(), 4U);
  const ui::Viewport before = rows()[3]->viewport();
  wheel(*rows()[0], {60, 40}, 2);
  drag(*rows()[0], {90, 60}, {50, 30});
  EXPECT_GT(rows()[3]->viewport().cell.width(), before.cell.width());
  EXPECT_EQ(rows()[3]->viewport().corner, rows()[0]->viewport().corner);
  click("Use");
  EXPECT_EQ(session().planned("dst")->layout.pitch_bytes, 512);
  click("Lab");
  EXPECT_TRUE(shows("Memory view"));
  EXPECT_TRUE(shows("steps"));
}

TEST_F(Pitches, SavesOpensLaysOverAndExports) {
  sweep("256,320");
  EXPECT_THAT(text_of("sweep notes"), says("copy (simple)", "does not predict"));
  const std::string sentence = text_of("sentence");
  const QString saved = ui::qstr((scratch / "s.bufscope").string());
  answer([&] { window->files().save_recording(); }, saved);
  type_into("Sweep values", "256,512", "sweep");
  answer([&] { click("Add sweep…"); }, saved);
  ASSERT_TRUE(model().saved());
  EXPECT_GT(pixels_of(find("Sweep plot"), colours().guess), 0);
  for (const char* name : {"p.csv", "p.png", "p.pdf", "p.svg"})
    answer([&] { click("Export…"); }, ui::qstr((scratch / name).string()));
  EXPECT_THAT(contents_of(scratch / "p.csv"), says("\"512\",512,"));
  EXPECT_EQ(QImage(ui::qstr((scratch / "p.png").string())).width(), 1920);
  EXPECT_THAT(contents_of(scratch / "p.pdf"), testing::StartsWith("%PDF"));
  EXPECT_THAT(contents_of(scratch / "p.svg"), says("wasted memory", "pitch (bytes)", "saved: "));
  start();
  ASSERT_TRUE(window->files().open(saved));
  settle();
  EXPECT_EQ(text_of("sentence"), sentence);
  EXPECT_EQ(find<QLineEdit>("Sweep values").text(), "256,320");
}

TEST_F(Pitches, AnUnsavedSweepIsNotDroppedUnasked) {
  session().use_device("sim");
  sweep("256,320");
  in_dialog([&] { press(Qt::Key_N, Qt::ControlModifier); }, choose(QMessageBox::Cancel));
  ASSERT_TRUE(model().unsaved());
  const QString saved = ui::qstr((scratch / "s.bufscope").string());
  answer([&] { window->files().save_recording(); }, saved);
  EXPECT_FALSE(model().unsaved());
  type_into("Sweep values", "256,512", "sweep");
  in_dialog([&] { window->files().open(saved); }, choose(QMessageBox::Discard));
  EXPECT_EQ(find<QLineEdit>("Sweep values").text(), "256,320");
  EXPECT_FALSE(model().unsaved());
}

TEST_F(Pitches, ASweepThatIsStoppedBeforeItsTimingGivesWayToTheOneBefore) {
  sweep("256,320");
  const ui::SharedSweep finished = model().sweep();
  auto& values = find<QLineEdit>("Sweep values");
  values.setText("256..4096:4");
  QTest::keyClick(window->windowHandle(), Qt::Key_F6);
  ASSERT_TRUE(QTest::qWaitFor([&] { return model().sweep() != finished; }, 60'000));
  EXPECT_TRUE(values.hasFocus());
  press(Qt::Key_Escape);
  EXPECT_EQ(model().sweep(), finished);
  EXPECT_TRUE(model().unsaved());
}

TEST_F(Pitches, PitchAgainstBlockIsAHeatMap) {
  ASSERT_TRUE(window->files().open(BUFSCOPE_SOURCE_DIR "/tests/data/format-1/sweep.bufscope"));
  settle();
  EXPECT_TRUE(find<QToolButton>("Heat map").isChecked());
  const bool picked = !model().letter_of(2).isEmpty();
  click_point(2);
  EXPECT_EQ(model().letter_of(2).isEmpty(), picked);
}

TEST_F(Pitches, EscapeCancelsAndABadListNamesItsCause) {
  sweep("256,nonsense");
  EXPECT_THAT(text_of("banner"), says("nonsense"));
  model().start({"pitch=256..2000"}, {});
  ASSERT_TRUE(QTest::qWaitFor([&] { return model().sweep() && model().sweep()->points[0].has_run(); }, 60'000));
  press(Qt::Key_Escape);
  EXPECT_THAT(text_of("sentence"), says("Stopped early"));
  EXPECT_FALSE(shows("banner"));
}

}  // namespace

}  // namespace bufscope::test

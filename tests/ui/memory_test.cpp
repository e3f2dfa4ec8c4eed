#include <QSlider>

#include "tests/ui/window_fixture.hpp"
#include "ui/memory/range_bar.hpp"

namespace bufscope::test {
namespace {

const std::string small = R"(
  {"allocate": "src", "width": 10, "height": 6, "type": "f32", "pitch": "tight", "fill": "ramp"},
  {"allocate": "dst", "like": "src", "pitch": 64, "fill": 0},
  {"launch": "copy", "args": ["src", "dst"], "predicate": "y != 2", "block": [4, 4]})";

QColor shade(int index) { return value_colours()[index]; }

TEST_F(Window, OpensOnAFinishedExample) {
  open_example();
  EXPECT_FALSE(shows("banner"));
  EXPECT_EQ(text_of("moment"), "after step 3");
  const std::vector<double> picture = values_of(*session().recording(), "src");
  const double* middle = &picture[std::size_t{3} * (117 * 410 + 205)];
  EXPECT_EQ(colour_of(Index<2>(117, 205)),
            QColor(static_cast<int>(middle[0]), static_cast<int>(middle[1]), static_cast<int>(middle[2])));
  EXPECT_EQ(colour_of(Index<2>(1, 1)), QColor(0, 0, 0));
  const QRectF padding = view().viewport().rect_of({Index<2>(0, 412), Extent<2>(234, 98)});
  EXPECT_NEAR(pixels_of(view(), colours().hatch, padding) / (padding.width() * padding.height()), 1.0 / 8, 0.01);
  EXPECT_GT(pixels_of(view(), colours().guard), 1000);
  EXPECT_GT(pixels_of(find("Predicate bitmap"), colours().predicate_on), 1000);
  EXPECT_GT(pixels_of(find("Lifetimes plot"), colours().accent), 200);
  EXPECT_GT(pixels_of(find("Timing plot"), colours().accent), 50);
  EXPECT_THAT(text_of("cell heading"), says("element"));
}

TEST_F(Window, AClickPicksACellAndTheArrowsMoveIt) {
  open_steps(small);
  click(view(), view().viewport().rect_of(Index<2>(3, 9)).center());
  EXPECT_THAT(text_of("cell text"), says("3 × 64 + 9 × 4", "228 B (0xE4)", "sector 7", "before 0", "after  39",
                                         "00 00 1C 42", "tile (2, 0)"));
  press(Qt::Key_Right);
  press(Qt::Key_Up);
  EXPECT_EQ(text_of("cell heading"), "x 10, y 2 · padding");
  answer([&] { press(Qt::Key_G, Qt::ControlModifier); }, "0x104");
  EXPECT_EQ(text_of("cell heading"), "x 1, y 4 · element");
  click(find("Linear strip"), find("Linear strip").rect().bottomRight() - QPoint(6, 6));
  EXPECT_EQ(text_of("cell heading"), "x 15, y 6 · rear guard");
}

TEST_F(Window, TheWheelZoomsAtTheCursorAndDraggingPans) {
  open_example();
  const ui::Viewport fitted = view().viewport();
  const QPointF cursor = fitted.rect_of(Index<2>(80, 300)).center();
  wheel(view(), cursor, 6);
  EXPECT_GT(view().viewport().cell.width(), 5 * fitted.cell.width());
  EXPECT_LT((view().viewport().place_at(cursor) - fitted.place_at(cursor)).manhattanLength(), 1e-6);
  const QPointF before = view().viewport().corner;
  drag(view(), {300, 200}, {220, 200});
  EXPECT_NEAR(view().viewport().corner.x() - before.x(), 80 / view().viewport().cell.width(), 1e-6);
  press(Qt::Key_1);
  EXPECT_EQ(view().viewport().cell, QSizeF(1, 1));
  press(Qt::Key_F);
  EXPECT_EQ(view().viewport().corner, fitted.corner);
}

TEST_F(Window, CellsShowTheirValueAndThenTheirBytes) {
  open_steps(small);
  const auto inside = [&] { return view().viewport().rect_of(Index<2>(5, 9)).adjusted(3, 3, -2, -2); };
  const auto ink = [&] {
    return static_cast<int>(inside().width() * inside().height()) - pixels_of(view(), shade(255), inside());
  };
  const int decimal = ink();
  EXPECT_GT(decimal, 20);
  wheel(view(), inside().center(), 4);
  const int with_bytes = ink();
  EXPECT_GT(with_bytes, 3 * decimal);
  find("Radix").setFocus();
  press(Qt::Key_Down);
  EXPECT_GT(ink(), with_bytes + decimal);
}

TEST_F(Window, OverlaysAndShiftShowWhatTheStepDid) {
  open_steps(small);
  const Index<2> copied(5, 9);
  const Index<2> skipped(2, 5);
  EXPECT_EQ(colour_of(copied), shade(255));
  EXPECT_EQ(colour_of(skipped), shade(0));

  view().setFocus();
  QTest::keyPress(window->windowHandle(), Qt::Key_Shift);
  settle();
  EXPECT_EQ(text_of("moment"), "before step 3");
  EXPECT_EQ(colour_of(copied), shade(0));
  QTest::keyRelease(window->windowHandle(), Qt::Key_Shift);
  settle();

  click("Predicate");
  EXPECT_EQ(colour_of(copied), shade(255));
  EXPECT_NE(colour_of(skipped), shade(0));
  click("Values");
  EXPECT_EQ(colour_of(copied), colours().predicate_on);
  click("Changed");
  EXPECT_EQ(colour_of(copied), colours().accent);
  EXPECT_EQ(colour_of(skipped), colours().neutral);

  const auto edge = [&](Int64 column) {
    return QRectF(view().viewport().rect_of(Index<2>(5, column)).translated(-1, 3).topLeft(), QSizeF(3, 10));
  };
  click("Blocks");
  EXPECT_GE(pixels_of(view(), ui::block_line_colour, edge(4)), 20);
  EXPECT_EQ(pixels_of(view(), ui::block_line_colour, edge(3)), 0);
  click("Blocks");
  click("Sectors");
  EXPECT_EQ(pixels_of(view(), ui::sector_line_colour, edge(8)), 10);
  EXPECT_EQ(pixels_of(view(), ui::sector_line_colour, edge(4)), 0);
}

TEST_F(Window, RangeHandlesAndChannelsChooseTheColours) {
  open_steps(small);
  auto& bar = find<ui::RangeBar>("Value range");
  EXPECT_NE(colour_of(Index<2>(3, 5)), shade(255));
  drag(bar, {bar.x_of(59), 10}, {bar.x_of(30), 10});
  EXPECT_EQ(colour_of(Index<2>(3, 5)), shade(255));
  click("Auto");
  EXPECT_EQ(colour_of(Index<2>(3, 5)), shade(35 * 256 / 59));

  write_npy<std::uint8_t>(scratch / "two.npy", Extent<2>(1, 2), {Scalar::u8, 3}, {200, 10, 0, 0, 90, 0});
  open_steps(R"({"allocate": "a", "pitch": "tight", "fill": {"file": "two.npy"}})");
  EXPECT_EQ(colour_of(Index<2>(0, 0)), QColor(200, 10, 0));
  find("Channel").setFocus();
  press(Qt::Key_Down);
  press(Qt::Key_Down);
  EXPECT_EQ(colour_of(Index<2>(0, 0)), shade(0));
  EXPECT_EQ(colour_of(Index<2>(0, 1)), shade(255));
}

TEST_F(Window, OneBadElementInMillionsShowsAndItsFindingLeadsThere) {
  open_steps(R"(
    {"allocate": "a", "width": 3001, "height": 2000, "type": "f16", "fill": 1},
    {"launch": "fill", "args": ["a", "nan"], "predicate": "x == 77 && y == 1234"},
    {"launch": "fill", "args": ["a", 2], "predicate": "x != 2345 || y != 678", "must_write": ["a"]})");
  EXPECT_GT(pixels_of(view(), colours().finding), 50);
  click_card("Steps", 1);
  EXPECT_EQ(pixels_of(view(), colours().finding), 0);
  EXPECT_GT(pixels_of(view(), colours().not_a_number), 50);

  click_card("Findings", 0);
  EXPECT_EQ(text_of("moment"), "after step 3");
  EXPECT_THAT(text_of("cell heading"), says("x 2345, y 678", "finding"));
  EXPECT_GT(pixels_of(view(), colours().finding), 50);
  auto& close_up = find<ui::MemoryView>("Close-up");
  EXPECT_GT(pixels_of(close_up, colours().finding, close_up.viewport().rect_of(Index<2>(678, 2345))), 200);
  EXPECT_GT(pixels_of(close_up, shade(0), close_up.viewport().rect_of(Index<2>(678, 2346))), 200);
  EXPECT_THAT(text_of("iterator"), says("x 2345, y 678: off"));
}

TEST_F(Window, ThePitchSliderRedrawsAtOnceAndThenRuns) {
  open_example();
  const SharedRecording first = session().recording();
  const int hatched = pixels_of(view(), colours().padding);
  auto& slider = find<QSlider>("Pitch slider");
  const QPointF end(slider.width() - 1, slider.height() / 2.0);
  drag(slider, {7 + (slider.width() - 15) * 306 / 1024.0, end.y()}, end, false);
  EXPECT_THAT(text_of("pitch summary"), says("2254 B = 1230 + 1024 B", "234 KiB (45%)"));
  EXPECT_GT(pixels_of(view(), colours().padding), hatched * 3 / 2);
  EXPECT_EQ(colour_of(Index<2>(3, 3)), QColor(0, 0, 0));
  EXPECT_EQ(session().recording(), first);

  QTest::mouseRelease(window->windowHandle(), Qt::LeftButton, {}, slider.mapTo(window.get(), end.toPoint()));
  settle();
  EXPECT_EQ(session().recording()->find_buffer("dst")->layout->pitch_bytes, 2254);
  click("Undo");
  EXPECT_EQ(session().recording()->find_buffer("dst")->layout->pitch_bytes, 1536);
  click("tight");
  EXPECT_EQ(session().recording()->find_buffer("dst")->layout->pitch_bytes, 1230);
}

}  // namespace
}  // namespace bufscope::test

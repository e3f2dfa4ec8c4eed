#include <QDockWidget>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>

#include "core/lab/experiment/step_fields.hpp"
#include "tests/ui/window_fixture.hpp"
#include "ui/lifetimes/lifetimes_plot.hpp"
#include "ui/predicates/word_view.hpp"

namespace bufscope::test {
namespace {

using testing::ElementsAre;

const std::string masked = R"(
  {"allocate": "a", "width": 40, "height": 8, "type": "u8", "fill": 0},
  {"variant": "simple", "launch": "fill", "args": ["a", 1], "predicate": "x % 3 == 0 && y < 6"})";

std::vector<std::string> titles(const Experiment& experiment) {
  std::vector<std::string> all;
  std::ranges::transform(experiment.steps, std::back_inserter(all), title_of);
  return all;
}

TEST_F(Window, StepsAreAddedEditedMovedDeletedAndUndone) {
  press(Qt::Key_N, Qt::ControlModifier);
  click("+ Buffer");
  type_into("width", "3");
  type_into("height", "2");
  in_dialog([&] { click("+ Launch"); },
            [](QWidget& popup) {
              auto& menu = dynamic_cast<QMenu&>(popup);
              QTest::mouseClick(&menu, Qt::LeftButton, {}, menu.actionGeometry(menu.actions().at(4)).center());
            });
  EXPECT_THAT(values_of(*session().recording(), "out"), ElementsAre(0, 3, 1, 4, 2, 5));
  click("+ View");
  click_card("Steps", 0);
  type_into("allocate", "<b>in");
  EXPECT_EQ(field_text(session().experiment().steps.at(2), "args"), "<b>in, out");

  click_card("Steps", 3);
  click("Up");
  EXPECT_THAT(titles(session().experiment()),
              ElementsAre("allocate <b>in", "allocate out", "view roi", "launch transpose"));
  press(Qt::Key_Up, Qt::AltModifier);
  EXPECT_THAT(text_of("banner"), says("step 2 (view roi), of", "out"));
  click_card("Steps", 1);
  press(Qt::Key_Delete);
  EXPECT_FALSE(shows("banner"));
  EXPECT_EQ(session().step_count(), 3);
  for (int edit = 0; edit < 4; ++edit) press(Qt::Key_Z, Qt::ControlModifier);
  EXPECT_THAT(titles(session().experiment()),
              ElementsAre("allocate buffer", "allocate out", "launch transpose", "view roi"));
  EXPECT_TRUE(session().recording_is_current());
}

TEST_F(Window, BadInputIsNamedAndNothingIsLost) {
  open_steps(masked);
  const SharedRecording good = session().recording();
  type_into("predicate", "x >");
  EXPECT_THAT(text_of("banner"), says("step 2 (launch fill), predicate", "does not compile"));
  EXPECT_EQ(find<QLineEdit>("predicate", "step").text(), "x >");
  EXPECT_EQ(session().recording(), good);
  type_into("predicate", "x > 9");
  EXPECT_FALSE(shows("banner"));

  click_card("Steps", 0);
  type_into("width", "-4");
  EXPECT_THAT(text_of("banner"), says("step 1 (allocate a), width", "-4"));
  EXPECT_EQ(find<QLineEdit>("width").text(), "-4");
  type_into("width", "40");
  EXPECT_FALSE(shows("banner"));
  type_into("pitch", "39");
  EXPECT_THAT(text_of("banner"), says("39 B is less than a row", "40 B"));
  click("Undo");
  EXPECT_FALSE(shows("banner"));
}

TEST_F(Window, TextTypedButNotEnteredGoesToItsOwnStep) {
  open_steps(masked + R"(, {"launch": "fill", "args": ["a", 2]})");
  click_card("Steps", 2);
  click("predicate", "step");
  press(Qt::Key_X);
  click_card("Steps", 1);
  EXPECT_EQ(field_text(session().experiment().steps.at(2), "predicate"), "x");
  EXPECT_EQ(find<QLineEdit>("predicate", "step").text(), "x % 3 == 0 && y < 6");
}

TEST_F(Window, AFieldKeepsItsCursorAndLetsTheWindowUndoAndSave) {
  open_steps(masked);
  type_into("predicate", "x < 2");
  press(Qt::Key_0);
  press(Qt::Key_S, Qt::ControlModifier);
  EXPECT_THAT(contents_of(scratch / "steps.json"), says("x < 20"));
  press(Qt::Key_Z, Qt::ControlModifier);
  EXPECT_EQ(field_text(session().experiment().steps.at(1), "predicate"), "x < 2");
  EXPECT_EQ(find<QLineEdit>("predicate", "step").text(), "x < 2");
}

TEST_F(Window, PredicatesShowTheirPackingAndFollowTheIterator) {
  open_steps(masked);
  EXPECT_THAT(text_of("predicate summary"), says("84 of 320 on (26%)", "0% full · 75% divergent · 25% idle"));
  auto& bitmap = find<ui::CellCanvas>("Predicate bitmap");
  EXPECT_GT(pixels_of(bitmap, colours().hatch, bitmap.viewport().rect_of({Index<2>(0, 41), Extent<2>(8, 22)})), 20);
  click(bitmap, bitmap.viewport().rect_of(Index<2>(1, 30)).center());
  EXPECT_EQ(text_of("iterator"), "x 30, y 1: on · bit 30 of word 0 = 0x49249249");
  EXPECT_THAT(text_of("cell heading"), says("x 30, y 1"));
  click("Forward");
  click("Forward");
  EXPECT_EQ(text_of("iterator"), "x 32, y 1: off · bit 0 of word 1 = 0x00000092");

  type_into("bits used", "3", "predicates");
  type_into("from bit", "4", "predicates");
  EXPECT_EQ(text_of("iterator"), "x 32, y 1: off · bit 22 of word 2 = 0x10101010");
  auto& word = find<ui::WordView>("Packed word");
  EXPECT_GT(pixels_of(word, colours().predicate_on, word.box_of(12)), 10);
  EXPECT_EQ(pixels_of(word, colours().predicate_on, word.box_of(13).adjusted(1, 0, -1, 0)), 0);
  click(word, word.box_of(12).center());
  click("Back");
  EXPECT_THAT(text_of("cell heading"), says("x 26, y 1"));
}

TEST_F(Window, ListsTheDevicesWhenOneWasChosenBeforehand) {
  window = std::make_unique<ui::MainWindow>(BUFSCOPE_CLI);
  session().use_device("sim");
  window->show();
  window->show_panel("devices");
  settle();
  EXPECT_GE(find<ui::CardList>("Devices").count(), 2);
}

TEST_F(Window, AMaskIsTypedOrLoaded) {
  open_steps(masked);
  type_into("predicate", "bits: 1 0", "predicates");
  EXPECT_THAT(text_of("predicate summary"), says("160 of 320", "25% full · 25% divergent · 50% idle"));
  std::vector<std::uint8_t> mask(320);
  mask[41] = 1;
  write_npy(scratch / "mask.npy", Extent<2>(8, 40), {Scalar::u8, 1}, mask);
  answer([&] { click("File…", "predicates"); }, QString::fromStdString(scratch / "mask.npy"));
  EXPECT_THAT(text_of("predicate summary"), says("1 of 320"));
}

TEST_F(Window, LifetimeButtonsAddStepsAndFindingsFollow) {
  open_steps(masked);
  click("Retain");
  EXPECT_THAT(text_of("references"), says("a after step 3", "Our count: 2 (a, step 3)", "The driver's: 2"));
  EXPECT_THAT(find<ui::CardList>("Findings").cards().at(0).detail.toStdString(), says("leak", "step 3"));
  auto& plot = find<ui::LifetimesPlot>("Lifetimes plot");
  EXPECT_GT(pixels_of(plot, colours().finding), 50);
  click("Release");
  EXPECT_FALSE(shows("Findings", "findings"));
  EXPECT_EQ(pixels_of(plot, colours().finding), 0);

  click("Make view");
  click(plot, plot.point_of(ObjectId{1}, 5));
  EXPECT_THAT(text_of("references"), says("Our count: 2 (a, roi)"));
  click("Release");
  click("Release");
  EXPECT_THAT(findings_of(*session().recording()), ElementsAre("double-release a"));
  click(plot, plot.point_of(ObjectId{1}, 2));
  EXPECT_EQ(text_of("moment"), "after step 2");
}

TEST_F(Window, AnOwnKernelsFaultIsShownAndMendedInItsForm) {
  ASSERT_TRUE(window->files().open_example("Mistake in a kernel"));
  settle();
  EXPECT_THAT(find<ui::CardList>("Findings").cards().at(0).detail.toStdString(),
              says("padding-write", "Guard off by one"));
  click_card("Findings", 0);
  EXPECT_THAT(text_of("cell heading"), says("x 300, y 0", "padding"));
  EXPECT_EQ(colour_of(Index<2>(0, 300)), colours().finding);
  type_into("args", "src, dst, dst.pitch");
  EXPECT_THAT(text_of("banner"), says("5 arguments", "int width"));
  type_into("args", "src, dst, dst.pitch, dst.width - 1, dst.height");
  EXPECT_THAT(findings_of(*session().recording()), testing::IsEmpty());
}

TEST_F(Window, TimingFollowsTheSelectedLaunch) {
  open_example();
  click_card("Steps", 4);
  EXPECT_EQ(find<QDockWidget>("timing").widget()->windowTitle(), "Timing: threshold, step 5");
  EXPECT_THAT(text_of("time"), says("Median", "GB/s", "95% interval", "samples"));
  EXPECT_THAT(text_of("overheads"), says("compile", "upload", "download"));
  click_card("Steps", 0);
  EXPECT_THAT(find<QLabel>("empty", "timing").text().toStdString(), says("Select a launch"));
}

TEST_F(Window, DevicesAreListedWithTheReasonsForMissingOnes) {
  window->show_panel("devices");
  settle();
  const DeviceList& list = session().devices();
  const std::vector<ui::Card>& cards = find<ui::CardList>("Devices").cards();
  ASSERT_EQ(cards.size(), list.devices.size() + list.unavailable.size());
  EXPECT_THAT(cards.front().tip.toStdString(), says("pitch limit", "warp size", "cache line", "work-group limit"));
  session().use_device("opencl:99");
  open_steps(masked);
  EXPECT_THAT(text_of("banner"), says("opencl:99 is unavailable"));
  click_card("Devices", 0);
  EXPECT_TRUE(session().recording_is_current());
}

TEST_F(Window, NoTextIsCutOffAtEitherSizeOrPalette) {
  for (const auto& [size, theme] : {std::pair(QSize(1366, 768), "light"), std::pair(QSize(1920, 1080), "dark")}) {
    start(size);
    open_example();
    ui::apply_theme(theme);
    for (const char* overlay : {"Changed", "Predicate", "Blocks", "Sectors"}) click(overlay);
    EXPECT_EQ(window->size(), size);
    EXPECT_EQ(view().grab().toImage().pixelColor(1, 1), colours().background);
    for (const QLabel* label : window->findChildren<QLabel*>()) {
      if (label->visibleRegion().isEmpty() || label->text().isEmpty()) continue;
      const bool whole = label->wordWrap() ? label->heightForWidth(label->width()) <= label->height()
                                           : label->sizeHint().width() <= label->width();
      EXPECT_TRUE(whole) << label->objectName().toStdString() << " at " << size.width();
    }
  }
}

TEST_F(Window, StatisticsThatWereNeverShownAreNotCountedOnceTheirBufferIsGone) {
  open_example();
  window->files().start_new();
  settle();
  auto* figures = window->findChild<QLabel*>("figures");
  window->show_panel("statistics");
  // As while the next buffer loads.
  for (QWidget* part = figures; part != nullptr; part = part->parentWidget()) part->show();
  settle();
  EXPECT_EQ(figures->text(), "");
}

}  // namespace
}  // namespace bufscope::test

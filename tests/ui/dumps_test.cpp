#include <QComboBox>
#include <QListWidget>
#include <QTest>

#include "tests/support/dump_set.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/lab.hpp"
#include "tests/ui/window_fixture.hpp"
#include "ui/common/widgets.hpp"

namespace bufscope::test {
namespace {

class DumpWindow : public Window {
 protected:
  /// 50 × 40 floats at a pitch of `stride` floats.
  Path write_field(const std::string& name, int stride, float at_seven_three = NAN) {
    std::vector<float> values(40 * stride);
    for (int i = 0; i < 2000; ++i)
      values[i / 50 * stride + i % 50] = 100 + static_cast<float>(i % 50) + std::floor(static_cast<float>(i) / 50);
    values[3 * stride + 7] = at_seven_three;
    save_bytes(scratch / name, std::as_bytes(std::span(values)));
    return scratch / name;
  }

  void open(const Path& path) {
    ASSERT_TRUE(window->files().open(ui::qstr(path.string())));
    settle();
  }

  Layout layout() { return session().document().dump->geometry.planes[0].layout; }
};

TEST_F(DumpWindow, DroppingIsEnoughAndKeysNudge) {
  open(write_field("mystery", 64));
  EXPECT_EQ(layout(), (Layout{0, Extent<2>(40, 50), {Scalar::f32}, 256}));
  EXPECT_THAT(text_of("figures"), says("2000", "maximum  188", "NaN      1"));
  press(Qt::Key_Right, Qt::ControlModifier);
  press(Qt::Key_Left, Qt::AltModifier);
  press(Qt::Key_Down, Qt::ControlModifier);
  EXPECT_EQ(layout(), (Layout{1, Extent<2>(39, 49), {Scalar::f32}, 260}));
  auto& guesses = find<QListWidget>("Guesses");
  click(*guesses.viewport(), guesses.visualItemRect(guesses.item(0)).center());
  EXPECT_EQ(layout().pitch_bytes, 256);
  type_into("Height", "41", "geometry");
  EXPECT_THAT(text_of("banner"), says("10440 B", "10240 B", "height 40"));
  EXPECT_EQ(layout().height(), 40);
}

TEST_F(DumpWindow, ARegionHasStatisticsAndNanIsFound) {
  open(write_field("a", 64));
  const auto at = [&](Int64 y, Int64 x) {
    return window->mapFromGlobal(view().mapToGlobal(view().viewport().rect_of(Index<2>(y, x)).center().toPoint()));
  };
  QTest::mousePress(window->windowHandle(), Qt::RightButton, {}, at(10, 20));
  QTest::mouseMove(window->windowHandle(), at(12, 23));
  QTest::mouseRelease(window->windowHandle(), Qt::RightButton, {}, at(12, 23));
  settle();
  EXPECT_THAT(text_of("figures"), says("values   12", "minimum  130", "maximum  135", "132.5"));
  click("Next NaN");
  EXPECT_EQ(text_of("found"), "There is none.");
  type_into("Region", "", "statistics");
  click("Next NaN");
  EXPECT_EQ(session().selection().cell(), Index<2>(3, 7));
  type_into("Find a value", "188", "statistics");
  EXPECT_EQ(session().selection().cell(), Index<2>(39, 49));
}

TEST_F(DumpWindow, ComparesAcrossPitchesAndFlips) {
  open(write_field("a", 64, 110));
  click("Compare");
  const Path other = write_field("b", 53, 112);
  answer([&] { emit find<QComboBox>("Reference").activated(1); }, ui::qstr(other.string()));
  EXPECT_THAT(text_of("comparison"), says("1 of 2000 elements differ", "largest error 2", "x 7, y 3", "pitch 212 B"));
  click("First");
  click("Flip");
  EXPECT_THAT(text_of("cell text"), says("value  110", "wanted 112 (differs)", "00 00 DC 42"));
  write_field("b", 60, 115);
  EXPECT_TRUE(
      QTest::qWaitFor([&] { return text_of("comparison").find("largest error 5") != std::string::npos; }, 60'000));
  EXPECT_THAT(text_of("comparison"), says("pitch 240 B"));
}

TEST_F(DumpWindow, StatisticsAndTheirSearchFollowTheFlip) {
  open(write_field("a", 64, 110));
  click("Compare");
  const Path other = write_field("b", 53, 200);
  answer([&] { emit find<QComboBox>("Reference").activated(1); }, ui::qstr(other.string()));
  click("Flip");
  EXPECT_THAT(text_of("figures"), says("2000", "maximum  200"));
  type_into("Find a value", "200", "statistics");
  EXPECT_EQ(session().selection().cell(), Index<2>(3, 7));
  click("Flip");
  EXPECT_THAT(text_of("figures"), says("maximum  188"));
}

TEST_F(DumpWindow, FollowsAFileThatChangesShrinksAndVanishes) {
  const Path path = write_field("a_50x40_f32_pitch256.raw", 64);
  open(path);
  write_field(path.filename(), 64, 999);
  ASSERT_TRUE(QTest::qWaitFor([&] { return text_of("figures").find("999") != std::string::npos; }, 20'000));
  for (const char* cause : {"has 300 B", "No such file"}) {
    exists(path) && file_size(path) > 300 ? resize_file(path, 300) : static_cast<void>(remove(path));
    wheel(view(), {200, 200}, 6);
    EXPECT_TRUE(
        QTest::qWaitFor([&] { return shows("banner") && text_of("banner").find(cause) != std::string::npos; }, 20'000))
        << cause;
  }
  write_field(path.filename(), 64);
  EXPECT_TRUE(QTest::qWaitFor([&] { return !shows("banner"); }, 20'000));
}

TEST_F(DumpWindow, OneClickMakesItAnExperimentsInput) {
  open(write_field("a", 64, 5));
  click("Use in experiment");
  ASSERT_TRUE(session().recording_is_current());
  EXPECT_EQ(session().planned("src")->layout.pitch_bytes, 256);
  EXPECT_EQ(values_of(*session().recording(), "dst")[3 * 50 + 7], 5);
  open(scratch.write("white_4x2.nv12", std::string(8, '\xEB') + std::string(4, '\x80')));
  EXPECT_EQ(session().selection().buffer(), "colour");
  click("Use in experiment");
  EXPECT_EQ(values_of(*session().recording(), "dst"), std::vector<double>(24, 255));
}

TEST_F(DumpWindow, ALargeFileShowsASampleFirst) {
  File::create(scratch / "big_4000x2000_u8.raw").write_at(7'999'999, Bytes{std::byte{9}});
  const SceneKey key{open_dump(scratch / "big_4000x2000_u8.raw").recording(), ObjectId{1}};
  EXPECT_TRUE(ui::LoadedScene::load_quickly(key).is_sketch);
  open(scratch / "big_4000x2000_u8.raw");
  EXPECT_THAT(text_of("figures"), says("maximum  9"));
  EXPECT_EQ(text_of("moment"), "");
}

}  // namespace

}  // namespace bufscope::test

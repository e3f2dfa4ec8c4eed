#include <QAbstractButton>
#include <QApplication>
#include <QDockWidget>
#include <QMessageBox>
#include <QMimeData>
#include <QSettings>

#include "tests/support/command.hpp"
#include "tests/ui/window_fixture.hpp"

namespace bufscope::test {
namespace {

const Path data = Path(BUFSCOPE_SOURCE_DIR) / "tests/data";
const std::string filled =
    R"({"allocate": "a", "width": 4, "height": 1, "type": "u8", "fill": 0}, {"launch": "fill", "args": ["a", 7], "predicate": "x > 1"})";

QString name_of(const Path& path) { return QString::fromStdString(path); }

void drop_on(QWidget& window, const Path& path) {
  QMimeData file;
  file.setUrls({QUrl::fromLocalFile(name_of(path))});
  QDragEnterEvent enter({400, 300}, Qt::CopyAction, &file, Qt::LeftButton, {});
  QDropEvent drop({400, 300}, Qt::CopyAction, &file, Qt::LeftButton, {});
  QApplication::sendEvent(window.windowHandle(), &enter);
  QApplication::sendEvent(window.windowHandle(), &drop);
}

TEST_F(Window, SomeonesExperimentRunsNothingUntilRun) {
  open_steps(filled, false);
  type_into("args", "a, 9");
  EXPECT_EQ(session().recording(), nullptr);
  EXPECT_THAT(text_of("banner"), says("has not been run"));
  EXPECT_GT(pixels_of(view(), colours().padding), 100) << "its layout is shown";
  click("▶ Run  F5");
  EXPECT_THAT(values_of(*session().recording(), "a"), testing::ElementsAre(0, 0, 9, 9));
  EXPECT_FALSE(shows("banner"));
}

TEST_F(Window, ADroppedPictureBecomesTheInput) {
  open_example();
  drop_on(*window, data / "arrays/flat.jpg");
  settle();
  EXPECT_THAT(text_of("buffer summary"), says("dst · 9 × 5 u8x3"));
  EXPECT_GT(session().recording()->tilings.at(0).active, 0);
  drop_on(*window, data / "arrays/complex.npy");
  settle();
  EXPECT_THAT(text_of("banner"), says("complex.npy", "complex numbers"));
  click("Undo");
  EXPECT_THAT(text_of("buffer summary"), says("410 × 234"));
}

TEST_F(Window, ADroppedKernelIsProposedAndRunsAgainWhenSaved) {
  std::string source = contents_of(data / "../../resources/examples/scale.cl");
  drop_on(*window, scratch.write("mine.cl", source));
  ASSERT_TRUE(QTest::qWaitFor([&] { return session().step_count() == 3; }, 60'000));
  EXPECT_THAT(text_of("banner"), says("is a guess"));
  settle();
  EXPECT_EQ(text_of("Argument 1"), "global const char* src");
  EXPECT_EQ(session().recording(), nullptr);
  click("▶ Run  F5");
  ASSERT_TRUE(session().recording_is_current()) << text_of("banner");
  EXPECT_THAT(findings_of(*session().recording()), testing::Contains("padding-write dst"));

  for (const char* body : {"if (x < width && y < height) ((global float*)(dst + y * pitch))[x] = 1;", ""}) {
    const SharedRecording before = session().recording();
    scratch.write("mine.cl", source.substr(0, source.find("  if (x")) + body + "}");
    ASSERT_TRUE(QTest::qWaitFor([&] { return session().recording() != before; }, 60'000));
    EXPECT_EQ(session().recording()->findings.size(), *body == 0 ? 1U : 0U);
  }
}

TEST_F(Window, WhatIsSavedOpensAgainWithItsInputs) {
  open_example();
  const Bytes result = elements_of(*session().recording(), "dst");
  answer([&] { press(Qt::Key_S, Qt::ControlModifier); }, name_of(scratch / "mine"));
  answer([&] { press(Qt::Key_R, Qt::ControlModifier); }, name_of(scratch / "mine"));
  answer([&] { press(Qt::Key_E, Qt::ControlModifier); }, name_of(scratch / "dst"));
  EXPECT_EQ(open_array(scratch / "dst.npy")->shape().extent, Extent<2>(234, 410));

  start();
  EXPECT_EQ(ui::FileActions::recent_files(),
            QStringList({name_of(scratch / "mine.bufscope"), name_of(scratch / "mine.json")}));
  answer([&] { press(Qt::Key_O, Qt::ControlModifier); }, name_of(scratch / "mine.json"));
  press(Qt::Key_F5);
  EXPECT_EQ(elements_of(*session().recording(), "dst"), result);

  std::filesystem::remove_all(scratch / "mine-inputs");
  drop_on(*window, scratch / "mine.bufscope");
  settle();
  const SharedRecording opened = session().recording();
  EXPECT_EQ(colour_of(Index<2>(1, 1)), QColor(0, 0, 0));
  press(Qt::Key_F5);
  EXPECT_NE(session().recording(), opened);
  EXPECT_EQ(elements_of(*session().recording(), "dst"), result);
}

TEST_F(Window, AFileThatCannotBeOpenedLeavesTheOpenOne) {
  open_steps(filled);
  drop_on(*window, scratch.write("cut.bufscope", contents_of(data / "format-1/sample.bufscope").substr(0, 40'000)));
  settle();
  EXPECT_THAT(text_of("banner"), says("cut.bufscope", "truncated"));
  EXPECT_TRUE(session().recording_is_current());
}

TEST_F(Window, UnsavedEditsAreNotDroppedUnasked) {
  open_steps(filled);
  type_into("args", "a, 8");
  in_dialog([&] { press(Qt::Key_Q, Qt::ControlModifier); }, choose(QMessageBox::Cancel));
  EXPECT_TRUE(window->isVisible());
  in_dialog([&] { press(Qt::Key_N, Qt::ControlModifier); }, choose(QMessageBox::Save));
  EXPECT_THAT(contents_of(scratch / "steps.json"), says(R"(["a", 8])"));
  EXPECT_EQ(session().step_count(), 0);
}

TEST_F(Window, SavingDoesNotOverwriteComments) {
  open_steps("// mine\n" + filled);
  answer([&] { press(Qt::Key_S, Qt::ControlModifier); }, name_of(scratch / "other"));
  EXPECT_THAT(contents_of(scratch / "steps.json"), says("// mine"));
  EXPECT_THAT(contents_of(scratch / "other.json"), says("x > 1"));
}

TEST_F(Window, TheDockLayoutIsRemembered) {
  window->findChild<QDockWidget*>("timing")->close();
  window->addDockWidget(Qt::RightDockWidgetArea, window->findChild<QDockWidget*>("findings"));
  window->close();
  start();
  EXPECT_FALSE(shows("timing"));
  EXPECT_EQ(window->dockWidgetArea(&find<QDockWidget>("findings")), Qt::RightDockWidgetArea);
  window->reset_layout();
  EXPECT_TRUE(shows("timing"));
}

TEST_F(Window, SettingsOfFormat1AreRead) {
  scratch.write("bufscope/bufscope.conf", contents_of(data / "format-1/settings.conf"));
  QSettings().sync();
  start();
  EXPECT_EQ(ui::FileActions::recent_files(), QStringList({"/data/first.json", "/data/second.bufscope"}));
  EXPECT_TRUE(shows("lifetimes"));
  window->restore_earlier_layout();
  settle();
  EXPECT_FALSE(shows("lifetimes"));
  EXPECT_TRUE(shows("timing"));
}

TEST_F(Window, CancelStopsARunAndTheNextOneWorks) {
  open_steps(
      R"({"allocate": "a", "width": 9000, "height": 9000, "type": "f32", "fill": "random"}, {"launch": "fill", "args": ["a", 1]})",
      false);
  QTest::keyClick(window->windowHandle(), Qt::Key_F5);
  ASSERT_TRUE(QTest::qWaitFor([&] { return text_of("activity").starts_with("Step 1 of 2"); }, 60'000));
  click("Cancel");
  EXPECT_THAT(text_of("banner"), says("cancelled"));
  EXPECT_EQ(session().recording(), nullptr);
  open_steps(filled);
  EXPECT_TRUE(session().recording_is_current());
}

TEST(WindowProgram, TakesAScreenshotWithoutLoadingADriver) {
  const Scratch scratch;
  const auto run = [&](std::vector<std::string> words) {
    words.insert(words.begin(), {"QT_QPA_PLATFORM=offscreen", "XDG_CONFIG_HOME=" + scratch.path().string(),
                                 BUFSCOPE_WINDOW, "--screenshot", scratch / "shot.png"});
    return run_command(words);
  };
  EXPECT_EQ(run({"--size", "1400x800", "--panel", "timing"}).status, 0);
  EXPECT_EQ(QImage(name_of(scratch / "shot.png")).size(), QSize(1400, 800));
  EXPECT_FALSE(std::filesystem::exists(scratch / "bufscope/bufscope.conf")) << "it kept the picture's layout";
  EXPECT_EQ(run({data / "format-1/sample.json"}).status, 0);
  EXPECT_EQ(run({data / "format-1/sample.json", "--run"}).status, 1);
  EXPECT_EQ(run({scratch / "absent.json"}).status, 2);
  EXPECT_EQ(run({"--panel", "nowhere"}).status, 2);
  const std::string picture = contents_of(scratch / "shot.png");
  EXPECT_THAT(run({scratch / "shot.png"}).err, says("--screenshot would overwrite"));
  const Path input = scratch.write("input.png", picture);
  const Path filled = scratch.write("e.json", experiment_with(R"({"allocate": "a", "fill": {"file": "input.png"}})"));
  EXPECT_THAT(run({filled, "--run", "--figure", input}).err, says("--figure would overwrite"));
  EXPECT_TRUE(contents_of(scratch / "shot.png") == picture && contents_of(input) == picture);
  EXPECT_EQ(run({"--device", "opencl:99"}).status, 3);
  EXPECT_THAT(run_command({"ldd", BUFSCOPE_WINDOW}).out,
              testing::AllOf(says("libQt6Widgets"), testing::Not(says("OpenCL"))));
  EXPECT_THAT(run_command({"ldd", BUFSCOPE_CLI}).out, testing::AllOf(says("OpenCL"), testing::Not(says("libQt"))));
}

}  // namespace
}  // namespace bufscope::test

// A whole CUDA program in the window.
#include <QPlainTextEdit>

#include "tests/cuda/toolkit.hpp"
#include "tests/ui/window_fixture.hpp"
#include "ui/source/source_panel.hpp"

namespace bufscope::test {
namespace {

class ProgramWindow : public Window {
 protected:
  void SetUp() override {
    if (toolkit_programs.empty()) {
      ASSERT_EQ(environment("BUFSCOPE_REQUIRE_CUDA"), "") << "the build found no CUDA Toolkit";
      GTEST_SKIP() << "the build found no CUDA Toolkit";
    }
    Window::SetUp();
  }

  std::string output() { return find<QPlainTextEdit>("Program output").toPlainText().toStdString(); }
};

TEST_F(ProgramWindow, RunsOnlyWhenAskedAndAgainWhenSaved) {
  const Path source =
      scratch.write("main.cu", contents_of(source_folder / "resources/examples/program-pitch-mixed-up.cu"));
  ASSERT_TRUE(window->files().open(ui::qstr(source.string())));
  settle();
  EXPECT_EQ(output(), "");
  EXPECT_EQ(session().last_step(), 0);

  press(Qt::Key_F5);
  settle();
  EXPECT_THAT(output(), says("The last pixel is 0"));
  ASSERT_THAT(errors_of(*session().recording()), testing::ElementsAre("padding-write buffer1", "unwritten buffer1"));
  EXPECT_EQ(text_of("headline"), "gradient wrote 6384 B into the row padding of d_image.");
  EXPECT_THAT(text_of("cause"), says("360", "512"));
  EXPECT_THAT(text_of("cited lines"), says("main.cu:10", "main.cu:22"));
  EXPECT_TRUE(shows("Close-up"));
  EXPECT_GT(pixels_of(view(), colours().finding), 0);
  EXPECT_EQ(find<QComboBox>("Buffer").currentText().toStdString(), "d_image");
  window->show_panel("trace");
  settle();
  EXPECT_THAT(text_of("request"), says("store", "32 lanes"));

  const Index<2> picked(2, 103);
  session().selection().pick(picked);
  ASSERT_TRUE(window->files().open_launch_in_lab());
  settle();
  EXPECT_THAT(errors_of(*session().recording()), testing::ElementsAre("padding-write d_image"));
  EXPECT_THAT(session().parameters_of(std::get<LaunchStep>(session().experiment().steps.back())),
              testing::Contains(says("pitch")));
  click("Back to the program");
  EXPECT_EQ(session().selection().cell(), picked);
  EXPECT_TRUE(session().selection().thread());
  EXPECT_TRUE(shows("Close-up"));

  ASSERT_TRUE(
      window->findChild<ui::SourcePanel*>()->replace("main.cu", "d_image, row_bytes, width", "d_image, pitch, width"));
  click("Save", "source");
  EXPECT_THAT(output(), says("The last pixel is 207"));
  EXPECT_THAT(errors_of(*session().recording()), testing::IsEmpty());
}

TEST_F(ProgramWindow, ComparePitchesShowsTheRunsSideBySide) {
  ASSERT_TRUE(window->files().open_program_example("Pitch assumed"));
  click("Compare pitches");
  click("Compare");
  EXPECT_THAT(text_of("pitch verdict"), says("works at native", "fails at pad:64, align:4096"));
  const auto views = find("program pitches").findChildren<ui::MemoryView*>();
  ASSERT_EQ(views.size(), 3);
  EXPECT_EQ(pixels_of(*views[0], colours().finding), 0);
  EXPECT_GT(pixels_of(*views[2], colours().finding), 0);
  QWidget& last = *find("program pitches").findChildren<QWidget*>("Debug this run").back();
  click(last, last.rect().center());
  EXPECT_THAT(text_of("cause"), says("4096"));
}

TEST_F(ProgramWindow, ALessonKeepsTheStudentsProgramAndScoresItOnceItPasses) {
  const auto replace = [&](const char* from, const char* to) {
    ASSERT_TRUE(window->findChild<ui::SourcePanel*>()->replace("last-tile.cu", from, to));
  };
  ASSERT_TRUE(window->files().open_lesson(":/lessons/8-last-tile.md"));
  settle();
  replace("x >= width", "x >= width || y >= height");
  start();
  ASSERT_TRUE(window->files().open_lesson(":/lessons/8-last-tile.md"));
  settle();
  press(Qt::Key_F5);
  EXPECT_THAT(errors_of(*session().recording()), testing::ElementsAre("unwritten buffer2"));
  EXPECT_THAT(text_of("score"), says("So far: 0 of 1"));
  replace("width / 16", "3");
  press(Qt::Key_F5);
  EXPECT_THAT(text_of("result"), says("✔"));
  EXPECT_THAT(text_of("score"), says("Your score: 1 of 1"));
  EXPECT_TRUE(shows("Hand in…"));
}

TEST_F(ProgramWindow, ACompileErrorIsShownAndAMissingCompilerOffered) {
  ASSERT_TRUE(window->files().open(ui::qstr(scratch.write("main.cu", "int main() {\n oops; }").string())));
  click("Check", "output");
  EXPECT_THAT(session().problem().value().message.toStdString(), says("main.cu(2)", "oops"));
  EXPECT_FALSE(shows("Fetch NVIDIA's compiler…"));

  for (const char* variable : {"BUFSCOPE_TOOLKIT", "XDG_DATA_HOME"}) ::setenv(variable, scratch.path().c_str(), 1);
  click("Check", "output");
  ::unsetenv("BUFSCOPE_TOOLKIT");
  EXPECT_TRUE(shows("Fetch NVIDIA's compiler…"));
}

}  // namespace
}  // namespace bufscope::test

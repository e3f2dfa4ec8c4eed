#include <QMessageBox>
#include <QTest>

#include "core/findings/judge.hpp"
#include "core/recording/stored_sweep.hpp"
#include "tests/support/capturing.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/lab.hpp"
#include "tests/ui/window_fixture.hpp"
#include "ui/common/widgets.hpp"
#include "ui/pitches/sweep_model.hpp"
#include "ui/session/bundled.hpp"
#include "ui/session/unsaved_work.hpp"
#include "ui/source/source_editor.hpp"

namespace bufscope::test {

namespace {

class Recovery : public Window {
 protected:
  /// The window goes without closing, as it does in a crash, and its temporary files go with it.
  void crash_and_start_again() {
    QTest::qWait(300);
    settle();
    start();
  }
};

TEST_F(Recovery, StepsAndKernelEditsComeBack) {
  ASSERT_TRUE(window->files().open_example("Mistake in a kernel"));
  settle();
  session().set_field(1, "height", "33");
  window->show_panel("source");
  find<ui::SourceEditor>("Source editor").append("// café\n");
  const Experiment edited = session().experiment();
  crash_and_start_again();

  EXPECT_THAT(text_of("recovery"), says("Mistake in a kernel"));
  click("Restore");
  EXPECT_EQ(session().experiment(), edited);
  EXPECT_TRUE(window->isWindowModified());
  EXPECT_FALSE(shows("recovery"));
  EXPECT_EQ(session().recording(), nullptr) << "what crashed must not run unasked";
  crash_and_start_again();
  click("Restore");
  EXPECT_THAT(find<ui::SourceEditor>("Source editor").bytes(), says("kernel", "// café"));
  press(Qt::Key_F5);
  EXPECT_TRUE(session().recording_is_current());
  in_dialog([&] { window->files().start_new(); },
            [](QWidget& box) { static_cast<QMessageBox&>(box).button(QMessageBox::Discard)->click(); });
  EXPECT_FALSE(window->isWindowModified());
}

TEST_F(Recovery, RestoredEditsDoNotOverwriteNewerWorkUnasked) {
  scratch.write("k.cl", "kernel void k(global int* a) {}");
  open_steps(
      R"({"allocate": "a", "width": 4, "height": 1, "type": "i32", "fill": 0}, {"launch": "k", "source": "k.cl", "args": ["a"]})");
  window->show_panel("source");
  find<ui::SourceEditor>("Source editor").append("// mine");
  EXPECT_TRUE(window->isWindowModified());
  crash_and_start_again();
  scratch.write("k.cl", "kernel void k(global int* theirs) {}");
  click("Restore");
  crash_and_start_again();
  click("Restore");
  in_dialog([&] { press(Qt::Key_F5); }, [](QWidget& box) { QTest::keyClick(box.windowHandle(), Qt::Key_Return); });
  EXPECT_THAT(contents_of(scratch / "k.cl"), says("theirs"));
  EXPECT_THAT(find<ui::SourceEditor>("Source editor").bytes(), says("// mine"));
}

TEST_F(Recovery, TheChosenDeviceAndTheNamesOfParametersComeBack) {
  ASSERT_TRUE(window->files().open_example("Mistake in a kernel"));
  session().use_device("sim");
  session().set_field(1, "height", "33");
  settle();
  const auto launch = std::get<LaunchStep>(*std::ranges::find_if(
      session().experiment().steps, [](const Step& step) { return std::holds_alternative<LaunchStep>(step); }));
  const std::vector<std::string> parameters = session().parameters_of(launch);
  ASSERT_FALSE(parameters.empty());
  crash_and_start_again();
  ASSERT_NE(session().device(), "sim");
  click("Restore");
  EXPECT_EQ(session().device(), "sim");
  EXPECT_EQ(session().parameters_of(launch), parameters);
}

TEST_F(Recovery, ACorrectedLayoutComesBack) {
  capture_to(scratch / "run.bufscope", {BUFSCOPE_SUBJECT, "clean"});
  ASSERT_TRUE(window->files().open(ui::qstr((scratch / "run.bufscope").string())));
  type_into("Layout type", "u16x2", "layout");
  const std::string buffer = session().selection().buffer();
  crash_and_start_again();
  click("Restore");
  EXPECT_EQ(describe(*session().recording()->find_buffer(buffer)->layout), "100 × 60 u16x2 · pitch 512 B");
}

TEST_F(Recovery, ASweepComesBackUntilItIsSaved) {
  open_steps(R"({"allocate": "a", "width": 64, "height": 8, "type": "f32"}, {"launch": "fill", "args": ["a", 1]})");
  session().use_device("sim");
  click("Compare pitches");
  type_into("Sweep values", "256,260", "sweep");
  const std::string measured = encode_sweep(*window->sweeps().sweep());
  crash_and_start_again();
  click("Restore");
  ASSERT_TRUE(window->sweeps().unsaved());
  EXPECT_EQ(encode_sweep(*window->sweeps().sweep()), measured);
  EXPECT_TRUE(shows("Sweep plot"));

  in_dialog([&] { window->files().start_new(); }, choose(QMessageBox::Save));
  EXPECT_THAT(session().problem().value().message.toStdString(), says("Press Run"));
  press(Qt::Key_F5);
  const Path saved = scratch / "sweep.bufscope";
  answer([&] { window->files().save_recording(); }, ui::qstr(saved.string()));
  EXPECT_EQ(encode_sweep(open_recording(saved)->sweep.value()), measured);
  press(Qt::Key_S, Qt::ControlModifier);
  crash_and_start_again();
  EXPECT_FALSE(shows("recovery"));
}

TEST_F(Recovery, NothingIsOfferedThatWasSavedOrGivenUpOrIsStillOpen) {
  open_steps(R"({"allocate": "a", "width": 8, "height": 8, "type": "u8"})");
  session().set_field(1, "height", "9");
  QTest::qWait(300);
  settle();
  EXPECT_EQ(ui::WorkCopy::abandoned(), nullptr);
  press(Qt::Key_S, Qt::ControlModifier);
  crash_and_start_again();
  EXPECT_FALSE(shows("recovery"));

  open_example();
  session().set_field(2, "pitch", "4096");
  crash_and_start_again();
  click("Discard");
  crash_and_start_again();
  EXPECT_FALSE(shows("recovery"));
}

TEST_F(Recovery, Format1ComesBack) {
  const Path folder = scratch / "bufscope/bufscope/unsaved/sample";
  std::filesystem::create_directories(folder);
  std::filesystem::copy(BUFSCOPE_SOURCE_DIR "/tests/data/format-1/unsaved", folder,
                        std::filesystem::copy_options::recursive);
  start();
  click("Restore");
  EXPECT_THAT(experiment_text(session().experiment()), says(R"("height": 33)"));
  EXPECT_THAT(find<ui::SourceEditor>("Source editor").bytes(), says("// edited"));
}

}  // namespace

}  // namespace bufscope::test

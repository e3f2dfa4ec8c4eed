#include <QAbstractItemModelTester>
#include <QComboBox>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTest>

#include "core/findings/judge.hpp"
#include "tests/support/capturing.hpp"
#include "tests/support/expect.hpp"
#include "tests/ui/window_fixture.hpp"
#include "ui/common/row_list.hpp"
#include "ui/common/widgets.hpp"
#include "ui/memory/memory_view.hpp"
#include "ui/source/source_editor.hpp"

namespace bufscope::test {

namespace {

class CaptureWindow : public Window {
 protected:
  void open_capture(const std::vector<std::string>& mode, const std::vector<std::string>& options = {}) {
    std::vector<std::string> program{BUFSCOPE_SUBJECT};
    program.insert(program.end(), mode.begin(), mode.end());
    capture_to(scratch / "run.bufscope", program, options);
    ASSERT_TRUE(window->files().open(ui::qstr((scratch / "run.bufscope").string())));
    settle();
  }

  int rows_of(const QString& list) { return find<ui::RowList>(list).model()->rowCount(); }

  void click_row(const QString& list, int row) {
    auto& rows = find<ui::RowList>(list);
    rows.scrollTo(rows.model()->index(row, 0));
    click(*rows.viewport(), rows.visualRect(rows.model()->index(row, 0)).center());
  }

  /// Presses Capture, and `then` acts on the dialog.
  void capture_in_dialog(const QString& program, const QString& arguments, const std::function<void(QWidget&)>& then) {
    in_dialog([&] { press(Qt::Key_K, Qt::ControlModifier); },
              [&](QWidget& dialog) {
                dialog.findChild<QLineEdit*>("Program")->setText(program);
                dialog.findChild<QLineEdit*>("Arguments")->setText(arguments);
                dialog.findChild<QLineEdit*>("Folder")->setText(ui::qstr(scratch.path().string()));
                dialog.findChild<QComboBox*>("Snapshots")->setEditText("all");
                QTest::mouseClick(dialog.findChild<QPushButton*>("Capture"), Qt::LeftButton);
                then(dialog);
              });
  }
};

TEST_F(CaptureWindow, CapturesAProgramAndRepeatsItsLaunchInTheLab) {
  capture_in_dialog(BUFSCOPE_SUBJECT, "clean", [](QWidget&) {});
  ASSERT_TRUE(session().document().is_capture());
  EXPECT_TRUE(std::filesystem::exists(scratch / "capture_subject.bufscope"));
  EXPECT_THAT(text_of("call title"), says("launch scale"));
  EXPECT_THAT(text_of("call facts"), says("int cols", "global 112 × 64", "subject.cpp"));
  EXPECT_EQ(session().selection().buffer(), "buffer2");
  EXPECT_NE(colour_of(Index<2>(0, 14)), colour_of(Index<2>(0, 42)));
  EXPECT_FALSE(find("+ Buffer").isEnabled());
  window->show_panel("source");
  EXPECT_THAT(find<ui::SourceEditor>("Captured source").bytes(), says("kernel void scale"));
  window->show_panel("timing");
  EXPECT_THAT(text_of("time"), says("scale", "3 samples"));

  click("Open in the lab");
  ASSERT_EQ(session().recording()->comparisons.size(), 1);
  EXPECT_EQ(session().recording()->comparisons[0].compared, 6000);
  EXPECT_FALSE(session().recording()->has_errors());
  click("Back to the program");
  EXPECT_THAT(text_of("call title"), says("launch scale"));
}

TEST_F(CaptureWindow, AProgramWithoutOpenCLLeavesTheDialogOpenAndCanBeKilled) {
  capture_in_dialog("sh", "-c \"trap '' TERM; echo ready; exec sleep 60\"", [](QWidget& dialog) {
    const auto printed = [&](const char* text) {
      return QTest::qWaitFor([&] { return dialog.findChild<QPlainTextEdit*>("Output")->toPlainText().contains(text); });
    };
    EXPECT_TRUE(printed("ready"));
    for (int presses = 0; presses < 2; ++presses)
      QTest::mouseClick(dialog.findChild<QPushButton*>("Capture"), Qt::LeftButton);
    EXPECT_TRUE(printed("bufscope/dump.hpp"));
    // While the program runs, closing only stops it.
    EXPECT_TRUE(QTest::qWaitFor([&] { return dialog.findChild<QPushButton*>("Capture")->text() == "Capture"; }));
    dialog.close();
  });
  EXPECT_FALSE(session().document().is_capture());
}

TEST_F(CaptureWindow, ALeakLeadsToItsStackItsObjectAndItsHistory) {
  open_capture({"leak-events", "40"});
  const QAbstractItemModelTester tester(find<ui::RowList>("Objects").model(),
                                        QAbstractItemModelTester::FailureReportingMode::Fatal);
  click_card("Findings", 0);
  EXPECT_THAT(text_of("call facts"), says("40 events", "leak_events"));
  EXPECT_EQ(text_of("history heading"), "History of event1");
  type_into("Object filter", "EVENT alive", "lifetimes");
  EXPECT_EQ(rows_of("Objects"), 40);
  EXPECT_GT(pixels_of(find("Live plot"), colours().guess), 20);
  type_into("Object filter", "cl_mem", "lifetimes");
  click_row("Objects", 0);
  ASSERT_EQ(rows_of("History"), 43);
  click_row("History", 42);
  EXPECT_THAT(text_of("call title"), says("clReleaseMemObject buffer1"));
  EXPECT_THAT(find<ui::RowList>("History").card(42).detail.toStdString(), says("destroyed"));
}

TEST_F(CaptureWindow, FailedCopiesAndSubBuffersAreDrawn) {
  open_capture({"bad-calls"});
  type_into("Call filter", "cl_invalid_value rect", "calls");
  ASSERT_EQ(rows_of("Calls"), 4);
  click_row("Calls", 1);
  EXPECT_GT(pixels_of(find("Copy diagram"), colours().accent), 50);
  EXPECT_GT(pixels_of(find("Copy diagram"), colours().predicate_on), 50);
  EXPECT_THAT(text_of("call facts"), says("past the 30720 B"));
  type_into("Call filter", "SubBuffer", "calls");
  click_row("Calls", 1);
  EXPECT_GT(pixels_of(find("Copy diagram"), colours().predicate_on), 50);
}

TEST_F(CaptureWindow, ALayoutIsCorrectedUndoneAndSaved) {
  open_capture({"clean"}, {"--snapshots=all"});
  EXPECT_THAT(text_of("layout basis"), says("from the argument names"));
  type_into("Layout height", "61", "layout");
  EXPECT_THAT(text_of("layout problem"), says("30720 B"));
  type_into("Layout pitch", "1024", "layout");
  EXPECT_THAT(text_of("buffer summary"), says("100 × 30 f32 · pitch 1024 B"));
  EXPECT_TRUE(window->isWindowModified());
  click("Undo");
  EXPECT_THAT(text_of("buffer summary"), says("100 × 60"));
  click("Redo");
  answer([&] { window->files().save_as(); }, ui::qstr((scratch / "mended.bufscope").string()));
  EXPECT_EQ(open_recording(scratch / "mended.bufscope")->find_buffer("buffer2")->layout->pitch_bytes, 1024);
  EXPECT_FALSE(window->isWindowModified());
  type_into("Layout pitch", "2048", "layout");
  press(Qt::Key_S, Qt::ControlModifier);
  EXPECT_EQ(open_recording(scratch / "mended.bufscope")->find_buffer("buffer2")->layout->pitch_bytes, 2048);
  EXPECT_EQ(open_recording(scratch / "run.bufscope")->find_buffer("buffer2")->layout->pitch_bytes, 512);
  EXPECT_FALSE(window->isWindowModified());
}

TEST_F(CaptureWindow, TabLeavesTheLayoutsNextFieldSelected) {
  open_capture({"clean"}, {"--snapshots=all"});
  click("Layout width", "layout");
  for (const Qt::Key key : {Qt::Key_End, Qt::Key_Backspace, Qt::Key_Tab, Qt::Key_4, Qt::Key_0, Qt::Key_Return})
    press(key);
  EXPECT_THAT(text_of("buffer summary"), says("10 × 40 f32"));

  type_into("Layout height", "900", "layout");
  click("Undo");
  EXPECT_EQ(find<QLineEdit>("Layout height", "layout").text(), "60") << "a refused text goes too";
}

TEST_F(CaptureWindow, CorrectionsThatAreStillBeingJudgedAreUndoneAndSaved) {
  open_capture({"clean"}, {"--snapshots=all"});
  const auto pitch_in = [](const SharedRecording& all) { return all->find_buffer("buffer2")->layout->pitch_bytes; };
  // No event is handled between these, so none of them has come back.
  session().correct_layout("f32 pitch 1024");
  session().correct_layout("f32 pitch 2048");
  session().history().undo();
  EXPECT_EQ(pitch_in(session().recording()), 512);
  ASSERT_TRUE(window->files().save());
  EXPECT_EQ(pitch_in(open_recording(scratch / "run.bufscope")), 1024);

  session().history().undo();
  window->wait_until_idle();
  EXPECT_EQ(pitch_in(session().recording()), 512);
  EXPECT_THAT(text_of("layout basis"), says("from the argument names"));
}

TEST_F(CaptureWindow, TheCurrentRowIsInSight) {
  ui::RowList list("rows");
  list.show();
  settle();
  list.set_rows(1000, [](int) { return ui::Card{}; });
  list.set_current(700);
  settle();
  EXPECT_TRUE(list.viewport()->rect().contains(list.visualRect(list.currentIndex()).center()));
  list.resize(list.width(), list.height() / 2);
  settle();
  EXPECT_TRUE(list.viewport()->rect().contains(list.visualRect(list.currentIndex()).center()));
}

}  // namespace

}  // namespace bufscope::test

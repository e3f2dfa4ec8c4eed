// Working on a kernel file in the window.
#include <QAbstractButton>
#include <QMessageBox>

#include "tests/ui/window_fixture.hpp"
#include "ui/source/source_editor.hpp"

namespace bufscope::test {
namespace {

using testing::ElementsAre;

class Source : public Window {
 protected:
  void open_kernel(const std::string& text) {
    ASSERT_TRUE(window->files().open(QString::fromStdString(scratch.write("k.cl", text))));
    settle();
  }
  ui::SourceEditor& editor() { return find<ui::SourceEditor>("Source editor"); }
  void type_at(int line, int column, const char* text) {
    editor().setFocus();
    editor().setCursorPosition(line, column);
    QTest::keyClicks(&editor(), text);
  }
};

TEST_F(Source, TabPassesThroughUntilOneEdits) {
  open_kernel("kernel void k(global int* dst) { dst[0] = 1; }\n");
  editor().clearFocus();
  editor().setFocus(Qt::TabFocusReason);
  press(Qt::Key_Tab);
  EXPECT_FALSE(editor().hasFocus());
  press(Qt::Key_Backtab, Qt::ShiftModifier);
  ASSERT_TRUE(editor().hasFocus());
  EXPECT_FALSE(editor().isModified());
  press(Qt::Key_Home);
  press(Qt::Key_Tab);
  EXPECT_THAT(editor().bytes(), testing::StartsWith("    kernel"));
}

TEST_F(Source, LineNumbersGetRoomAsTheTextGrows) {
  ui::SourceEditor grown("k.cl", "");
  grown.setText(QString(2000, '\n'));
  EXPECT_EQ(grown.marginWidth(0), ui::SourceEditor("k.cl", std::string(2000, '\n')).marginWidth(0));
}

TEST_F(Source, AnErrorIsShownOnItsLineAndMendingItBringsTheProposal) {
  open_kernel(
      "\xEF\xBB\xBF// caf\xE9\r\nkernel void k(global int* dst, int n) {\r\n  if (get_global_id(0) < n) "
      "dst[get_global_id(0)] = 1\r\n}\r\n");
  EXPECT_THAT(editor().annotation(2).toStdString(), says("expected ';'"));
  type_at(2, 53, ";");
  press(Qt::Key_S, Qt::ControlModifier);
  EXPECT_EQ(contents_of(scratch / "k.cl"),
            "\xEF\xBB\xBF// caf\xE9\r\nkernel void k(global int* dst, int n) {\r\n  if (get_global_id(0) < n) "
            "dst[get_global_id(0)] = 1;\r\n}\r\n");
  EXPECT_EQ(editor().annotation(2), "");
  ASSERT_EQ(session().step_count(), 2);
  EXPECT_TRUE(shows("guessed args.2"));
  type_into("args.2", "dst.width - 1");
  EXPECT_FALSE(shows("guessed args.2"));
  click("▶ Run  F5");
  EXPECT_THAT(findings_of(*session().recording()), ElementsAre("unwritten dst"));
}

TEST_F(Source, SavingRunsAgainKeepsTheViewAndShowsWhatChanged) {
  scratch.write("value.h", "#define VALUE 1");
  open_kernel(
      "#include \"value.h\"\nkernel void k(global int* dst, int w, int h) {\nint x = get_global_id(0), y = "
      "get_global_id(1);\n"
      "if (x < w && y < h) dst[y * w + x] = VALUE;\n}");
  click("▶ Run  F5");
  wheel(view(), view().rect().center(), 5);
  const ui::Viewport zoomed = view().viewport();
  type_at(3, 42, " + (x == 7)");
  click("Save", "source");
  EXPECT_EQ(view().viewport().corner, zoomed.corner);
  EXPECT_EQ(view().viewport().cell, zoomed.cell);
  click("Compare");
  EXPECT_THAT(text_of("comparison"), says("149 of 49617", "x 7, y 0: 2, not 1"));
  click("First");
  EXPECT_EQ(colour_of(Index<2>(1, 7)), colours().differs);
  EXPECT_THAT(text_of("cell text"), says("wanted 1 (differs)"));

  const SharedRecording before = session().recording();
  scratch.write("value.h", "#define VALUE 5");
  ASSERT_TRUE(QTest::qWaitFor([&] { return session().recording() != before; }, 60'000));
  EXPECT_EQ(values_of(*session().recording(), "dst").front(), 5);
}

TEST_F(Source, EditsAreNeitherDroppedNorWrittenOverAnothersUnasked) {
  open_kernel("kernel void k(global int* a) {}");
  type_at(0, 0, "/* mine */");
  const auto cancel = [](QWidget& box) { dynamic_cast<QMessageBox&>(box).button(QMessageBox::Cancel)->click(); };
  in_dialog([&] { press(Qt::Key_N, Qt::ControlModifier); }, cancel);
  scratch.write("k.cl", "kernel void k(global int* theirs) {}");
  in_dialog([&] { click("Save", "source"); }, cancel);
  EXPECT_THAT(editor().bytes(), says("mine"));
  EXPECT_THAT(contents_of(scratch / "k.cl"), says("theirs"));
}

TEST_F(Window, ACopyShowsBothRectanglesAlsoWhenItBreaksARule) {
  open_steps(
      R"({"allocate": "a", "width": 40, "height": 30, "type": "f32", "fill": 0}, {"allocate": "b", "like": "a", "fill": 0},
    {"copy2d": "b", "from": "a", "width_bytes": 80, "height": 20, "dst_origin": [8, 15]})");
  EXPECT_THAT(findings_of(*session().recording()), ElementsAre("invalid-copy b"));
  for (const QColor& colour : {colours().accent, colours().predicate_on})
    EXPECT_GT(pixels_of(find("Copy diagram"), colour), 100);
  EXPECT_GT(pixels_of(view(), colours().accent), 300);
  type_into("dst_origin", "8, 5");
  EXPECT_TRUE(session().recording()->findings.empty());
}

}  // namespace

}  // namespace bufscope::test

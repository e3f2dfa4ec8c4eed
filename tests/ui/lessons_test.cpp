#include <QComboBox>
#include <QDockWidget>
#include <QFileDialog>
#include <QPlainTextEdit>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTextBrowser>
#include <QTimer>

#include "core/lessons/answers.hpp"
#include "tests/support/command.hpp"
#include "tests/support/expect.hpp"
#include "tests/ui/window_fixture.hpp"
#include "ui/common/widgets.hpp"
#include "ui/session/bundled.hpp"
#include "ui/window/links.hpp"
#include "ui/window/panel_figure.hpp"

namespace bufscope::test {
namespace {

/// The textbook's answers, for each lesson and page.
const std::vector<std::vector<QString>> textbook{{"140", "528", "128"},
                                                 {"80", "160", "15"},
                                                 {"12", "1120", "160"},
                                                 {"0x11111111", "88", "1", "0"},
                                                 {"5", "8", "32", "4.5"},
                                                 {"32", "1", "1"},
                                                 {"3", "none", "leak", "double-release"}};

class Lessons : public Window {
 protected:
  void predict(const QString& answer) {
    if (auto* choices = dynamic_cast<QComboBox*>(&find("Prediction"))) {
      choices->setCurrentText(answer);
      return click("Predict");
    }
    type_into("Prediction", answer, "lesson");
  }

  void follow_links(const std::string& markdown) {
    for (const auto& match : QRegularExpression(R"(\]\((.*?)\))").globalMatch(ui::qstr(markdown))) {
      ui::follow_link(*window, match.captured(1));
      settle();
      EXPECT_FALSE(session().problem()) << match.captured(1).toStdString();
    }
  }
};

class EachLesson : public Lessons, public testing::WithParamInterface<int> {};

TEST_P(EachLesson, GivesTheTextbooksAnswersWithoutCuda) {
  qputenv("BUFSCOPE_NVRTC", "/absent");
  start();
  const std::vector<ui::LessonEntry> lessons = ui::lessons_in(ui::bundled_lessons);
  ASSERT_EQ(lessons.size(), textbook.size() + 5) << "five more are whole programs";
  ASSERT_TRUE(window->files().open_lesson(lessons[GetParam()].path));
  const Lesson lesson = session().document().lesson->lesson;
  ASSERT_EQ(lesson.pages.size(), textbook[GetParam()].size());
  for (std::size_t i = 0; i < lesson.pages.size(); ++i) {
    SCOPED_TRACE(lesson.pages[i].title);
    settle();
    ASSERT_TRUE(session().recording_is_current()) << text_of("banner");
    EXPECT_FALSE(session().recording()->has_errors());
    follow_links(lesson.pages[i].text);
    predict(textbook[GetParam()][i]);
    EXPECT_FALSE(shows("result"));
    click("Do it for me");
    EXPECT_THAT(text_of("result"), says("Right", textbook[GetParam()][i].toStdString()));
    follow_links(lesson.pages[i].explanation);
    window->show_panel("lesson");
    click("Next ›");
  }
  qunsetenv("BUFSCOPE_NVRTC");
}

INSTANTIATE_TEST_SUITE_P(Bundled, EachLesson, testing::Range(0, 7));

TEST_F(Lessons, FirstAnswersAreKeptScoredAndHandedIn) {
  const auto answer_page = [&](int page, const char* prediction) {
    ASSERT_TRUE(window->files().open_lesson(":/lessons/1-rows.md", page));
    settle();
    predict(prediction);
    click("Do it for me");
  };
  answer_page(0, "140");
  answer_page(1, "1");
  answer_page(1, "528");
  start();
  answer_page(2, "128");
  EXPECT_THAT(text_of("score"), says("Your score: 2 of 3"));
  QTimer then;
  QObject::connect(&then, &QTimer::timeout, [&] {
    auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget());
    if (dialog == nullptr) return;
    dialog->selectFile(ui::qstr((scratch / "mine.json").string()));
    static_cast<QDialog*>(dialog)->accept();
  });
  then.start(20);
  answer([&] { click("Hand in…"); }, "Zoë");
  const Answers handed_in = read_answers(scratch / "mine.json");
  EXPECT_EQ(handed_in.student, "Zoë");
  EXPECT_EQ(handed_in.lessons.at("Rows in linear memory").pages.at("2. Padding").given, "1");
}

TEST_F(Lessons, APageShowsItsSubjectAndNamesAParameterAsItsFormDoes) {
  ASSERT_TRUE(window->files().open_lesson(":/lessons/5-coalescing.md"));
  settle();
  EXPECT_EQ(session().selection().buffer(), "src");
  EXPECT_FALSE(find("Request view").visibleRegion().isEmpty());
  predict("5");
  EXPECT_THAT(text_of("task"), says("int offset"));
  const int usual = find("question").fontMetrics().height();
  press(Qt::Key_Equal, Qt::ControlModifier);
  EXPECT_GT(find("question").fontMetrics().height(), usual);
  press(Qt::Key_0, Qt::ControlModifier);
  EXPECT_EQ(find("question").fontMetrics().height(), usual);
}

TEST_F(Lessons, TheTextIsWholeAtAnyWidthAndTheQuestionFollowsIt) {
  ASSERT_TRUE(window->files().open_lesson(":/lessons/1-rows.md"));
  settle();
  auto& text = find<QTextBrowser>("Lesson text");
  for (const int width : {500, 300, 420}) {
    window->resizeDocks({window->findChild<QDockWidget*>("lesson")}, {width}, Qt::Horizontal);
    settle();
    EXPECT_EQ(text.verticalScrollBar()->maximum(), 0) << width;
    EXPECT_NEAR(text.viewport()->height(), text.document()->size().height(), 2) << width;
  }
}

TEST_F(Lessons, TheKeyboardStaysInTheLessonWhenItsButtonsGo) {
  ASSERT_TRUE(window->files().open_lesson(":/lessons/1-rows.md"));
  settle();
  predict("140");
  press(Qt::Key_Tab);
  press(Qt::Key_Space);
  EXPECT_THAT(text_of("result"), says("Right"));
  EXPECT_TRUE(find("Next ›").hasFocus());
}

TEST_F(Lessons, TabLeavesTheTextThatIsToBeChangedAlone) {
  ASSERT_TRUE(window->files().open_lesson(":/lessons/2-bytes-or-elements.md", 1));
  settle();
  predict("160");
  ASSERT_TRUE(find("Source editor").hasFocus());
  press(Qt::Key_Tab);
  EXPECT_FALSE(find("Source editor").hasFocus());
  find("Do it for me").setFocus();
  press(Qt::Key_Space);
  EXPECT_THAT(text_of("result"), says("Right"));
  EXPECT_TRUE(find("Next ›").hasFocus());
}

TEST_F(Lessons, APitchCountsHoweverItIsWritten) {
  ASSERT_TRUE(window->files().open_lesson(":/lessons/1-rows.md"));
  settle();
  predict("140");
  type_into("pitch", "align:128");
  EXPECT_FALSE(shows("result"));
  type_into("pitch", "align:64");
  EXPECT_THAT(text_of("result"), says("Right"));
  EXPECT_TRUE(shows("Explanation"));
}

TEST_F(Lessons, NoPredictionIsTickedBeforeTheChangeIsMade) {
  ASSERT_TRUE(window->files().open_lesson(":/lessons/1-rows.md", 1));
  settle();
  predict("0");
  click("Check this run");
  EXPECT_THAT(text_of("result"), testing::AllOf(says("gives 0", "does not have the change"), testing::Not(says("✔"))));
  click("Do it for me");
  EXPECT_THAT(text_of("result"), says("✖", "528"));
}

TEST_F(Lessons, AWrongPredictionIsCorrectedByTheRun) {
  ASSERT_TRUE(window->files().open_lesson(":/lessons/1-rows.md"));
  settle();
  EXPECT_TRUE(find("Prediction").hasFocus());
  predict("lots");
  EXPECT_THAT(text_of("result"), says("lots", "not a plain number"));
  predict("92");
  click("Check this run");
  EXPECT_THAT(text_of("result"), says("gives 92 B", "does not have the change"));
  EXPECT_FALSE(shows("Explanation"));
  type_into("pitch", "64");
  EXPECT_THAT(text_of("result"), says("You predicted 92", "140 B"));
  auto& why = find<QTextBrowser>("Explanation");
  EXPECT_TRUE(why.toPlainText().contains("140"));
  EXPECT_GT(why.y(), find("result").y());
  EXPECT_EQ(why.verticalScrollBar()->maximum(), 0);
  click("Start over");
  EXPECT_EQ(session().planned("image")->layout.pitch_bytes, 40);
  open_example();
  EXPECT_FALSE(shows("lesson"));
  EXPECT_EQ(session().device(), "opencl:0");
}

TEST_F(Lessons, ATeachersOwnLoadsAndStaysAsItIs) {
  const std::string kernel =
      "#include \"n.h\"\nkernel void k(global int* a) { if (get_global_id(0) == 0) a[0] = N + 1; }";
  scratch.write("k.cl", kernel);
  scratch.write("n.h", "#define N 40");
  scratch.write(
      "e.json",
      experiment_with(
          R"({"allocate": "a", "width": 4, "height": 1, "type": "i32", "fill": 0}, {"launch": "k", "source": "k.cl", "args": ["a"], "block": [4]})"));
  scratch.write("10 later.md", "no title");
  scratch.write("9 first.md",
                "# Mine\r\nA <b>GlobPtr<T></b>\r\n```exercise\r\nexperiment: e.json\r\nask: ?\r\nedit: k.cl\r\nfrom: N "
                "+ 1\r\nto: N + 2\r\nanswer: value a 0 0\r\n```\r\n");
  const auto lessons = ui::lessons_in(ui::qstr(scratch.path().string()));
  EXPECT_FALSE(window->files().open(lessons.at(1).path));
  EXPECT_THAT(text_of("banner"), says("10 later.md", "no title"));
  ASSERT_TRUE(window->files().open(lessons.at(0).path));
  settle();
  EXPECT_TRUE(find<QTextBrowser>("Lesson text").toPlainText().contains("<b>GlobPtr<T></b>"));
  predict("42");
  click("Do it for me");
  EXPECT_THAT(text_of("result"), says("Right"));
  EXPECT_EQ(contents_of(scratch / "k.cl"), kernel);
  ui::follow_link(*window, "panel:ptx");
  EXPECT_THAT(find<QPlainTextEdit>("PTX listing").toPlainText().toStdString(), says("// k.cl:2", "setp", "bra"));
  for (const char* link : {"step:9", "cell:a/0/1", "overlay:x", "file:///etc/hostname"})
    EXPECT_THAT(error_of([&] { ui::follow_link(*window, link); }), says(link));
}

TEST_F(Lessons, AShorterExperimentCanFollowALongerOne) {
  for (const char* path : {":/lessons/5-coalescing.md", ":/lessons/1-rows.md"}) {
    ASSERT_TRUE(window->files().open_lesson(path));
    settle();
  }
  EXPECT_EQ(session().selection().buffer(), "image");
}

TEST_F(Lessons, AnAuthorsSlipIsNamedOnOpening) {
  scratch.write("e.json", experiment_with(R"({"allocate": "a", "width": 4, "height": 1, "type": "i32"})"));
  for (const auto& [change, cause] : {std::pair("set: 1 pich", "pich"),
                                      {"set: 2 pitch", "no step 2"},
                                      {"edit: k.cl\nfrom: x", "no kernel from k.cl"}}) {
    const Path path = scratch.write(
        "l.md", fmt::format("# T\n```exercise\nexperiment: e.json\nask: ?\n{}\nto: 64\nanswer: pitch a\n```", change));
    EXPECT_THAT(error_of([&] { return ui::open_lesson(ui::qstr(path.string()), 0); }), says("l.md", "page 1", cause));
  }
}

TEST_F(Lessons, EveryViewIsAFigureAndComesBack) {
  const auto path = [&](const QString& name) { return ui::qstr(scratch.path().string()) + "/" + name; };
  EXPECT_THAT(error_of([&] { ui::save_panel_figure(*window, "layouts", path("no.png")); }), says("nothing to show"));

  open_steps(
      R"({"allocate": "a", "width": 64, "height": 8, "type": "f32", "fill": 0}, {"launch": "fill", "args": ["a", 1], "predicate": "x < 9"}, {"retain": "a"})");
  session().use_device("sim");
  ui::follow_link(*window, "sweep:256,260");
  ui::follow_link(*window, "cell:a/1/1");
  for (const QString& name : ui::figure_names()) {
    if (name == "source") continue;
    ui::save_panel_figure(*window, name, path(name + ".png"));
    EXPECT_EQ(QImage(path(name + ".png")).width(), 1920) << name.toStdString();
  }
  ui::save_panel_figure(*window, "memory", path("m.svg"));
  EXPECT_THAT(contents_of(scratch / "m.svg"), says("a: 64 × 8 f32 · pitch 512 B", "padding", "guard"));
  EXPECT_THAT(contents_of(scratch / "m.svg"), testing::Not(says(">Fit<")));
  EXPECT_THAT(error_of([&] { ui::save_panel_figure(*window, "memory", path("m.gif")); }), says(".png, .svg or .pdf"));
  click("Fit");
  EXPECT_EQ(view().window(), window.get());
}

TEST(Figure, NeedsNoDisplay) {
  const Scratch scratch;
  const Finished made =
      run_command({"DISPLAY=", "QT_QPA_PLATFORM=xcb", "XDG_CONFIG_HOME=" + scratch.path().string(), BUFSCOPE_WINDOW,
                   "--show", "step:3", "--panel", "lifetimes", "--figure", scratch / "f.pdf"});
  EXPECT_EQ(made.status, 0) << made.err;
  EXPECT_THAT(contents_of(scratch / "f.pdf"), testing::StartsWith("%PDF"));
}

}  // namespace

}  // namespace bufscope::test

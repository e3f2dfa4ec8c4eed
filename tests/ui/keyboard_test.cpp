#include <QAbstractScrollArea>
#include <QAccessible>
#include <QApplication>
#include <QDockWidget>
#include <QMenuBar>
#include <QTest>
#include <QTextBrowser>
#include <set>

#include "tests/support/expect.hpp"
#include "tests/ui/every_kind.hpp"

namespace bufscope::test {

namespace {

std::string label_of(const QWidget& widget) {
  std::string path;
  for (const QWidget* part = &widget; part != nullptr; part = part->parentWidget())
    path += fmt::format("{}({}) < ", part->metaObject()->className(), part->objectName().toStdString());
  return path;
}

/// What a person operates, without the parts that Qt builds its own widgets from.
bool is_control(const QWidget* widget) {
  const QWidget* parent = widget->parentWidget();
  if (!widget->isVisible() || !widget->isEnabled() || widget->objectName().startsWith("qt_")) return false;
  for (const char* whole : {"QComboBox", "QAbstractSpinBox", "QLineEdit", "QTabBar", "QToolBar", "QAbstractItemView"}) {
    if (parent->inherits(whole)) return false;
  }
  return std::ranges::any_of(
      std::array{"QAbstractButton", "QComboBox", "QAbstractSpinBox", "QLineEdit", "QSlider", "QAbstractItemView",
                 "QTextEdit", "QPlainTextEdit", "QsciScintilla", "bufscope::ui::CellCanvas", "bufscope::ui::RangeBar",
                 "bufscope::ui::RequestView"},
      [&](const char* kind) { return widget->inherits(kind); });
}

TEST_F(EveryKind, EachControlHasANameAndIsReachedByKeys) {
  for (int kind = 0; kind < kinds; ++kind) {
    open_kind(kind);
    settle();
    std::set<QWidget*> panels;
    for (int turn = 0; turn < 14; ++turn) {
      press(Qt::Key_F7);
      QWidget* panel = QApplication::focusWidget();
      ASSERT_NE(panel, nullptr) << kind;
      EXPECT_TRUE(shows("focus ring")) << label_of(*panel);
      while (panel->parentWidget() != window.get()) panel = panel->parentWidget();
      if (!panels.insert(panel).second) continue;
      std::set<QWidget*> in_chain;
      for (QWidget* at = panel->nextInFocusChain(); at != panel; at = at->nextInFocusChain()) {
        if ((at->focusPolicy() & Qt::TabFocus) != 0) in_chain.insert(at);
      }
      bool says_something = false;
      for (QWidget* widget : panel->findChildren<QWidget*>()) {
        const auto* label = qobject_cast<QLabel*>(widget);
        says_something = says_something || is_control(widget) ||
                         (label != nullptr && label->isVisible() && !label->text().isEmpty());
        if (!is_control(widget)) continue;
        EXPECT_TRUE(in_chain.contains(widget)) << label_of(*widget);
        EXPECT_FALSE(widget->accessibleName().isEmpty() &&
                     (widget->inherits("QComboBox") ||
                      QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name).isEmpty()))
            << label_of(*widget);
      }
      EXPECT_TRUE(says_something) << label_of(*panel);
    }
    for (QDockWidget* dock : window->findChildren<QDockWidget*>())
      EXPECT_EQ(panels.contains(dock), !dock->isHidden()) << kind << label_of(*dock);
  }
}

/// Widgets that a layout has pushed over each other, or out of their parent.
void add_crowded(const QWidget& parent, std::vector<std::string>& crowded) {
  if (parent.layout() == nullptr) return;
  std::vector<const QWidget*> seen;
  for (const QWidget* child : parent.findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
    if (!child->isVisible() || child->isWindow()) continue;
    const auto overlaps = [&](const QWidget* other) { return other->geometry().intersects(child->geometry()); };
    if (std::ranges::any_of(seen, overlaps) || !parent.rect().contains(child->geometry().adjusted(0, 0, -1, -1)))
      crowded.push_back(label_of(*child));
    seen.push_back(child);
    add_crowded(*child, crowded);
  }
}

TEST_F(EveryKind, NoControlIsClippedOnASmallScreen) {
  for (int kind = 0; kind < kinds; ++kind) {
    open_kind(kind);
    for (QDockWidget* dock : window->docks()) {
      if (dock->isHidden()) continue;
      dock->raise();
      settle();
      std::vector<std::string> crowded;
      add_crowded(*dock->widget(), crowded);
      add_crowded(*window->centralWidget(), crowded);
      EXPECT_THAT(crowded, testing::IsEmpty()) << kind;
    }
    EXPECT_EQ(window->size(), QSize(1366, 768)) << kind;
  }
}

TEST_F(Window, EveryEmptyPanelSaysWhatWouldFillIt) {
  window->files().start_new();
  for (QDockWidget* dock : window->findChildren<QDockWidget*>()) {
    if (dock->objectName() == "devices" || dock->objectName() == "sweep") continue;
    ui::MainWindow::focus_panel(*dock, Qt::OtherFocusReason);
    settle();
    ASSERT_TRUE(shows("empty", dock->objectName())) << dock->objectName().toStdString();
    EXPECT_GT(find<QLabel>("empty", dock->objectName()).text().size(), 20);
  }
  EXPECT_EQ(text_of("activity"), "");
}

TEST_F(Window, AQuestionMarkListsEveryShortcutAndNoneIsTakenTwice) {
  QString page;
  in_dialog([&] { press(Qt::Key_Question); },
            [&](QWidget& dialog) {
              page = dialog.findChild<QTextBrowser*>()->toPlainText();
              dialog.close();
            });
  std::set<QString> taken;
  for (const QAction* action : window->findChildren<QAction*>()) {
    if (action->shortcutContext() != Qt::WindowShortcut) continue;
    for (const QKeySequence& keys : action->shortcuts()) {
      EXPECT_TRUE(page.contains(keys.toString(QKeySequence::NativeText))) << keys.toString().toStdString();
      EXPECT_TRUE(taken.insert(keys.toString()).second) << keys.toString().toStdString();
    }
  }
  EXPECT_GT(taken.size(), 30);
}

TEST_F(EveryKind, ArrowsMoveTheRangeAndPickLanes) {
  open_kind(1);
  settle();
  find("Value range").setFocus();
  press(Qt::Key_Right);
  EXPECT_FALSE(find<QToolButton>("Auto").isChecked());
  window->show_panel("trace");
  session().selection().pick_thread(ThreadId{0, 3});
  settle();
  find("Request view").setFocus();
  press(Qt::Key_Right);
  EXPECT_EQ(session().selection().thread(), (ThreadId{0, 4}));
}

TEST_F(EveryKind, TabNeverLandsOutOfSight) {
  open_example();
  for (int stop = 0; stop < 70; ++stop) {
    press(Qt::Key_Tab);
    EXPECT_TRUE(shows("focus ring")) << label_of(*QApplication::focusWidget());
  }
  click("Fit");
  EXPECT_FALSE(shows("focus ring"));
}

TEST_F(EveryKind, TabVisitsEachPanelOnceAndShiftTabRetracesIt) {
  open_example();
  window->show_panel("memory");
  const auto panel_of = [&](QWidget* widget) {
    while (widget->parentWidget() != window.get()) widget = widget->parentWidget();
    return widget;
  };
  QWidgetList stops{QApplication::focusWidget()};
  QWidgetList panels{panel_of(stops.front())};
  do {
    press(Qt::Key_Tab);
    stops << QApplication::focusWidget();
    if (panel_of(stops.back()) != panels.back()) panels << panel_of(stops.back());
    ASSERT_LT(stops.size(), 200);
  } while (stops.back() != stops.front());
  EXPECT_GT(panels.size(), 5);
  EXPECT_FALSE(panels.contains(window->findChild<QDockWidget*>("statistics")));
  EXPECT_EQ(std::set(panels.begin(), panels.end()).size(), panels.size() - 1);
  for (stops.pop_back(); !stops.empty(); stops.pop_back()) {
    press(Qt::Key_Backtab);
    ASSERT_EQ(QApplication::focusWidget(), stops.back()) << label_of(*stops.back());
  }
}

TEST_F(EveryKind, DocksComeBackAtTheirSizes) {
  open_example();
  const QSize before = window->findChild<QDockWidget*>("findings")->size();
  for (int kind = 1; kind <= 5; ++kind) {
    for (const int opened : {kind, 0}) {
      open_kind(opened);
      settle();
    }
    EXPECT_EQ(window->findChild<QDockWidget*>("findings")->height(), before.height()) << kind;
  }
}

}  // namespace

}  // namespace bufscope::test

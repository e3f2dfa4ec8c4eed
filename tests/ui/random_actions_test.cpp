#include <malloc.h>

#include <QAbstractButton>
#include <QApplication>
#include <QDesktopServices>
#include <QDialog>
#include <QDir>
#include <QMenu>
#include <QMenuBar>
#include <QMessageBox>
#include <QPixmapCache>
#include <QTest>
#include <QTimer>
#include <fstream>
#include <random>

#include "core/support/process.hpp"
#include "core/support/text.hpp"
#include "tests/ui/every_kind.hpp"
#include "ui/pitches/sweep_model.hpp"

#ifdef __SANITIZE_ADDRESS__
extern "C" std::size_t __sanitizer_get_current_allocated_bytes();
constexpr int heap_noise = 4'000'000;  // Qt's glyphs and the plots' pictures.
#else
constexpr int heap_noise = 12'000'000;  // malloc's own count is coarser.
#endif

namespace bufscope::test {

namespace {

Int64 allocated_bytes() {
#ifdef __SANITIZE_ADDRESS__
  return static_cast<Int64>(__sanitizer_get_current_allocated_bytes());
#else
  const struct mallinfo2 heap = ::mallinfo2();
  return static_cast<Int64>(heap.uordblks + heap.hblkhd);
#endif
}

/// Those that have ended but were not waited for count too.
Int64 child_processes() {
  Int64 count = 0;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    std::ifstream children(thread.path() / "children");
    count += std::distance(std::istream_iterator<int>(children), {});
  }
  return count;
}

/// BUFSCOPE_ACTIONS and BUFSCOPE_SEED set the run; the sanitize preset sees the most.
class RandomActions : public EveryKind {
 protected:
  struct Footprint {
    Int64 bytes;
    Int64 processes;
    Int64 descriptors;
    std::map<std::string, Int64> widgets;  ///< By their class and their parent's.
  };

  void SetUp() override {
    EveryKind::SetUp();
    QPixmapCache::setCacheLimit(0);  // Qt's cache of drawn controls would look like growth.
    QObject::connect(&dismisser_, &QTimer::timeout, [] {
      if (QWidget* popup = QApplication::activePopupWidget()) popup->close();
      auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget());
      const auto* question = qobject_cast<QMessageBox*>(dialog);
      if (question != nullptr && question->button(QMessageBox::Discard) != nullptr)
        return question->button(QMessageBox::Discard)->click();
      if (dialog != nullptr && !dialog->inherits("QProgressDialog")) dialog->reject();
    });
    dismisser_.start(15);
    QDesktopServices::setUrlHandler("https", &dismisser_, "start");
  }

  void TearDown() override {
    QDesktopServices::unsetUrlHandler("https");
    EveryKind::TearDown();
  }

  /// With the same document open, at the same size, and nothing at work.
  Footprint at_rest() {
    window->sweeps().cancel();
    window->resize(1366, 768);
    window->files().start_new();
    open_kind(0);
    window->reset_layout();
    settle();
    QTest::qWait(400);
    Footprint now{allocated_bytes(), child_processes(), QDir("/proc/self/fd").count(), {}};
    for (const QWidget* widget : window->findChildren<QWidget*>())
      ++now.widgets[fmt::format("{} in {}", widget->metaObject()->className(),
                                widget->parent()->metaObject()->className())];
    return now;
  }

  void act() {
    if (!window->isActiveWindow()) window->activateWindow();
    QWidget& widget = any_widget();
    const QPoint from = point_in(widget);
    QWindow* target = window->windowHandle();
    const int choice = below(100);
    if (choice < 40) {
      QTest::mouseClick(target, Qt::LeftButton, {}, from);
    } else if (choice < 48) {
      const auto button = below(4) == 0 ? Qt::RightButton : Qt::LeftButton;
      const QPoint to = point_in(widget);
      QTest::mousePress(target, button, {}, from);
      QTest::mouseMove(target, to);
      QTest::mouseRelease(target, button, {}, to);
    } else if (choice < 56) {
      QWheelEvent event(widget.mapFrom(window.get(), from), window->mapToGlobal(from), {}, {0, 120 * (below(25) - 10)},
                        Qt::NoButton, {}, Qt::NoScrollPhase, false);
      QApplication::sendEvent(&widget, &event);
    } else if (choice < 72) {
      QTest::keyClick(
          target, one_of(std::array{Qt::Key_Left, Qt::Key_Right, Qt::Key_Up, Qt::Key_Down, Qt::Key_Tab, Qt::Key_Space,
                                    Qt::Key_Return, Qt::Key_Delete, Qt::Key_Plus, Qt::Key_Minus, Qt::Key_End,
                                    Qt::Key_PageDown, Qt::Key_F7, Qt::Key_F8, Qt::Key_Shift, Qt::Key_Escape}));
    } else if (choice < 85) {
      type_somewhere();
    } else if (choice < 96) {
      choose_from_a_menu();
    } else if (choice < 97) {
      window->resize(1100 + below(800), 700 + below(400));
    } else {
      open_kind(below(kinds), below(100));
    }
    // Most actions come while the last is still at work.
    static_cast<void>(QTest::qWaitFor([&] { return !window->busy(); }, below(8) == 0 ? 1000 : 2));
  }

 private:
  int below(Int64 count) { return static_cast<int>(random_() % count); }

  template <class List>
  typename List::value_type one_of(const List& list) {
    return list[below(std::ssize(list))];
  }

  QPoint point_in(const QWidget& widget) {
    const QRect seen = widget.visibleRegion().boundingRect();
    const int x = below(std::max(seen.width(), 1));
    return widget.mapTo(window.get(), seen.topLeft() + QPoint(x, below(std::max(seen.height(), 1))));
  }

  /// One without parts, so not a dock's title bar, whose drag would wait for a real pointer.
  QWidget& any_widget(const char* kind = "QWidget") {
    QList<QWidget*> widgets = window->findChildren<QWidget*>();
    widgets.removeIf([&](const QWidget* one) {
      return !one->inherits(kind) || one->window() != window.get() || one->visibleRegion().isEmpty() ||
             one->inherits("QDockWidget") || one->inherits("QDockWidgetTitleButton") || one->inherits("QMenuBar") ||
             (one->layout() != nullptr && !one->inherits("QCustomPlot"));
    });
    return widgets.empty() ? *window->centralWidget() : *one_of(widgets);
  }

  void type_somewhere() {
    any_widget("QLineEdit").setFocus();
    QTest::keyClick(window->windowHandle(), Qt::Key_A, Qt::ControlModifier);
    for (const QChar character : QString(one_of(std::array{
             "0",    "1",     "7",     "33",         "64",  "200", "520",      "-1",   "1e99", "nan", "f32",
             "u8x3", "tight", "pad:3", "x % 2 == 0", "src", "dst", "src, dst", "8, 4", "é<b>", " ",   "event"})))
      QTest::sendKeyEvent(QTest::Click, window->windowHandle(), Qt::Key_unknown, QString(character), {});
    QTest::keyClick(window->windowHandle(), Qt::Key_Return);
  }

  void choose_from_a_menu() {
    QAction* action = one_of(window->menuBar()->actions());
    while (QMenu* menu = QMenu::menuInAction(action)) {
      emit menu->aboutToShow();
      action = one_of(menu->actions());
    }
    if (action->isEnabled() && action->isVisible() && action->text() != "&Quit") action->trigger();
  }

  std::mt19937 random_{static_cast<unsigned>(parse_number(environment("BUFSCOPE_SEED")).value_or(1))};
  QTimer dismisser_;
};

TEST_F(RandomActions, LeaveNoGrowthInMemoryOrProcesses) {
  const int count = static_cast<int>(parse_number(environment("BUFSCOPE_ACTIONS")).value_or(600));
  const int warm_up = std::min(count / 2, 300);
  // Fonts, plugins, dialogs and rows of forms are made when they are first used, and the largest picture's memory is
  // kept.
  window->resize(1900, 1100);
  for (int kind = 0; kind < kinds; ++kind) {
    open_kind(kind);
    settle();
  }
  for (int i = 0; i < warm_up; ++i) act();
  Footprint early = at_rest();
  for (int i = warm_up; i < count; ++i) act();
  const Footprint late = at_rest();
  std::cout << fmt::format("{} to {} B, {} to {} processes, {} to {} descriptors\n", early.bytes, late.bytes,
                           early.processes, late.processes, early.descriptors, late.descriptors);
  EXPECT_LT(late.bytes, early.bytes + heap_noise);
  EXPECT_EQ(late.processes, 1);
  EXPECT_LE(late.descriptors, early.descriptors + 6);
  for (const auto& [kind, number] : late.widgets) EXPECT_LE(number, early.widgets[kind] + 20) << kind;
}

}  // namespace

}  // namespace bufscope::test

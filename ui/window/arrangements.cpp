#include "ui/window/arrangements.hpp"

#include <QDockWidget>
#include <QMainWindow>

namespace bufscope::ui {
namespace {

/// Tabs, with their share of their side in percent.
struct Stack {
  QStringList names;
  int percent = 100;
};

struct Side {
  std::vector<Stack> stacks;
  int percent = 0;  ///< Of the window's width; or for the bottom, of its height.
  int least = 0;
};

struct Places {
  Side left;
  Side right;
  Side bottom;
};

Places places_for(Arrangement arrangement) {
  switch (arrangement) {
    case Arrangement::program:
      return {.left = {{{{"source"}}}, 45},
              .bottom = {{{{"cell", "call", "trace", "predicates", "timing", "findings", "output"}}}, 27}};
    case Arrangement::kernel:
      return {.left = {{{{"source", "step", "steps"}}}, 45},
              .bottom = {{{{"cell", "trace", "predicates", "timing", "findings"}}}, 27}};
    case Arrangement::capture:
      return {.left = {{{{"call", "source", "calls"}}}, 40},
              .bottom = {{{{"timing", "cell", "lifetimes", "layout", "findings"}}}, 30}};
    case Arrangement::dump:
      return {
          {{{{"geometry"}}}, 18, 250}, {{{{"statistics"}, 58}, {{"cell"}, 42}}, 20, 280}, {{{{"guesses"}}}, 10, 160}};
    case Arrangement::saved_dump: return {.right = {{{{"layout"}, 20}, {{"statistics"}, 48}, {{"cell"}, 32}}, 22, 280}};
    case Arrangement::pitches: return {.left = {{{{"sweep", "steps", "lesson"}}}, 18, 290}};
    case Arrangement::program_pitches: return {.left = {{{{"source"}}}, 32}};
    case Arrangement::lesson:
      return {{{{{"lesson"}}}, 26},
              {{{{"steps"}, 36}, {{"step"}, 64}}, 22},
              {{{{"cell", "findings", "source", "predicates", "trace", "timing", "lifetimes"}}}, 34}};
    case Arrangement::program_lesson:
      return {{{{{"lesson"}}}, 26}, {{{{"source"}}}, 38}, {{{{"output", "cell", "timing", "findings"}}}, 25}};
    case Arrangement::lab: break;
  }
  return {.right = {{{{"steps"}, 38}, {{"step"}, 62}}, 24, 320},
          .bottom = {{{{"predicates"}, 37}, {{"lifetimes", "cell"}, 33}, {{"timing", "findings"}, 30}}, 30}};
}

QDockWidget* dock_named(const QMainWindow& window, const QString& name) { return window.findChild<QDockWidget*>(name); }

void place_docks(QMainWindow& window, Qt::DockWidgetArea area, const Side& side) {
  for (const Stack& stack : side.stacks) {
    QDockWidget* front = dock_named(window, stack.names.front());
    for (const QString& name : stack.names) {
      QDockWidget* dock = dock_named(window, name);
      window.addDockWidget(area, dock);
      if (dock != front) window.tabifyDockWidget(front, dock);
      dock->show();
    }
  }
}

void size_docks(QMainWindow& window, const Side& side, Qt::Orientation along) {
  QList<QDockWidget*> fronts;
  QList<int> sizes;
  for (const Stack& stack : side.stacks) {
    fronts << dock_named(window, stack.names.front());
    fronts.back()->raise();
    sizes << (along == Qt::Horizontal ? window.width() : window.height()) * 3 / 4 * stack.percent / 100;
  }
  if (fronts.empty()) return;
  if (fronts.size() > 1) window.resizeDocks(fronts, sizes, along);
  const int room = along == Qt::Horizontal ? window.height() : window.width();
  window.resizeDocks({fronts.front()}, {std::max(room * side.percent / 100, side.least)},
                     along == Qt::Horizontal ? Qt::Vertical : Qt::Horizontal);
}

/// The stack that a panel joins when it is opened in an arrangement that has no place for it.
const Stack& spare_stack(const Places& places, const QString& name) {
  const QStringList tall{"source", "ptx", "steps", "step", "calls", "devices", "sweep", "lesson", "geometry"};
  const Side& beside = places.left.stacks.empty() ? places.right : places.left;
  return (tall.contains(name) || places.bottom.stacks.empty() ? beside : places.bottom).stacks.back();
}

}  // namespace

void arrange_docks(QMainWindow& window, Arrangement arrangement) {
  const QList<QDockWidget*> docks = window.findChildren<QDockWidget*>();
  for (QDockWidget* dock : docks) {
    dock->setFloating(false);
    window.removeDockWidget(dock);
  }
  window.setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
  window.setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
  const Places places = places_for(arrangement);
  place_docks(window, Qt::LeftDockWidgetArea, places.left);
  place_docks(window, Qt::RightDockWidgetArea, places.right);
  place_docks(window, Qt::BottomDockWidgetArea, places.bottom);
  for (QDockWidget* dock : docks) {
    if (!dock->isHidden()) continue;
    QDockWidget* front = dock_named(window, spare_stack(places, dock->objectName()).names.front());
    window.addDockWidget(window.dockWidgetArea(front), dock);
    window.tabifyDockWidget(front, dock);
    dock->hide();
  }
  size_docks(window, places.left, Qt::Vertical);
  size_docks(window, places.right, Qt::Vertical);
  size_docks(window, places.bottom, Qt::Horizontal);
}

void size_lesson_docks(QMainWindow& window, bool only_layouts) {
  window.resizeDocks({dock_named(window, "cell")}, {window.height() * (only_layouts ? 26 : 34) / 100}, Qt::Vertical);
}

void scale_docks(QMainWindow& window, QSize earlier) {
  if (earlier.isEmpty() || std::abs(window.width() - earlier.width()) < earlier.width() / 8) return;
  for (QDockWidget* dock : window.findChildren<QDockWidget*>()) {
    if (dock->isHidden() || dock->isFloating() || dock->geometry().right() < 0) continue;
    const bool is_below = window.dockWidgetArea(dock) == Qt::BottomDockWidgetArea;
    const int size = is_below ? dock->height() * window.height() / earlier.height()
                              : dock->width() * window.width() / earlier.width();
    window.resizeDocks({dock}, {size}, is_below ? Qt::Vertical : Qt::Horizontal);
  }
}

SettingsKeys settings_keys(Arrangement arrangement) {
  switch (arrangement) {
    case Arrangement::program: return {"places/program", ""};
    case Arrangement::kernel: return {"places/kernel", "window/kernel_layout"};
    case Arrangement::capture: return {"places/capture", "window/capture_layout"};
    case Arrangement::dump: return {"places/dump", "window/dump_layout"};
    case Arrangement::saved_dump: return {"places/saved_dump", ""};
    case Arrangement::pitches: return {"places/pitches", "window/pitches_layout"};
    case Arrangement::lesson: return {"places/lesson", "window/lesson_layout"};
    case Arrangement::program_pitches: return {"places/program_pitches", ""};
    case Arrangement::program_lesson: return {"places/program_lesson", ""};
    case Arrangement::lab: break;
  }
  return {"places/lab", "window/layout"};
}

}  // namespace bufscope::ui

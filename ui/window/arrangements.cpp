#include "ui/window/arrangements.hpp"

#include <QDockWidget>
#include <QMainWindow>
#include <array>

namespace bufscope::ui {
namespace {

QDockWidget* dock_named(const QMainWindow& window, const QString& name) { return window.findChild<QDockWidget*>(name); }

/// Each entry is a stack of tabs, with its share of the side in percent.
void place_docks(QMainWindow& window, Qt::DockWidgetArea area, const std::vector<std::pair<QStringList, int>>& shares) {
  const bool across = area == Qt::BottomDockWidgetArea;
  QList<QDockWidget*> docks;
  QList<int> sizes;
  for (const auto& [names, percent] : shares) {
    docks << dock_named(window, names.front());
    sizes << (across ? window.width() : window.height() * 3 / 5) * percent / 100;
    for (const QString& name : names) {
      QDockWidget* dock = dock_named(window, name);
      dock->setFloating(false);
      window.addDockWidget(area, dock);
      if (dock != docks.back()) window.tabifyDockWidget(docks.back(), dock);
      dock->show();
    }
  }
  for (QDockWidget* front : docks) front->raise();
  window.resizeDocks(docks, sizes, across ? Qt::Horizontal : Qt::Vertical);
}

}  // namespace

void arrange_docks(QMainWindow& window, Arrangement arrangement) {
  // Those that an arrangement has no place for can still be opened from the View menu.
  for (QDockWidget* dock : window.findChildren<QDockWidget*>()) {
    window.addDockWidget(Qt::RightDockWidgetArea, dock);
    dock->hide();
  }
  const bool tall_sides = arrangement == Arrangement::lesson || arrangement == Arrangement::dump;
  window.setCorner(Qt::BottomLeftCorner, tall_sides ? Qt::LeftDockWidgetArea : Qt::BottomDockWidgetArea);
  window.setCorner(Qt::BottomRightCorner, tall_sides ? Qt::RightDockWidgetArea : Qt::BottomDockWidgetArea);
  const auto size = [&](const QString& name, Qt::Orientation direction, int percent, int least = 0) {
    window.resizeDocks(
        {dock_named(window, name)},
        {std::max((direction == Qt::Horizontal ? window.width() : window.height()) * percent / 100, least)}, direction);
  };
  switch (arrangement) {
    case Arrangement::pitches:
      place_docks(window, Qt::LeftDockWidgetArea, {{{"devices"}, 22}, {{"sweep", "steps", "lesson"}, 78}});
      return size("sweep", Qt::Horizontal, 18, 290);
    case Arrangement::lesson:
      place_docks(window, Qt::LeftDockWidgetArea, {{{"lesson"}, 100}});
      place_docks(window, Qt::RightDockWidgetArea, {{{"steps", "devices"}, 30}, {{"step"}, 44}, {{"cell"}, 26}});
      place_docks(window, Qt::BottomDockWidgetArea,
                  {{{"findings", "source", "ptx", "predicates", "trace", "timing", "lifetimes"}, 100}});
      size("lesson", Qt::Horizontal, 25);
      size("step", Qt::Horizontal, 22);
      return size_lesson_docks(window, false);
    case Arrangement::dump:
      place_docks(window, Qt::LeftDockWidgetArea, {{{"geometry"}, 100}});
      place_docks(window, Qt::RightDockWidgetArea, {{{"statistics"}, 58}, {{"cell"}, 42}});
      place_docks(window, Qt::BottomDockWidgetArea, {{{"guesses"}, 100}});
      size("geometry", Qt::Horizontal, 18, 250);
      size("cell", Qt::Horizontal, 20, 280);
      return size("guesses", Qt::Vertical, 10, 140);
    case Arrangement::saved_dump:
      place_docks(window, Qt::RightDockWidgetArea, {{{"layout"}, 20}, {{"statistics"}, 48}, {{"cell"}, 32}});
      return size("cell", Qt::Horizontal, 22, 280);
    case Arrangement::capture:
      place_docks(window, Qt::LeftDockWidgetArea, {{{"calls"}, 100}});
      place_docks(window, Qt::RightDockWidgetArea, {{{"call", "cell", "statistics"}, 78}, {{"layout"}, 22}});
      place_docks(window, Qt::BottomDockWidgetArea, {{{"findings"}, 27}, {{"lifetimes", "timing", "source"}, 73}});
      size("calls", Qt::Horizontal, 23);
      size("call", Qt::Horizontal, 27);
      return size("findings", Qt::Vertical, 33);
    case Arrangement::program:
      place_docks(window, Qt::LeftDockWidgetArea, {{{"source", "ptx"}, 100}});
      place_docks(window, Qt::BottomDockWidgetArea,
                  {{{"findings"}, 36},
                   {{"output", "calls", "lifetimes"}, 32},
                   {{"call", "cell", "trace", "predicates", "timing", "layout"}, 32}});
      size("source", Qt::Horizontal, 48);
      return size("findings", Qt::Vertical, 33);
    case Arrangement::kernels:
      place_docks(window, Qt::LeftDockWidgetArea, {{{"devices"}, 26}, {{"steps"}, 38}, {{"cell", "statistics"}, 36}});
      place_docks(window, Qt::RightDockWidgetArea, {{{"step"}, 100}});
      place_docks(window, Qt::BottomDockWidgetArea,
                  {{{"findings"}, 22}, {{"source", "ptx"}, 47}, {{"timing", "trace", "predicates", "lifetimes"}, 31}});
      break;
    case Arrangement::built_ins:
      place_docks(window, Qt::LeftDockWidgetArea, {{{"devices"}, 27}, {{"steps"}, 73}});
      place_docks(window, Qt::RightDockWidgetArea, {{{"step"}, 60}, {{"cell", "statistics"}, 40}});
      place_docks(
          window, Qt::BottomDockWidgetArea,
          {{{"findings"}, 19}, {{"predicates"}, 31}, {{"lifetimes"}, 25}, {{"timing", "trace", "source", "ptx"}, 25}});
  }
  size("steps", Qt::Horizontal, 18);
  size("step", Qt::Horizontal, 23);
  size("findings", Qt::Vertical, 31);
}

void size_lesson_docks(QMainWindow& window, bool only_layouts) {
  window.resizeDocks({dock_named(window, "findings")}, {window.height() * (only_layouts ? 16 : 36) / 100},
                     Qt::Vertical);
}

const char* settings_key(Arrangement arrangement) {
  switch (arrangement) {
    case Arrangement::kernels: return "window/kernel_layout";
    case Arrangement::pitches: return "window/pitches_layout";
    case Arrangement::lesson: return "window/lesson_layout";
    case Arrangement::dump: return "window/dump_layout";
    case Arrangement::saved_dump: return "window/saved_dump_layout";
    case Arrangement::capture: return "window/capture_layout";
    case Arrangement::program: return "window/program_layout";
    case Arrangement::built_ins: break;
  }
  return "window/layout";
}

}  // namespace bufscope::ui

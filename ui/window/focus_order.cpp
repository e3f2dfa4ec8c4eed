#include "ui/window/focus_order.hpp"

#include <QApplication>
#include <QDockWidget>

#include "ui/common/widgets.hpp"
#include "ui/window/main_window.hpp"

namespace bufscope::ui {
namespace {

QWidgetList panels_in_order(const MainWindow& window) {
  QWidgetList panels{window.centralWidget()};
  for (const Qt::DockWidgetArea area :
       {Qt::RightDockWidgetArea, Qt::BottomDockWidgetArea, Qt::LeftDockWidgetArea, Qt::TopDockWidgetArea}) {
    for (QDockWidget* dock : window.docks()) {
      if (!dock->isHidden() && window.dockWidgetArea(dock) == area) panels << dock;
    }
  }
  return panels;
}

bool takes_keys(const QWidget& control, const QWidget& panel) {
  return control.window() == panel.window() && control.isVisibleTo(&panel) && control.isEnabled() &&
         (control.focusPolicy() & Qt::TabFocus) != 0 && control.focusProxy() == nullptr;
}

/// A row of controls is those that start above the middle of its highest one. One that has the focus keeps its place
/// while it is being hidden, so that the focus goes on to its neighbour.
QWidgetList controls_in_order(const QWidget& panel) {
  QWidgetList controls = panel.findChildren<QWidget*>();
  controls.removeIf(
      [&](const QWidget* one) { return one != panel.window()->focusWidget() && !takes_keys(*one, panel); });
  const auto top = [&](const QWidget* one) { return one->mapTo(&panel, QPoint()).y(); };
  const auto left = [&](const QWidget* one) { return one->mapTo(&panel, QPoint()).x(); };
  std::stable_sort(controls.begin(), controls.end(), [&](auto* a, auto* b) { return top(a) < top(b); });
  for (auto row = controls.begin(); row != controls.end();) {
    const int middle = top(*row) + (*row)->height() / 2;
    const auto next = std::find_if(row, controls.end(), [&](const QWidget* one) { return top(one) > middle; });
    std::stable_sort(row, next, [&](auto* a, auto* b) { return left(a) < left(b); });
    row = next;
  }
  return controls;
}

}  // namespace

void focus_within(QWidget& panel, Qt::FocusReason reason) {
  const auto* or_empty = dynamic_cast<OrEmpty*>(&panel);
  QWidget* preferred = or_empty != nullptr ? or_empty->content() : &panel;
  while (preferred->focusProxy() != nullptr) preferred = preferred->focusProxy();
  for (QWidget* candidate : QWidgetList{preferred} + controls_in_order(panel)) {
    if (takes_keys(*candidate, panel)) return candidate->setFocus(reason);
  }
  panel.parentWidget()->setFocus(reason);
}

void focus_next_panel(MainWindow& window, int direction) {
  const QWidgetList panels = panels_in_order(window);
  const auto holder = std::ranges::find_if(
      panels, [](const QWidget* panel) { return panel->isAncestorOf(QApplication::focusWidget()); });
  QWidget* next = panels[(holder - panels.begin() + panels.size() + direction) % panels.size()];
  if (next == window.centralWidget())
    return window.show_panel(window.shows_pitches() ? "pitches" : "memory", Qt::TabFocusReason);
  MainWindow::focus_panel(*static_cast<QDockWidget*>(next), Qt::TabFocusReason);
}

void focus_next_control(MainWindow& window, int direction) {
  const QWidget* focused = window.focusWidget();
  QWidgetList stops;
  QWidgetList panels = panels_in_order(window);
  panels << window.findChild<QWidget*>("timeline bar") << window.findChild<QWidget*>("answer bar");
  for (QWidget* panel : panels) {
    if (panel == focused) stops << panel;  // An empty one holds the focus itself.
    if (!panel->isWindow() && !panel->visibleRegion().isEmpty()) stops << controls_in_order(*panel);
  }
  if (stops.empty()) return;
  const qsizetype next = (stops.indexOf(focused) + stops.size() + direction) % stops.size();
  stops[next]->setFocus(direction > 0 ? Qt::TabFocusReason : Qt::BacktabFocusReason);
}

}  // namespace bufscope::ui

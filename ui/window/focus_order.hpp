// Where F8 and Tab take the keyboard: clockwise through the panels from the middle, and in each as one reads.
#pragma once

#include <Qt>

class QWidget;

namespace bufscope::ui {

class MainWindow;

/// Its own choice of a first control, or else the first that Tab would reach. Without any, its frame takes the focus.
void focus_within(QWidget& panel, Qt::FocusReason reason);
/// `direction` is 1 or −1. Panels in tabs behind others count.
void focus_next_panel(MainWindow& window, int direction);
/// Only among the panels in front.
void focus_next_control(MainWindow& window, int direction);

}  // namespace bufscope::ui

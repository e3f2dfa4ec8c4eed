#pragma once

namespace bufscope::ui {

class MainWindow;

/// Lists the menus' shortcuts, and what keys and the mouse do in panels.
void show_shortcuts(MainWindow& window);

/// Gives the keyboard to the panel after the one that has it, or with −1 the one before. Tabs behind others count.
void focus_next_panel(MainWindow& window, int direction);

}  // namespace bufscope::ui

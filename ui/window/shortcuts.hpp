// The dialog that lists the keys.
#pragma once

namespace bufscope::ui {

class MainWindow;

/// Lists the menus' shortcuts, and what keys and the mouse do in panels.
void show_shortcuts(MainWindow& window);

}  // namespace bufscope::ui

// Builds the window's menus.
#pragma once

class QString;

namespace bufscope::ui {

class MainWindow;

/// The menus, their shortcuts and the toolbar.
void add_menus(MainWindow& window);

/// The theme that the user chose last, for apply_theme.
[[nodiscard]] QString remembered_theme();

}  // namespace bufscope::ui

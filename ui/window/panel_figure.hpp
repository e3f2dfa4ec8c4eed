// Saving a panel as a figure.
#pragma once

#include <QSize>
#include <QStringList>

namespace bufscope::ui {

class MainWindow;

inline constexpr QSize usual_figure_size(960, 540);

/// The views that can be figures.
[[nodiscard]] QStringList figure_names();

/// Saves one of them under its title and with its legend, but without its controls. Throws InputError.
void save_panel_figure(MainWindow& window, const QString& name, const QString& path, QSize size = usual_figure_size);

}  // namespace bufscope::ui

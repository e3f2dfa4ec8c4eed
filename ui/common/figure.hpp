// Saving a widget as PNG, SVG or PDF.
#pragma once

#include <QString>

class QWidget;

namespace bufscope::ui {

inline constexpr const char* figure_filter = "PNG pictures (*.png);;SVG drawings (*.svg);;PDF documents (*.pdf)";

/// Draws a widget as it is now into a PNG (at twice its size), SVG or PDF file, by the name's ending.
/// Throws InputError.
void save_figure(QWidget& widget, const QString& path);

/// True while save_figure draws, for widgets that otherwise show a stored picture of themselves.
[[nodiscard]] bool drawing_figure();

}  // namespace bufscope::ui

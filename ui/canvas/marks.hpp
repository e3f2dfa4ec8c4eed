// What both canvases draw over and under their cells.
#pragma once

#include <QBrush>
#include <QPainter>

#include "ui/canvas/viewport.hpp"
#include "ui/common/theme.hpp"

namespace bufscope::ui {

/// Diagonal stripes, or with `crossed` a lattice.
[[nodiscard]] QBrush hatch_brush(const QColor& ground, const QColor& stripes, bool crossed = false);
/// As QPainter::fillRect and QPainter::drawImage do, but in a figure with lines and rectangles.
void fill_hatched(QPainter& painter, const QRectF& box, const QBrush& brush);
void draw_pixels(QPainter& painter, const QRectF& box, const QImage& image);
[[nodiscard]] QBrush padding_brush(const Colours& colours);
[[nodiscard]] QBrush guard_brush(const Colours& colours);

/// Lines around each `tile` of `region`, along each axis on which tiles are at least `least_pixels` apart.
void draw_grid(QPainter& painter, const Viewport& viewport, const Region& region, Extent<2> tile, const QColor& colour,
               double least_pixels, int thickness = 1);

/// Text on a plate of the background, readable over anything. `anchor` is the plate's top left.
void draw_tag(QPainter& painter, QPointF anchor, const QString& text, const QColor& ink, const QColor& ground);

}  // namespace bufscope::ui

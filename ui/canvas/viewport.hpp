// Converts between cells and pixels.
#pragma once

#include <QRectF>

#include "core/geometry/layout.hpp"

namespace bufscope::ui {

/// Which cells are where on the screen.
struct Viewport {
  QRectF area;
  QSizeF cell{1, 1};  ///< One cell's size in logical pixels.
  QPointF corner;     ///< The column and row, with fractions, at the area's top left.

  [[nodiscard]] double x_of(double column) const { return area.left() + (column - corner.x()) * cell.width(); }
  [[nodiscard]] double y_of(double row) const { return area.top() + (row - corner.y()) * cell.height(); }
  [[nodiscard]] QPointF place_at(QPointF point) const;
  [[nodiscard]] Index<2> cell_at(QPointF point) const;
  /// Cut a little outside the area, so that any region's rectangle is safe to draw.
  [[nodiscard]] QRectF rect_of(const Region& cells) const;
  [[nodiscard]] QRectF rect_of(Index<2> one) const { return rect_of({one, Extent<2>(1, 1)}); }
  [[nodiscard]] Region visible() const;
  /// The finest level whose squares are at least `pixels` wide and high, so that none falls between two pixels.
  [[nodiscard]] int level_for(double pixels) const;

  /// Moves it so that `place` lies at `point`.
  void put(QPointF place, QPointF point);
};

}  // namespace bufscope::ui

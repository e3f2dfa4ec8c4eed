#include "ui/canvas/viewport.hpp"

#include <algorithm>
#include <cmath>

namespace bufscope::ui {

QPointF Viewport::place_at(QPointF point) const {
  return corner + QPointF((point.x() - area.left()) / cell.width(), (point.y() - area.top()) / cell.height());
}

Index<2> Viewport::cell_at(QPointF point) const {
  const QPointF place = place_at(point);
  return Index<2>(static_cast<Int64>(std::floor(place.y())), static_cast<Int64>(std::floor(place.x())));
}

QRectF Viewport::rect_of(const Region& cells) const {
  constexpr double slack = 8192;
  const auto x = [&](Int64 column) {
    return std::round(std::clamp(x_of(static_cast<double>(column)), -slack, area.right() + slack));
  };
  const auto y = [&](Int64 row) {
    return std::round(std::clamp(y_of(static_cast<double>(row)), -slack, area.bottom() + slack));
  };
  return {QPointF(x(cells.left()), y(cells.top())), QPointF(x(cells.right()), y(cells.bottom()))};
}

Region Viewport::visible() const {
  const Index<2> first = cell_at(area.topLeft());
  const Index<2> last = cell_at(area.bottomRight());
  return Region::between(first[0], first[1], last[0] + 1, last[1] + 1);
}

int Viewport::level_for(double pixels) const {
  return std::max(0, static_cast<int>(std::ceil(std::log2(pixels / std::min(cell.width(), cell.height())) - 1e-9)));
}

void Viewport::put(QPointF place, QPointF point) { corner += place - place_at(point); }

}  // namespace bufscope::ui

#include "ui/canvas/marks.hpp"

#include <QtMath>
#include <cmath>

#include "ui/common/figure.hpp"

namespace bufscope::ui {

constexpr int period = 8;

QBrush hatch_brush(const QColor& ground, const QColor& stripes, bool crossed) {
  // Filling goes span by span, so a wide texture is much faster than one of a single period.
  QImage texture(32 * period, period, QImage::Format_RGB32);
  for (int y = 0; y < texture.height(); ++y) {
    auto* line = reinterpret_cast<QRgb*>(texture.scanLine(y));
    for (int x = 0; x < texture.width(); ++x) {
      line[x] = ((x + y) % period == 0 || (crossed && x % period == y) ? stripes : ground).rgb();
    }
  }
  return {texture};
}

void fill_hatched(QPainter& painter, const QRectF& box, const QBrush& brush) {
  if (!drawing_figure() || brush.style() != Qt::TexturePattern || box.isEmpty()) return painter.fillRect(box, brush);
  const QImage texture = brush.textureImage();
  painter.fillRect(box, texture.pixelColor(1, 0));
  QList<QLineF> lines;
  // Along each line, x + y or x − y is a multiple of the period.
  for (const int slope : texture.pixel(1, 1) == texture.pixel(0, 0) ? QList{1, -1} : QList{1}) {
    const auto [low, high] = std::minmax({slope * box.top(), slope * box.bottom()});
    for (int i = qCeil((box.left() + low) / period); i * period < box.right() + high; ++i) {
      const double sum = i * period;
      const double left = std::max(box.left(), sum - high);
      const double right = std::min(box.right(), sum - low);
      lines << QLineF(left, slope * (sum - left), right, slope * (sum - right));
    }
  }
  painter.save();
  painter.setPen(QPen(texture.pixelColor(0, 0), 0.7));
  painter.drawLines(lines);
  painter.restore();
}

void draw_pixels(QPainter& painter, const QRectF& box, const QImage& image) {
  if (!drawing_figure()) return painter.drawImage(box, image);
  const double width = box.width() / image.width();
  for (int x = 0; x < image.width(); ++x) {
    if (image.pixel(x, 0) != 0)
      painter.fillRect(QRectF(box.left() + x * width, box.top(), width + 0.3, box.height()), image.pixelColor(x, 0));
  }
}

QBrush padding_brush(const Colours& colours) { return hatch_brush(colours.padding, colours.hatch); }

QBrush guard_brush(const Colours& colours) {
  return hatch_brush(colours.guard, mix(colours.guard, colours.text, 0.2), true);
}

void draw_grid(QPainter& painter, const Viewport& viewport, const Region& region, Extent<2> tile, const QColor& colour,
               double least_pixels, int thickness) {
  const Region shown = region.intersected(viewport.visible());
  if (shown.empty()) return;
  const int lead = thickness / 2;
  const QRectF frame = viewport.rect_of(shown).intersected(viewport.area);

  for (const int axis : {0, 1}) {
    if (static_cast<double>(tile[axis]) * (axis == 0 ? viewport.cell.height() : viewport.cell.width()) < least_pixels)
      continue;

    const Int64 first = region.origin[axis] + round_up(shown.origin[axis] - region.origin[axis], tile[axis]);
    for (Int64 line = first; line <= shown.origin[axis] + shown.extent[axis]; line += tile[axis]) {
      const auto place = static_cast<double>(line);
      painter.fillRect(axis == 0
                           ? QRectF(frame.left(), std::round(viewport.y_of(place)) - lead, frame.width(), thickness)
                           : QRectF(std::round(viewport.x_of(place)) - lead, frame.top(), thickness, frame.height()),
                       colour);
    }
  }
}

void draw_tag(QPainter& painter, QPointF anchor, const QString& text, const QColor& ink, const QColor& ground) {
  const QRectF plate(anchor,
                     QSizeF(painter.fontMetrics().horizontalAdvance(text) + 8, painter.fontMetrics().height() + 2));
  painter.fillRect(plate, ground);
  painter.setPen(ink);
  painter.drawText(plate, Qt::AlignCenter, text);
}

}  // namespace bufscope::ui

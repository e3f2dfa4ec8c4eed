#include "ui/memory/memory_marks.hpp"

#include <QPainter>
#include <algorithm>
#include <cmath>

#include "core/geometry/copy_rules.hpp"
#include "ui/canvas/marks.hpp"
#include "ui/common/widgets.hpp"
#include "ui/memory/memory_style.hpp"

namespace bufscope::ui {
namespace {

constexpr std::size_t max_frame_edges = 2000;

/// The least power of two of cells that spans `pixels`.
Int64 tick_step(double pixels, double cell_pixels) {
  Int64 step = 1;
  while (static_cast<double>(step) * cell_pixels < pixels) step *= 2;
  return step;
}

QString row_label(const Layout& layout, Int64 row, bool names_slices) {
  if (!layout.is_volume() || row < 0) return QString("y %1").arg(row);
  const QString y = QString("y %1").arg(row % layout.slice_rows);
  return names_slices ? QString("z %1 ").arg(row / layout.slice_rows) + y : y;
}

/// Returns its top left corner, if any of it is in view.
std::optional<QPointF> draw_rectangle(QPainter& painter, const Viewport& viewport, const Layout& layout,
                                      const Layout& bytes, const QColor& colour) {
  const auto x_of = [&](Int64 byte) {
    return viewport.x_of(static_cast<double>(byte) / static_cast<double>(layout.type.size_bytes()));
  };
  const Region shown = viewport.visible();
  const Int64 step = std::max<Int64>(1, static_cast<Int64>(1 / viewport.cell.height()));
  const Int64 first = layout.locate(bytes.offset_bytes).row;
  const Int64 end = std::min(layout.locate(bytes.end_bytes() - 1).row + 1, shown.bottom());
  QColor tint = colour;
  tint.setAlpha(90);
  std::optional<QPointF> corner;
  for (Int64 row = std::max(first, shown.top()); row < end; row += step) {
    const QRectF band = viewport.rect_of({Index<2>(row, 0), Extent<2>(std::min(step, end - row), 1)});
    for (const auto& [from, to] : stretches_in_row(bytes, layout, row)) {
      const QRectF box =
          QRectF(QPointF(x_of(from), band.top()), QPointF(x_of(to), band.bottom())).intersected(viewport.area);
      if (box.isEmpty()) continue;
      painter.fillRect(box, tint);
      for (const double x : {x_of(from), x_of(to) - 2})
        painter.fillRect(QRectF(x, box.top(), 2, box.height()).intersected(viewport.area), colour);
      if (row == first) painter.fillRect(QRectF(box.left(), box.top(), box.width(), 2), colour);
      if (row + step >= end) painter.fillRect(QRectF(box.left(), box.bottom() - 2, box.width(), 2), colour);
      if (!corner) corner = box.topLeft();
    }
  }
  return corner;
}

}  // namespace

QMarginsF ruler_margins(const Layout& layout, const Region& bounds, bool names_slices) {
  const QFontMetrics metrics(small_font());
  int widest = 0;
  for (const Int64 row : {bounds.top(), layout.height() - 1, bounds.bottom()})
    widest = std::max(widest, metrics.horizontalAdvance(row_label(layout, row, names_slices)));
  return {widest + 12.0, 2.0 * metrics.height() + 2, 2, 2};
}

void draw_column_ruler(QPainter& painter, const Viewport& viewport, const Layout& layout, const Region& bounds,
                       bool names_bytes, const Colours& colours) {
  painter.setFont(small_font());
  const QFontMetrics metrics = painter.fontMetrics();
  const QRectF& area = viewport.area;
  const Region shown = bounds.intersected(viewport.visible());
  const auto offset_label = [&](Int64 column) { return QString("+%1 B").arg(column * layout.type.size_bytes()); };

  const Int64 across = tick_step(metrics.horizontalAdvance(offset_label(shown.right())) + 7, viewport.cell.width());
  for (Int64 column = round_up(shown.left(), across); column < shown.right(); column += across) {
    const double x = std::round(viewport.x_of(static_cast<double>(column)));
    if (x < area.left() - 1 || x + 3 + metrics.horizontalAdvance(offset_label(column)) > area.right()) continue;
    painter.fillRect(QRectF(x, 2, 1, area.top() - 2), colours.rule);
    painter.setPen(colours.text);
    if (column < layout.width()) painter.drawText(QPointF(x + 3, metrics.ascent() + 1), QString("x %1").arg(column));
    painter.setPen(colours.faint_text);
    if (names_bytes) painter.drawText(QPointF(x + 3, metrics.height() + metrics.ascent()), offset_label(column));
  }
}

void draw_row_ruler(QPainter& painter, const Viewport& viewport, const Layout& layout, const Region& bounds,
                    bool names_slices, const Colours& colours) {
  painter.setFont(small_font());
  const QFontMetrics metrics = painter.fontMetrics();
  const QRectF& area = viewport.area;
  const Region shown = bounds.intersected(viewport.visible());
  const Int64 origin = layout.is_volume() && !names_slices ? bounds.top() : 0;
  const Int64 down = tick_step(metrics.height() * 1.5, viewport.cell.height());
  for (Int64 row = origin + round_up(shown.top() - origin, down); row < shown.bottom(); row += down) {
    const double y = viewport.y_of(static_cast<double>(row) + 0.5);
    if (y < area.top() || y + metrics.height() / 2.0 > area.bottom() + 2) continue;
    painter.fillRect(QRectF(area.left() - 4, std::floor(y), 4, 1), colours.hatch);
    painter.setPen(layout.has_element(Index<2>(row, 0)) ? colours.text : colours.faint_text);
    painter.drawText(QRectF(0, y - metrics.height(), area.left() - 7, 2 * metrics.height()),
                     Qt::AlignRight | Qt::AlignVCenter, row_label(layout, row, names_slices));
  }
}

void draw_wrapped_rulers(QPainter& painter, const Viewport& viewport, const Wrapping& wrapping, const Region& places,
                         const Colours& colours) {
  painter.setFont(small_font());
  const QFontMetrics metrics = painter.fontMetrics();
  const QRectF& area = viewport.area;
  const Region shown = places.intersected(viewport.visible());
  painter.setPen(colours.text);
  const int label_width = metrics.horizontalAdvance(QString("+%1").arg(shown.right()));
  const Int64 across = tick_step(label_width + 12, viewport.cell.width());
  for (Int64 column = round_up(shown.left(), across); column < shown.right(); column += across) {
    const double x = std::round(viewport.x_of(static_cast<double>(column)));
    if (x < area.left() - 1 || x + 3 + label_width > area.right()) continue;
    painter.fillRect(QRectF(x, 2, 1, area.top() - 2), colours.rule);
    painter.drawText(QPointF(x + 3, metrics.ascent() + 1), QString("+%1").arg(column));
  }
  const Int64 down = tick_step(metrics.height() * 1.5, viewport.cell.height());
  for (Int64 line = round_up(shown.top(), down); line < shown.bottom(); line += down) {
    const double y = viewport.y_of(static_cast<double>(line) + 0.5);
    if (y < area.top() || y + metrics.height() / 2.0 > area.bottom() + 2) continue;
    painter.fillRect(QRectF(area.left() - 4, std::floor(y), 4, 1), colours.hatch);
    painter.drawText(QRectF(0, y - metrics.height(), area.left() - 7, 2 * metrics.height()),
                     Qt::AlignRight | Qt::AlignVCenter, QString("x %1").arg(line * wrapping.width()));
  }
}

void draw_banks(QPainter& painter, const Viewport& viewport, const Layout& layout, Int64 first_byte,
                const std::optional<Index<2>>& picked, const Colours& colours) {
  const auto bank_of = [&](Index<2> cell) { return (first_byte + layout.offset_of(cell)) / bank_bytes % shared_banks; };
  const Region shown = viewport.visible().intersected({{}, layout.extent});
  QFont font = small_font();
  font.setPixelSize(9);
  painter.setFont(font);
  painter.setBrush(Qt::NoBrush);
  for (Int64 y = shown.top(); y < shown.bottom(); ++y) {
    for (Int64 x = shown.left(); x < shown.right(); ++x) {
      const QRectF box = viewport.rect_of(Index<2>(y, x));
      const Int64 bank = bank_of(Index<2>(y, x));
      if (box.width() >= 13 && box.height() >= 11) {
        const QRectF corner(box.topLeft() + QPointF(1, 1), QSizeF(12, 9));
        painter.fillRect(corner, colours.background);
        painter.setPen(colours.text);
        painter.drawText(corner, Qt::AlignCenter, QString::number(bank));
      }
      painter.setPen(QPen(colours.guess, 2));
      if (bank == bank_of(picked.value_or(Index<2>()))) painter.drawRect(box);
    }
  }
}

void draw_slice_lines(QPainter& painter, const Viewport& viewport, const Layout& layout, const Colours& colours) {
  if (!layout.is_volume() || static_cast<double>(layout.slice_rows) * viewport.cell.height() < 5) return;
  const Region shown = viewport.visible();
  const double right =
      viewport.x_of(static_cast<double>(layout.pitch_bytes) / static_cast<double>(layout.type.size_bytes()));
  for (Int64 row = round_up(std::max<Int64>(shown.top(), 1), layout.slice_rows);
       row < std::min(shown.bottom(), layout.height()); row += layout.slice_rows) {
    const double y = std::round(viewport.y_of(static_cast<double>(row)));
    painter.fillRect(QRectF(QPointF(viewport.x_of(0), y), QPointF(right, y + 1)).intersected(viewport.area),
                     colours.text);
  }
}

void draw_boundaries(QPainter& painter, const Viewport& viewport, const Layout& layout, const Region& bounds,
                     Int64 unit_bytes, int thickness) {
  const Region shown = bounds.intersected(viewport.visible());
  const auto element_bytes = static_cast<double>(layout.type.size_bytes());
  const double spacing = viewport.cell.width() * static_cast<double>(unit_bytes) / element_bytes;
  // When every row starts on a boundary, one line serves them all.
  const Int64 rows_per_line = layout.pitch_bytes % unit_bytes == 0 ? shown.extent[0] : 1;
  if (shown.empty() || spacing < 5.0 * thickness + 3 || (rows_per_line == 1 && spacing * viewport.cell.height() < 400))
    return;
  const Int64 first_byte = shown.left() * layout.type.size_bytes();
  const Int64 end_byte = std::min(shown.right() * layout.type.size_bytes(), layout.pitch_bytes);
  for (Int64 row = shown.top(); row < shown.bottom(); row += rows_per_line) {
    const Int64 row_start = layout.offset_of(Index<2>(row, 0));
    const QRectF band = viewport.rect_of({Index<2>(row, 0), Extent<2>(rows_per_line, 1)});
    for (Int64 byte = round_up(row_start + first_byte, unit_bytes) - row_start; byte < end_byte; byte += unit_bytes) {
      const double x =
          std::round(viewport.x_of(static_cast<double>(byte) / element_bytes)) - std::floor(thickness / 2.0);
      // The dark edge keeps the line visible on light cells.
      painter.fillRect(QRectF(x, band.top(), thickness + 1, band.height()), Qt::black);
      painter.fillRect(QRectF(x, band.top(), thickness, band.height()), QColor(sector_line_colour));
    }
  }
}

void draw_frames(QPainter& painter, const Viewport& viewport, const Pyramid& pyramid, std::uint32_t flags,
                 const QColor& colour) {
  if (viewport.level_for(4) == 0) return;
  const int wanted = viewport.level_for(12) - pyramid.front().level;
  if (wanted < 0) return;
  const CellBlock& block = pyramid[std::min<Int64>(wanted, std::ssize(pyramid) - 1)];
  const Region squares = at_level(viewport.visible(), block.level).intersected(block.region);
  const auto marked = [&](Int64 y, Int64 x) {
    return squares.contains(Index<2>(y, x)) && block.at(Index<2>(y, x)).has(flags);
  };
  const Int64 side = Int64{1} << block.level;
  std::vector<QRectF> edges;
  for (Int64 y = squares.top(); y < squares.bottom(); ++y) {
    for (Int64 x = squares.left(); x < squares.right(); ++x) {
      if (!marked(y, x)) continue;
      // Without its sides, a frame's top would look like a marked row.
      const QRectF box = viewport.rect_of({Index<2>(y, x) * side, Extent<2>(side, side)})
                             .adjusted(-2, -2, 2, 2)
                             .intersected(viewport.area);
      if (!marked(y - 1, x)) edges.emplace_back(box.left(), box.top(), box.width(), 2);
      if (!marked(y + 1, x)) edges.emplace_back(box.left(), box.bottom() - 2, box.width(), 2);
      if (!marked(y, x - 1)) edges.emplace_back(box.left(), box.top(), 2, box.height());
      if (!marked(y, x + 1)) edges.emplace_back(box.right() - 2, box.top(), 2, box.height());
    }
    constexpr std::size_t few_edges = 16;
    if (edges.size() > (viewport.level_for(2) == 0 ? few_edges : max_frame_edges)) return;  // So many are plain to see.
  }
  for (const QRectF& edge : edges) painter.fillRect(edge, colour);
}

QPen footstep_pen(bool written) {
  return written ? QPen(QColor(0xFF, 0x5C, 0xF4), 2) : QPen(Qt::white, 2, Qt::DotLine);
}

void draw_footprint(QPainter& painter, const Viewport& viewport, const Layout& layout,
                    const std::vector<Footstep>& footprint) {
  constexpr double least_side = 9;
  std::array<QList<QRectF>, 2> frames;
  for (const Footstep& step : footprint) {
    const Index<2> first = layout.cell_at(step.offset);
    const Index<2> last = layout.cell_at(step.offset + step.size - 1);
    const Region cells{first, Extent<2>(1, last[0] == first[0] ? last[1] - first[1] + 1 : 1)};
    if (cells.intersected(viewport.visible()).empty()) continue;
    // Inside the picked cell's frame at the top and the bottom. At the sides the digits need the room.
    const QRectF exact = viewport.rect_of(cells).adjusted(0, 3, 0, -3);
    QRectF frame({}, exact.size().expandedTo({least_side, least_side}));
    frame.moveCenter(exact.center());
    QList<QRectF>& alike = frames[step.written ? 1 : 0];
    if (alike.empty() || (alike.back().center() - frame.center()).manhattanLength() >= least_side) alike << frame;
  }
  painter.setBrush(Qt::NoBrush);
  painter.setPen(QPen(Qt::black, 3));
  for (const QList<QRectF>& alike : frames) painter.drawRects(alike);
  // A cell that was both read and written has the dots of the one on the line of the other.
  for (const bool written : {true, false}) {
    painter.setPen(footstep_pen(written));
    painter.drawRects(frames[written ? 1 : 0]);
  }
}

void draw_copy_side(QPainter& painter, const Viewport& viewport, const Layout& layout, const CopySide& side,
                    const QString& name, const QColor& colour, const Colours& colours) {
  constexpr Int64 most_slices = 512;
  std::optional<QPointF> corner;
  for (Int64 z = 0; z < side.slices; z += ceil_div(side.slices, most_slices)) {
    const std::optional<QPointF> drawn = draw_rectangle(painter, viewport, layout, side.slice(z), colour);
    if (!corner) corner = drawn;
  }
  painter.setFont(small_font());
  if (corner && !name.isEmpty())
    draw_tag(painter, {std::min(corner->x() + 3, viewport.area.right() - 70), corner->y() + 3}, name, colour,
             colours.background);
}

void draw_copy(QPainter& painter, const Viewport& viewport, const Layout& layout, const TransferSides& copy,
               const std::string& allocation, const Colours& colours) {
  if (copy.from.name == allocation)
    draw_copy_side(painter, viewport, layout, copy.from, copy.is_a_texture ? "texture" : "copy from",
                   colours.predicate_on, colours);
  if (copy.to.name == allocation)
    draw_copy_side(painter, viewport, layout, copy.to, "copy to", colours.accent, colours);
}

void draw_views(QPainter& painter, const Viewport& viewport, const BufferScene& scene, const Colours& colours) {
  painter.setFont(small_font());
  painter.setBrush(Qt::NoBrush);
  for (const auto& [name, region] : scene.views()) {
    const QRectF frame = viewport.rect_of(region).intersected(viewport.area.adjusted(-4, -4, 4, 4));
    if (frame.isEmpty()) continue;
    painter.setPen(QPen(colours.background, 2));
    painter.drawRect(frame);
    painter.setPen(QPen(colours.accent, 2, Qt::DashLine));
    painter.drawRect(frame);
    const double above = frame.top() - painter.fontMetrics().height() - 3;
    draw_tag(painter, {std::max(frame.left(), viewport.area.left()), std::max(above, viewport.area.top())}, qstr(name),
             colours.accent, colours.background);
  }
}

}  // namespace bufscope::ui

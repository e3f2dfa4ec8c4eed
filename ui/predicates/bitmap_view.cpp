#include "ui/predicates/bitmap_view.hpp"

#include "core/geometry/launch_shape.hpp"
#include "ui/canvas/marks.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"

namespace bufscope::ui {

BitmapView::BitmapView() : CellCanvas("Predicate bitmap") {
  setMinimumSize(100, 50);
  setToolTip(tooltip("One predicate for each element. Zoom, drag and click as in Memory."));
  on_palette_change(*this, [this] { update_colours(); });
}

void BitmapView::display(const CellData& bitmap, Extent<2> tile, Extent<2> covered) {
  const bool new_extent = !bitmap_.source || bitmap.source->bounds() != bitmap_.source->bounds();
  bitmap_ = bitmap;
  tile_ = tile;
  covered_ = covered;
  update_colours();
  update_grid();
  if (new_extent) fit();
}

void BitmapView::update_grid() {
  const Region bounds = bitmap_.source->bounds();
  const QFontMetrics metrics(small_font());
  const double left = has_axes() ? metrics.horizontalAdvance(QString("y %1").arg(covered_[0])) + 8 : 2;
  const double top = has_axes() ? metrics.height() + 4 : 2;
  set_grid({bounds, {{}, bounds.extent.tile(tile_).pad()}, {left, top, 2, 2}, 48});
}

void BitmapView::resizeEvent(QResizeEvent* event) {
  CellCanvas::resizeEvent(event);
  if (bitmap_.source) update_grid();
}

/// Names the first and the last column and row in view.
void BitmapView::draw_axes(QPainter& painter) const {
  const Region shown = viewport().visible().intersected(grid().home);
  if (shown.empty()) return;
  const QRectF box = viewport().rect_of(shown).intersected(viewport().area);
  const double line = QFontMetrics(small_font()).height();
  const QRectF above(box.left(), box.top() - line - 2, box.width(), line);
  const QRectF beside(0, box.top(), box.left() - 4, std::max(box.height(), line));
  painter.setFont(small_font());
  painter.setPen(palette().color(QPalette::Text));
  painter.drawText(above, Qt::AlignLeft, QString("x %1").arg(shown.left()));
  painter.drawText(beside, Qt::AlignRight | Qt::AlignTop, QString("y %1").arg(shown.top()));
  if (box.width() > 8 * line) painter.drawText(above, Qt::AlignRight, QString("x %1").arg(shown.right() - 1));
  if (box.height() > 2 * line)
    painter.drawText(beside, Qt::AlignRight | Qt::AlignBottom, QString("y %1").arg(shown.bottom() - 1));
}

void BitmapView::set_word_length(int predicates) {
  word_length_ = predicates;
  update();
}

std::vector<LegendItem> BitmapView::legend() const {
  const Colours colours(palette());
  return {{"on", "The kernel works on this element.", colours.predicate_on},
          {"off", "The kernel leaves this element alone.", colours.neutral},
          {"past the edge", "Threads of the last blocks that have no element. The kernel's guard turns them off.",
           padding_brush(colours)},
          {"tile", "What one thread block covers. Zoom in if tiles are too small to draw.", Qt::NoBrush,
           colours.faint_text}};
}

void BitmapView::update_colours() {
  const Colours colours(palette());
  std::array<QRgb, 17> shares{};
  for (int i = 0; i <= 16; ++i) shares[i] = mix(colours.neutral, colours.predicate_on, i / 16.0).rgb();
  picture().show(bitmap_, [shares](std::span<const Cell> cells, QRgb* out) {
    // A square with one exception must not look like one with none.
    for (const Cell& cell : cells) {
      const bool mixed = cell.values[1] != cell.values[2];
      *out++ =
          !cell.has(Cell::has_value)
              ? 0
              : shares[mixed ? 4 + static_cast<int>(cell.values[0] * 8.9F) : static_cast<int>(cell.values[1]) * 16];
    }
  });
}

void BitmapView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  const Colours colours(palette());
  painter.fillRect(rect(), colours.background);
  if (!bitmap_.source) return;
  const Viewport& view = viewport();
  if (has_axes()) draw_axes(painter);
  painter.setClipRect(view.area.adjusted(-2, -2, 2, 2));
  fill_hatched(painter, view.rect_of({{}, covered_}).intersected(view.area), padding_brush(colours));
  picture().draw(painter, view, grid().bounds, level());
  draw_grid(painter, view, grid().home, Extent<2>(1, 1), colours.background, 7);
  const Extent<2> warp(std::max<Int64>(warp_lanes / tile_[1], 1), std::min<Int64>(tile_[1], warp_lanes));
  if (shows_warps_ && warp.size() == warp_lanes && tile_[1] % warp[1] == 0 && tile_[0] % warp[0] == 0)
    draw_grid(painter, view, {{}, covered_}, warp, colours.guess, 10, 3);
  QColor tile_line = colours.text;
  tile_line.setAlpha(view.level_for(7) == 0 ? 200 : 70);
  draw_grid(painter, view, {{}, covered_}, tile_, tile_line, 3);
  if (const auto& cell = picked_cell(); cell && view.level_for(3) == 0) {
    const Region word{Index<2>((*cell)[0], (*cell)[1] / word_length_ * word_length_), Extent<2>(1, word_length_)};
    painter.setPen(QPen(colours.accent, 2));
    painter.drawRect(view.rect_of(word.intersected(grid().bounds)));
  }
  draw_picked(painter);
}

}  // namespace bufscope::ui

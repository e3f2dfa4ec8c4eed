#include "ui/pitches/rows_view.hpp"

#include <QPainter>
#include <bit>
#include <numeric>

#include "ui/canvas/marks.hpp"
#include "ui/common/widgets.hpp"

namespace bufscope::ui {
namespace {

constexpr Int64 cell_bytes = 16;

constexpr Int64 home_bytes = 256;

QColor element_colour(const Colours& colours) { return mix(colours.background, colours.accent, 0.4); }

}  // namespace

RowsView::RowsView() : CellCanvas("Rows") {
  setMinimumSize(90, 60);
  setFont(small_font());
  setToolTip(
      tooltip("Each row, from the cache line that it starts in. Zoom and drag as in Memory; the others follow. Click "
              "to choose a column."));
}

void RowsView::display(const Layout& layout, const DeviceInfo& device, Int64 column) {
  layout_ = layout;
  sets_ = CacheSets(device);
  line_bytes_ = line_bytes_of(device);
  column_ = column;
  update_grid();
}

void RowsView::update_grid() {
  const Layout& layout = layout_;
  const double ruler = fontMetrics().height() + 2;
  const Int64 home_rows = std::max<Int64>(static_cast<Int64>((height() - 2) / ruler) - 1, 1);
  set_grid({.bounds = {{},
                       Extent<2>(std::max(layout.height(), home_rows),
                                 ceil_div(std::max(line_bytes_ + layout.pitch_bytes, home_bytes), cell_bytes))},
            .home = {{}, Extent<2>(home_rows, home_bytes / cell_bytes)},
            .margins = {fontMetrics().horizontalAdvance(QString::number(layout.height())) + 8.0, ruler, 2, 2},
            .max_zoom = 128,
            .short_row = ruler,
            .tall_row = ruler});
}

void RowsView::resizeEvent(QResizeEvent* /*event*/) {
  if (line_bytes_ > 0) update_grid();
}

Int64 RowsView::column_at(Index<2> cell) const {
  return std::clamp<Int64>(
      ceil_div(std::max<Int64>(cell[1] * cell_bytes - indent_of(cell[0]), 0), layout_.type.size_bytes()), 0,
      layout_.width() - 1);
}

std::vector<LegendItem> RowsView::legend() const {
  const Colours colours(palette());
  std::vector<LegendItem> items{
      {"row", "A row's elements. To their left, in the same line, lies the row before.", element_colour(colours)},
      {"padding", "Bytes between a row's last element and the next row.", padding_brush(colours)},
      {"column", "The chosen column's element in each row.", colours.guess},
      {"32 B sector", "The unit in which an NVIDIA GPU fetches memory.", Qt::NoBrush, QPen(colours.hatch, 1)},
      {QString("%1 B line").arg(line_bytes_), "This device's cache line.", Qt::NoBrush, QPen(colours.text, 2)}};
  if (sets_.count > 0) {
    items.push_back({"lines that a set holds",
                     "Each bar is a set of the first-level cache. The numbers in the rows are their lines' sets.",
                     colours.accent});
    items.push_back({"lines too many", "These push each other out of the cache when a kernel walks down the column.",
                     colours.finding});
  }
  return items;
}

double RowsView::x_of(Int64 byte) const {
  return std::round(std::clamp(viewport().x_of(static_cast<double>(byte) / cell_bytes), -1e4, 1e5));
}

void RowsView::draw_row(QPainter& painter, const Colours& colours, Int64 row) const {
  const QRectF band = viewport().rect_of(Index<2>(row, 0));
  const Int64 indent = indent_of(row);
  const auto fill = [&](Int64 first, Int64 count, const QBrush& brush, double least) {
    painter.fillRect(
        QRectF(x_of(indent + first), band.top(), std::max(x_of(indent + first + count) - x_of(indent + first), least),
               band.height() - (band.height() > 4 ? 1 : 0))
            .intersected(viewport().area),
        brush);
  };
  fill(0, layout_.row_bytes(), element_colour(colours), 1);
  if (layout_.pitch_bytes > layout_.row_bytes())
    fill(layout_.row_bytes(), layout_.pitch_bytes - layout_.row_bytes(), padding_brush(colours), 1);
  fill(column_ * layout_.type.size_bytes(), layout_.type.size_bytes(), colours.guess, 3);
  if (sets_.count == 0 || band.height() < fontMetrics().ascent() - 2 ||
      viewport().cell.width() * static_cast<double>(line_bytes_) < 24 * cell_bytes)
    return;
  const Region shown = viewport().visible();
  const Int64 end = std::min(shown.right() * cell_bytes, indent + layout_.pitch_bytes);
  painter.setPen(colours.text);
  for (Int64 byte = std::max<Int64>(shown.left(), 0) * cell_bytes / line_bytes_ * line_bytes_; byte < end;
       byte += line_bytes_) {
    painter.drawText(QRectF(x_of(byte), band.top() - 4, x_of(byte + line_bytes_) - x_of(byte) - 4, band.height() + 8),
                     Qt::AlignRight | Qt::AlignVCenter,
                     (x_of(byte + line_bytes_) - x_of(byte) > 56 ? "set " : "") +
                         QString::number(sets_.set_of(layout_.offset_of(Index<2>(row, 0)) - indent + byte)));
  }
}

void RowsView::draw_rulers(QPainter& painter, const Colours& colours, const Region& shown) const {
  const Viewport& view = viewport();
  painter.setPen(colours.faint_text);
  const auto rows_apart = static_cast<Int64>(
      std::bit_ceil(static_cast<unsigned>(std::ceil((fontMetrics().ascent() - 1) / view.cell.height()))));
  for (Int64 row = ceil_div(shown.top(), rows_apart) * rows_apart; row < shown.bottom(); row += rows_apart) {
    const double middle = view.rect_of(Index<2>(row, 0)).center().y();
    if (middle > view.area.top() && middle + fontMetrics().ascent() / 2.0 < view.area.bottom())
      painter.drawText(QRectF(0, middle - 10, view.area.left() - 4, 20), Qt::AlignRight | Qt::AlignVCenter,
                       QString::number(row));
  }
  const Int64 bytes_apart = std::max(
      sector_bytes, static_cast<Int64>(std::bit_ceil(static_cast<unsigned>(50 * cell_bytes / view.cell.width()))));
  for (Int64 byte = ceil_div(shown.left() * cell_bytes, bytes_apart) * bytes_apart; byte < shown.right() * cell_bytes;
       byte += bytes_apart) {
    const QString text = QString("%1 B").arg(byte);
    if (x_of(byte) >= view.area.left() - 1 && x_of(byte) + fontMetrics().horizontalAdvance(text) < width())
      painter.drawText(QPointF(x_of(byte), view.area.top() - 4), text);
  }
}

void RowsView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  const Colours colours(palette());
  painter.fillRect(rect(), colours.background);
  if (line_bytes_ == 0) return;
  const Region rows{{}, Extent<2>(layout_.height(), grid().bounds.extent[1])};
  const Region shown = viewport().visible().intersected(rows);
  draw_rulers(painter, colours, shown);
  painter.setClipRect(viewport().area);
  for (Int64 row = shown.top(); row < shown.bottom(); ++row) draw_row(painter, colours, row);
  draw_grid(painter, viewport(), rows, Extent<2>(layout_.height(), sector_bytes / cell_bytes), colours.hatch, 5);
  draw_grid(painter, viewport(), rows, Extent<2>(layout_.height(), line_bytes_ / cell_bytes), colours.text, 10, 2);
}

SetsStrip::SetsStrip() {
  setObjectName("Cache sets");
  setFixedHeight(24);
  setToolTip(
      tooltip("A bar for each set of the first-level cache: how many of the column's lines fall into it, on a "
              "square-root scale."));
}

void SetsStrip::display(std::vector<Int64> lines, Int64 ways) {
  lines_ = std::move(lines);
  ways_ = ways;
  setVisible(!lines_.empty());
  update();
}

void SetsStrip::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  const Colours colours(palette());
  painter.fillRect(rect(), colours.background);
  // All strips of one buffer share a scale, on which the whole column in one set fills the height.
  const auto all = static_cast<double>(std::accumulate(lines_.begin(), lines_.end(), Int64{0}));
  const double wide = static_cast<double>(width()) / static_cast<double>(lines_.size());
  for (std::size_t set = 0; set < lines_.size(); ++set) {
    for (const auto& [count, colour] :
         {std::pair(lines_[set], colours.finding), std::pair(std::min(lines_[set], ways_), colours.accent)}) {
      const double tall = std::ceil(height() * std::sqrt(static_cast<double>(count) / all));
      painter.fillRect(QRectF(wide * static_cast<double>(set), height() - tall, std::max(wide - 1, 1.0), tall), colour);
    }
  }
}

}  // namespace bufscope::ui

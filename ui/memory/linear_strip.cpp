#include "ui/memory/linear_strip.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <QVariant>

#include "ui/canvas/marks.hpp"
#include "ui/common/widgets.hpp"

namespace bufscope::ui {
namespace {

constexpr Int64 row_count = 4;
/// Few enough that each gets a pixel in a narrow window.
constexpr Int64 max_cells_per_row = 128;
constexpr int bar_height = 12;

}  // namespace

LinearStrip::LinearStrip() {
  name_control(*this, "Linear strip",
               "The rows around the picked cell as they lie in memory: one after the other, each followed by its "
               "padding. Click to pick a cell.");
  setFont(small_font());
  const auto fit_text = [this] { setFixedHeight(fontMetrics().height() + bar_height + 4); };
  on_palette_change(*this, fit_text);
  fit_text();
}

void LinearStrip::display(const MemoryModel& model, Index<2> focus, bool picked) {
  shape_ = model.shape();
  style_ = model.style();
  picked_ = picked ? std::optional(focus) : std::nullopt;
  update();
  if (!shape_) return;
  const Region bounds = cell_bounds(shape_->layout, shape_->footprint);
  const Int64 top = std::clamp(focus[0] - 1, bounds.top(), std::max(bounds.top(), bounds.bottom() - row_count));
  const Region rows = bounds.intersected({Index<2>(top, 0), Extent<2>(row_count, bounds.right())});
  const std::shared_ptr<const BufferScene>& shown = model.shown().scene;
  const auto scene = shown && shown->layout() == shape_->layout && shown->bounds() == bounds ? shown : nullptr;
  if (rows == rows_ && scene == scene_) return;
  rows_ = rows;
  scene_ = scene;
  cells_.clear();
  if (!scene) return job_.cancel();
  job_.start(
      [scene, rows](const std::stop_token& stop) {
        return summarise_rows(*scene, rows, std::min(rows.extent[1], max_cells_per_row), stop);
      },
      [this](std::vector<Cell> cells) {
        cells_ = std::move(cells);
        update();
      });
}

QRectF LinearStrip::bar() const {
  const int left = fontMetrics().horizontalAdvance("linear") + 10;
  return QRect(left, height() - bar_height - 2, width() - left - 2, bar_height);
}

double LinearStrip::x_of(Int64 offset) const {
  const Layout& layout = shape_->layout;
  const auto share = static_cast<double>(offset - layout.offset_of(rows_.origin)) /
                     static_cast<double>(rows_.extent[0] * layout.pitch_bytes);
  return bar().left() + share * bar().width();
}

void LinearStrip::draw_row(QPainter& painter, Int64 row, const Colours& colours) const {
  const Layout& layout = shape_->layout;
  const Int64 start = layout.offset_of(Index<2>(row, 0));
  const auto span = [&](Int64 bytes) {
    return QRectF(QPointF(x_of(start), bar().top()), QPointF(x_of(start + bytes), bar().bottom()));
  };
  const bool in_guard = row < 0 || row >= layout.height();
  fill_hatched(painter, span(layout.pitch_bytes), in_guard ? guard_brush(colours) : padding_brush(colours));
  if (layout.has_element(Index<2>(row, 0))) painter.fillRect(span(layout.row_bytes()), colours.neutral);
  if (!cells_.empty()) {
    const Int64 count = std::ssize(cells_) / rows_.extent[0];
    QImage line(static_cast<int>(count), 1, QImage::Format_ARGB32_Premultiplied);
    memory_colouring(style_, colours, scene_->in_colour())(
        std::span(cells_).subspan((row - rows_.top()) * count, count), reinterpret_cast<QRgb*>(line.bits()));
    draw_pixels(painter, span(rows_.extent[1] * layout.type.size_bytes()), line);
  }
  painter.fillRect(QRectF(std::round(x_of(start)), 2, 1, height() - 4), colours.faint_text);
  const QString label = QString("row %1 · %2 B").arg(row).arg(start);
  const int room = static_cast<int>(span(layout.pitch_bytes).width()) - 6;
  painter.setPen(colours.faint_text);
  painter.drawText(QPointF(x_of(start) + 4, fontMetrics().ascent()),
                   fontMetrics().horizontalAdvance(label) <= room ? label : QString("row %1").arg(row));
}

void LinearStrip::paintEvent(QPaintEvent* /*event*/) {
  if (!shape_) return;
  QPainter painter(this);
  const Colours colours(palette());
  painter.setPen(colours.faint_text);
  painter.drawText(QRectF(2, bar().top() - 4, bar().left(), bar_height + 8), Qt::AlignVCenter, "linear");
  for (Int64 row = rows_.top(); row < rows_.bottom(); ++row) draw_row(painter, row, colours);
  if (!picked_ || !rows_.contains(*picked_)) return;
  const Int64 offset = shape_->layout.offset_of(*picked_);
  const double left = x_of(offset);
  painter.setPen(QPen(colours.text, 2));
  painter.drawRect(
      QRectF(left - 1, bar().top() - 1, x_of(offset + shape_->layout.type.size_bytes()) - left + 2, bar_height + 2));
}

void LinearStrip::mousePressEvent(QMouseEvent* event) {
  const double share = (event->position().x() - bar().left()) / bar().width();
  if (!shape_ || share < 0 || share >= 1) return;
  const Layout& layout = shape_->layout;
  emit picked(layout.cell_at(layout.offset_of(rows_.origin) +
                             static_cast<Int64>(share * static_cast<double>(rows_.extent[0] * layout.pitch_bytes))));
}

}  // namespace bufscope::ui

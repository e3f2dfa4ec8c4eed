#include "ui/memory/range_bar.hpp"

#include <QGuiApplication>
#include <QMouseEvent>
#include <QPainter>
#include <algorithm>
#include <cmath>

#include "ui/common/figure.hpp"
#include "ui/common/widgets.hpp"
#include "ui/memory/memory_style.hpp"

namespace bufscope::ui {
namespace {

constexpr int scale_height = 7;

QString number_text(double value) {
  return QString::number(value, 'g', std::abs(value) >= 1e3 && std::abs(value) < 1e6 ? 6 : 3);
}

}  // namespace

RangeBar::RangeBar() {
  name_control(*this, "Value range");
  setFont(small_font());
  setMinimumSize(220, 26);
  setMaximumWidth(380);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  setCursor(Qt::SizeHorCursor);
  setFocusPolicy(Qt::TabFocus);
}

void RangeBar::display(const Histogram& histogram, ValueRange range, bool in_colour) {
  histogram_ = histogram;
  range_ = range;
  // The track spans the histogram, and any more that the colours do. While a handle is held it stays as it is.
  if (QGuiApplication::mouseButtons() == Qt::NoButton || !underMouse())
    all_ = {std::min(histogram.range.low, range.low), std::max(histogram.range.high, range.high)};
  in_colour_ = in_colour;
  setToolTip(tooltip(
      QString("How often each value occurs%1, from %2 to %3, on a square-root scale. Drag a handle to "
              "choose which values the colours span. Left and Right move the low one, Down and Up the high one.")
          .arg(histogram.sampled ? " in a sample of the rows" : "", number_text(histogram.range.low),
               number_text(histogram.range.high))));
  update();
}

QRectF RangeBar::track() const {
  const int label_width = fontMetrics().horizontalAdvance("-0.00e+00") + 6;
  return QRectF(rect()).adjusted(label_width, 1, -label_width, -1);
}

double RangeBar::x_of(double value) const {
  return track().left() + std::clamp((value - all_.low) / (all_.high - all_.low), 0.0, 1.0) * track().width();
}

void RangeBar::paintEvent(QPaintEvent* /*event*/) {
  if (histogram_.bins.empty()) return;
  QPainter painter(this);
  const Colours colours(palette());
  const QRectF box = track();
  const double base = box.bottom() - scale_height;
  const double tallest = std::sqrt(static_cast<double>(std::max<Int64>(std::ranges::max(histogram_.bins), 1)));
  const double bin_width = std::max(x_of(histogram_.range.high) - x_of(histogram_.range.low), 2.0) /
                           static_cast<double>(histogram_.bins.size());
  double left = x_of(histogram_.range.low);
  for (const Int64 count : histogram_.bins) {
    const double height = std::ceil((base - box.top()) * std::sqrt(static_cast<double>(count)) / tallest);
    painter.fillRect(QRectF(left, base - height, std::max(bin_width, 1.0), height), colours.faint_text);
    left += bin_width;
  }

  for (int x = 0; x < box.width(); ++x) {
    const double value = all_.low + (all_.high - all_.low) * (x + 0.5) / box.width();
    const int shade = static_cast<int>(std::clamp(256 * (value - range_.low) / (range_.high - range_.low), 0.0, 255.0));
    painter.fillRect(QRectF(box.left() + x, base + 1, 1, scale_height),
                     in_colour_ ? qRgb(shade, shade, shade) : value_colours()[shade]);
  }

  for (const double end : {range_.low, range_.high}) {
    if (drawing_figure()) break;
    painter.fillRect(QRectF(x_of(end) - 1, 0, 2, height()), colours.accent);
    painter.fillRect(QRectF(x_of(end) - 3, 0, 6, 8), colours.accent);
  }
  painter.setPen(colours.text);
  painter.drawText(QRectF(0, 0, box.left() - 6, height()), Qt::AlignRight | Qt::AlignVCenter, number_text(range_.low));
  painter.drawText(QRectF(box.right() + 6, 0, box.left(), height()), Qt::AlignVCenter, number_text(range_.high));
}

void RangeBar::mousePressEvent(QMouseEvent* event) {
  dragging_low_ = event->position().x() < (x_of(range_.low) + x_of(range_.high)) / 2;
  mouseMoveEvent(event);
}

void RangeBar::mouseMoveEvent(QMouseEvent* event) {
  move_handle(dragging_low_,
              all_.low + (all_.high - all_.low) * (event->position().x() - track().left()) / track().width());
}

void RangeBar::keyPressEvent(QKeyEvent* event) {
  const int key = event->key();
  const bool low = key == Qt::Key_Left || key == Qt::Key_Right;
  if (!low && key != Qt::Key_Down && key != Qt::Key_Up) return QWidget::keyPressEvent(event);
  move_handle(low, (low ? range_.low : range_.high) +
                       (all_.high - all_.low) / (key == Qt::Key_Left || key == Qt::Key_Down ? -50 : 50));
}

void RangeBar::move_handle(bool low, double value) {
  if (histogram_.bins.empty()) return;
  value = std::clamp(value, all_.low, all_.high);
  const double gap = (all_.high - all_.low) / track().width();
  emit range_dragged(low ? ValueRange{value, std::max(range_.high, value + gap)}
                         : ValueRange{std::min(range_.low, value - gap), value});
}

}  // namespace bufscope::ui

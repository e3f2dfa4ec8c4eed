#include "ui/common/legend.hpp"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include "ui/canvas/marks.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"

namespace bufscope::ui {
namespace {

constexpr QSize swatch_size(16, 10);
constexpr int text_gap = 4;
constexpr int item_gap = 10;

}  // namespace

Legend::Legend() {
  setObjectName("legend");
  setFont(small_font());
  QSizePolicy policy(QSizePolicy::Preferred, QSizePolicy::Preferred);
  policy.setHeightForWidth(true);
  setSizePolicy(policy);
  setMinimumHeight(fontMetrics().height());
}

void Legend::set_items(std::vector<LegendItem> items) {
  const int old_height = heightForWidth(width());
  items_ = std::move(items);
  if (heightForWidth(width()) != old_height) updateGeometry();
  update();
}

std::vector<QRect> Legend::arrange(int width) const {
  std::vector<QRect> places;
  QPoint next;
  for (const LegendItem& item : items_) {
    const QSize size(swatch_size.width() + text_gap + fontMetrics().horizontalAdvance(item.name),
                     fontMetrics().height());
    if (next.x() > 0 && next.x() + size.width() > width) next = {0, next.y() + size.height()};
    places.emplace_back(next, size);
    next.rx() += size.width() + item_gap;
  }
  return places;
}

int Legend::heightForWidth(int width) const { return items_.empty() ? 0 : arrange(width).back().bottom() + 1; }

bool Legend::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QWidget::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const std::vector<QRect> places = arrange(width());
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (places[i].contains(help->pos()))
      QToolTip::showText(help->globalPos(), tooltip(items_[i].meaning), this, places[i]);
  }
  return true;
}

void Legend::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  const Colours colours(palette());
  const std::vector<QRect> places = arrange(width());
  for (std::size_t i = 0; i < places.size(); ++i) {
    const LegendItem& item = items_[i];
    const QRect swatch(places[i].topLeft() + QPoint(0, (places[i].height() - swatch_size.height()) / 2), swatch_size);
    painter.setPen(item.fill == Qt::NoBrush ? QPen(Qt::NoPen) : QPen(colours.hatch));
    const bool hatched = item.fill.style() == Qt::TexturePattern;
    if (hatched) fill_hatched(painter, swatch, item.fill);
    painter.setBrush(hatched ? Qt::NoBrush : item.fill);
    painter.drawRect(swatch.adjusted(0, 0, -1, -1));
    painter.setPen(item.line);
    painter.drawLine(swatch.left() + 1, swatch.center().y(), swatch.right() - 1, swatch.center().y());
    painter.setPen(colours.text);
    painter.drawText(places[i], Qt::AlignRight | Qt::AlignVCenter, item.name);
  }
}

}  // namespace bufscope::ui

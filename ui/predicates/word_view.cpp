#include "ui/predicates/word_view.hpp"

#include <fmt/core.h>

#include <QMouseEvent>
#include <QPainter>

#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"

namespace bufscope::ui {
namespace {

constexpr double byte_gap = 6;

bool has_bit(PredicateWord word, int bit) { return ((word >> bit) & 1U) != 0; }

}  // namespace

WordView::WordView() {
  name_control(*this, "Packed word",
               "The word's bits from 31 down to 0, so the first predicate is on the right. A dot is a bit that this "
               "packing leaves unused.");
  setFont(mono_font());
  setFixedHeight(2 * fontMetrics().height() + 4);
  setMinimumWidth(32 * (fontMetrics().horizontalAdvance('0') + 1) + 24);
}

void WordView::display(PredicateWord word, PredicateWord used, int current) {
  word_ = word;
  used_ = used;
  current_ = current;
  setAccessibleDescription(QString("%1").arg(word, 32, 2, QChar('0')));
  update();
}

QRectF WordView::box_of(int bit) const {
  const double width = (this->width() - 3 * byte_gap - 4) / 32;
  const int place = 31 - bit;
  const int gaps = place / 8;
  return {2 + place * width + gaps * byte_gap, 2, width, static_cast<double>(fontMetrics().height())};
}

void WordView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  const Colours colours(palette());
  for (int bit = 0; bit < 32; ++bit) {
    const QColor ground = has_bit(word_, bit) ? colours.predicate_on : colours.neutral;
    if (has_bit(used_, bit)) painter.fillRect(box_of(bit).adjusted(0, 0, -1, 0), ground);
    painter.setPen(!has_bit(used_, bit) ? colours.faint_text : is_dark(ground.rgb()) ? Qt::white : Qt::black);
    painter.drawText(box_of(bit), Qt::AlignCenter, !has_bit(used_, bit) ? "·" : has_bit(word_, bit) ? "1" : "0");
  }
  painter.setPen(colours.faint_text);
  for (int byte = 0; byte < 4; ++byte) {
    const QRectF below = box_of(8 * byte).united(box_of(8 * byte + 7)).translated(0, fontMetrics().height() + 2);
    painter.drawText(below, Qt::AlignCenter, qstr(fmt::format("byte {}: {:02X}", byte, (word_ >> (8 * byte)) & 0xFFU)));
  }
  painter.setPen(QPen(colours.text, 2));
  painter.drawRect(box_of(current_).adjusted(-1, -1, 0, 1));
}

void WordView::mousePressEvent(QMouseEvent* event) {
  for (int bit = 0; bit < 32; ++bit) {
    if (has_bit(used_, bit) && box_of(bit).contains(event->position())) return emit bit_clicked(bit);
  }
}

}  // namespace bufscope::ui

#include "ui/trace/request_view.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <QVariant>
#include <set>

#include "ui/canvas/marks.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"

namespace bufscope::ui {
namespace {

constexpr double margin = 4;
constexpr double lane_height = 14;

QBrush wasted_brush(const Colours& colours) {
  return hatch_brush(mix(colours.background, colours.guess, 0.25), colours.guess);
}

}  // namespace

RequestView::RequestView() {
  name_control(
      *this, "Request view",
      "Above, the warp's 32 lanes. Below, the memory that they touch. Click a lane, or press Left or Right, to "
      "pick its thread.");
  setFont(small_font());
  setMinimumSize(200, 70);
  setFocusPolicy(Qt::StrongFocus);
}

void RequestView::display(std::optional<WarpRequest> request, int picked_lane) {
  request_ = std::move(request);
  picked_lane_ = picked_lane;
  update();
}

std::vector<LegendItem> RequestView::legend() const {
  const Colours colours(palette());
  std::vector<LegendItem> items{{"active", "A lane that takes part, and what it touches.", colours.predicate_on},
                                {"inactive", "A lane that a branch or the block's end leaves out.", colours.padding}};
  if (request_ && request_->shared) {
    items.push_back({"conflict", "A further word of the same bank, which waits for its turn.", colours.guess});
  } else {
    items.push_back(
        {"wasted", "Bytes that come with their 32 B sector, and that no lane asked for.", wasted_brush(colours)});
  }
  return items;
}

QRectF RequestView::lane_box(int lane) const {
  const double step = (width() - 2 * margin) / warp_lanes;
  return {margin + lane * step, static_cast<double>(fontMetrics().height()), step - 1, lane_height};
}

void RequestView::mousePressEvent(QMouseEvent* event) {
  const auto lane = static_cast<int>((event->position().x() - margin) / (lane_box(0).width() + 1));
  emit lane_clicked(std::clamp(lane, 0, warp_lanes - 1));
}

void RequestView::keyPressEvent(QKeyEvent* event) {
  if (event->key() != Qt::Key_Left && event->key() != Qt::Key_Right) return QWidget::keyPressEvent(event);
  emit lane_clicked(std::clamp(picked_lane_ + (event->key() == Qt::Key_Left ? -1 : 1), 0, warp_lanes - 1));
}

RequestView::Ends RequestView::draw_sectors(QPainter& painter, const QRectF& room, const Colours& colours) const {
  std::map<sim::Address, std::uint32_t> used;
  sim::for_each_lane(request_->lanes, [&](int lane) {
    for (int byte = 0; byte < request_->size; ++byte)
      used[(request_->addresses[lane] + byte) / sector_bytes] |= 1U
                                                                 << ((request_->addresses[lane] + byte) % sector_bytes);
  });
  // Sectors that are no neighbours have a gap between them.
  constexpr double gap = 0.25;
  std::map<sim::Address, double> places;
  double end = 0;
  for (const auto& sector : used)
    end = (places[sector.first] = end + (places.empty() || used.contains(sector.first - 1) ? 0 : gap)) + 1;
  const double unit = room.width() / std::max(end, 4.0);
  const auto x_of = [&](sim::Address sector, double byte) {
    return room.left() + (places.at(sector) + byte / sector_bytes) * unit;
  };

  const double text_height = fontMetrics().height();
  const QRectF strip(room.left(), room.bottom() - text_height - 20, room.width(), 20);
  double text_end = 0;
  for (const auto& [sector, bytes] : used) {
    const QRectF box(x_of(sector, 0), strip.top(), unit, strip.height());
    fill_hatched(painter, box, wasted_brush(colours));
    for (int byte = 0; byte < sector_bytes; ++byte) {
      if ((bytes >> byte & 1) != 0)
        painter.fillRect(QRectF(x_of(sector, byte), strip.top(), unit / sector_bytes + 1, strip.height()),
                         colours.predicate_on);
    }
    painter.setPen(colours.text);
    painter.drawRect(box);
    const sim::Address start = sector * sector_bytes;
    const QString offset = QString(text_end == 0 ? "byte %1" : "%1")
                               .arg(static_cast<Int64>(start - sim::base_of_region(sim::region_of(start))));
    const double right = box.left() + fontMetrics().horizontalAdvance(offset);
    if (box.left() < text_end || right > width()) continue;
    painter.setPen(colours.faint_text);
    painter.drawText(QPointF(box.left(), strip.bottom() + fontMetrics().ascent() + 1), offset);
    text_end = right + 12;
  }
  Ends ends;
  sim::for_each_lane(request_->lanes, [&](int lane) {
    const sim::Address address = request_->addresses[lane];
    ends[lane] = {x_of(address / sector_bytes, static_cast<double>(address % sector_bytes) + request_->size / 2.0),
                  strip.top()};
  });
  return ends;
}

RequestView::Ends RequestView::draw_banks(QPainter& painter, const QRectF& room, const Colours& colours) const {
  // Wide accesses are served a part of the warp at a time, and words of different parts do not conflict.
  const int together = std::min<int>(warp_lanes, shared_banks * bank_bytes / request_->size);
  std::array<std::set<std::pair<int, sim::Address>>, shared_banks> words;
  sim::for_each_lane(request_->lanes, [&](int lane) {
    const sim::Address address = request_->addresses[lane];
    for (sim::Address word = address / bank_bytes; word * bank_bytes < address + request_->size; ++word)
      words[word % shared_banks].emplace(lane / together, word);
  });
  const double bottom = room.bottom() - fontMetrics().height();
  const auto most =
      static_cast<double>(std::ranges::max(words, {}, [](const auto& bank) { return bank.size(); }).size());
  const double step = std::min(14.0, (bottom - room.top()) * 0.7 / most);
  Ends ends;
  for (int bank = 0; bank < shared_banks; ++bank) {
    QRectF box(lane_box(bank).left(), bottom - step, lane_box(bank).width(), step >= 4 ? step - 1 : step);
    painter.fillRect(QRectF(box.left(), bottom, box.width(), 2), colours.faint_text);
    painter.setPen(colours.faint_text);
    if (bank % 8 == 0)
      painter.drawText(QPointF(box.left(), bottom + fontMetrics().ascent() + 2), QString("bank %1").arg(bank));
    int part = -1;
    for (const std::pair<int, sim::Address>& word : words[bank]) {
      painter.fillRect(box, std::exchange(part, word.first) == word.first ? colours.guess : colours.predicate_on);
      sim::for_each_lane(request_->lanes, [&](int lane) {
        if (std::pair(lane / together, request_->addresses[lane] / bank_bytes) == word)
          ends[lane] = {box.center().x(), box.top()};
      });
      box.translate(0, -step);
    }
  }
  return ends;
}

void RequestView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  const Colours colours(palette());
  painter.fillRect(rect(), colours.background);

  if (!request_) return;
  painter.setPen(colours.faint_text);
  for (int lane = 0; lane < warp_lanes; lane += 8)
    painter.drawText(QPointF(lane_box(lane).left(), fontMetrics().ascent()), QString("lane %1").arg(lane));
  const QRectF room = QRectF(rect()).adjusted(margin, lane_box(0).bottom(), -margin, -2);
  const Ends ends = request_->shared ? draw_banks(painter, room, colours) : draw_sectors(painter, room, colours);
  painter.setRenderHint(QPainter::Antialiasing);
  for (int lane = 0; lane < warp_lanes; ++lane) {
    const bool active = (request_->lanes >> lane & 1) != 0;
    const QRectF box = lane_box(lane);
    painter.fillRect(box, active ? colours.predicate_on : colours.padding);
    painter.setPen(lane == picked_lane_ ? QPen(colours.text, 2)
                                        : QPen(mix(colours.background, colours.predicate_on, 0.7)));
    if (lane == picked_lane_) painter.drawRect(box);
    if (active) painter.drawLine(QPointF(box.center().x(), box.bottom()), ends[lane]);
  }
}

}  // namespace bufscope::ui

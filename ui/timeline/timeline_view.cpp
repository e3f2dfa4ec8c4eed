#include "ui/timeline/timeline_view.hpp"

#include <QHelpEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

#include "core/findings/call_text.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
#include "ui/session/session.hpp"

namespace bufscope::ui {
namespace {

constexpr int least_lanes = 3;
constexpr int gap = 10;
constexpr int widest_title = 220;

}  // namespace

TimelineView::TimelineView(Session& session) : session_(session) {
  name_control(*this, "Timeline");
  setFont(small_font());
  setFrameShape(QFrame::NoFrame);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  on_palette_change(*this, [this] { lay_out(); });
  lay_out();
  connect(&session, &Session::recording_changed, this, &TimelineView::load);
  connect(&session.selection(), &Selection::changed, this, &TimelineView::follow_selection);
}

int TimelineView::line_height() const { return fontMetrics().height() + 1; }

void TimelineView::load() {
  job_.start(
      [recording = session_.recording()](const std::stop_token& stop) {
        return std::pair(recording, recording ? make_timeline(*recording, stop) : Timeline());
      },
      [this](std::pair<SharedRecording, Timeline> made) {
        std::tie(recording_, timeline_) = std::move(made);
        lay_out();
        follow_selection();
      });
}

QString TimelineView::label_of(std::size_t column) const {
  const Timeline::Column& calls = timeline_.columns[column];
  QString label = fontMetrics().elidedText(qstr(calls.title), Qt::ElideMiddle, widest_title);
  if (calls.steps.size() > 1) label += QString(" × %1").arg(calls.steps.size());
  if (calls.finding) label += recording_->findings[*calls.finding].is_error() ? " ✖" : " ▲";
  return calls.starts_a_loop ? "↻ " + label : label;
}

void TimelineView::lay_out() {
  const int most_lanes = std::max(least_lanes, window()->height() / (11 * line_height()));
  const int lanes_shown = std::clamp(static_cast<int>(timeline_.lives.size()), least_lanes, most_lanes);
  setFixedHeight((lanes_shown + 1) * line_height() + 8 + horizontalScrollBar()->sizeHint().height());
  names_width_ = fontMetrics().horizontalAdvance("calls");
  for (const Timeline::Life& life : timeline_.lives)
    names_width_ = std::max(names_width_, std::min(fontMetrics().horizontalAdvance(qstr(life.title)), widest_title));
  names_width_ += 2 * gap;
  edges_ = {0};
  for (std::size_t i = 0; i < timeline_.columns.size(); ++i)
    edges_.push_back(edges_.back() + fontMetrics().horizontalAdvance(label_of(i)) + 12 + gap);
  const int room = viewport()->width() - names_width_;
  horizontalScrollBar()->setRange(0, std::max(edges_.back() + gap - room, 0));
  horizontalScrollBar()->setPageStep(room);
  horizontalScrollBar()->setSingleStep(40);
  const int lanes = (viewport()->height() - 8) / line_height() - 1;
  verticalScrollBar()->setRange(0, std::max(static_cast<int>(timeline_.lives.size()) - lanes, 0));
  verticalScrollBar()->setPageStep(lanes);
  viewport()->update();
}

void TimelineView::resizeEvent(QResizeEvent* /*event*/) { lay_out(); }

QRect TimelineView::box_of(std::size_t column) const {
  return {names_width_ + edges_[column] - horizontalScrollBar()->value(), 2, edges_[column + 1] - edges_[column] - gap,
          line_height() + 2};
}

std::optional<std::size_t> TimelineView::column_at(int x) const {
  const auto after = std::ranges::upper_bound(edges_, x - names_width_ + horizontalScrollBar()->value());
  if (x < names_width_ || after == edges_.end()) return std::nullopt;
  return after - edges_.begin() - 1;
}

std::optional<std::size_t> TimelineView::life_at(int y) const {
  const int lane = (y - 8) / line_height() - 1;
  const int life = lane + verticalScrollBar()->value();
  return lane >= 0 && life < std::ssize(timeline_.lives) ? std::optional<std::size_t>(life) : std::nullopt;
}

void TimelineView::follow_selection() {
  selected_ = timeline_.column_of(session_.selection().step());
  viewport()->update();
  if (!selected_) return;
  const QRect box = box_of(*selected_);
  if (box.left() < names_width_ || box.right() > viewport()->width())
    horizontalScrollBar()->setValue(edges_[*selected_] - horizontalScrollBar()->pageStep() / 3);
  const RecordedObject* shown = recording_->find_buffer(session_.selection().buffer());
  if (shown == nullptr) return;
  const auto life = std::ranges::find(timeline_.lives, timeline_.column_of(shown->made), &Timeline::Life::made);
  const auto lane = static_cast<int>(life - timeline_.lives.begin());
  QScrollBar& lanes = *verticalScrollBar();
  if (life != timeline_.lives.end())
    lanes.setValue(std::min(lane, std::max(lanes.value(), lane - lanes.pageStep() + 1)));
}

void TimelineView::choose(std::size_t column) {
  if (recording_ != session_.recording()) return;
  const Timeline::Column& calls = timeline_.columns[column];
  if (calls.finding) return session_.show_finding(static_cast<int>(*calls.finding));
  session_.select_step(calls.steps.front());
  session_.selection().show_line(host_line_of(*recording_, calls.steps.front()));
}

void TimelineView::mousePressEvent(QMouseEvent* event) {
  if (const std::optional<std::size_t> column = column_at(event->pos().x())) choose(*column);
  const std::optional<std::size_t> life = life_at(event->pos().y());
  if (life && recording_ == session_.recording()) session_.show_object(timeline_.lives[*life].first);
}

void TimelineView::keyPressEvent(QKeyEvent* event) {
  if (timeline_.columns.empty()) return event->ignore();
  const std::size_t column = selected_.value_or(0);
  const std::vector<StepNumber>& repeats = timeline_.columns[column].steps;
  const auto now = std::ranges::lower_bound(repeats, session_.selection().step());
  switch (event->key()) {
    case Qt::Key_Left: return choose(std::max<std::size_t>(column, 1) - 1);
    case Qt::Key_Right: return choose(std::min(column + 1, timeline_.columns.size() - 1));
    case Qt::Key_Up: return session_.select_step(now == repeats.begin() ? repeats.front() : now[-1]);
    case Qt::Key_Down: return session_.select_step(repeats.end() - now > 1 ? now[1] : repeats.back());
    default: event->ignore();
  }
}

bool TimelineView::viewportEvent(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QAbstractScrollArea::viewportEvent(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  QString text = "A line is a buffer's life, and a dot a call that uses it. It ends in an arrow if it was never freed.";
  if (const std::optional<std::size_t> column = column_at(help->pos().x()); column && !life_at(help->pos().y())) {
    const Timeline::Column& calls = timeline_.columns[*column];
    text = qstr(site_of(*recording_, calls.steps.front())) +
           (calls.is_in_a_loop ? "\nIt is part of a loop, which starts at ↻." : "") +
           (calls.steps.size() > 1 ? "\nThe keys up and down go through its repeats." : "");
  }
  QToolTip::showText(help->globalPos(), tooltip(text), this);
  return true;
}

void TimelineView::draw_column(QPainter& painter, std::size_t column, const Colours& colours) const {
  const Timeline::Column& calls = timeline_.columns[column];
  const QRect box = box_of(column);
  if (selected_ == column)
    painter.fillRect(box.left(), 0, box.width(), height(), mix(colours.background, colours.accent, 0.15));
  // A band joins the calls of one loop.
  if (calls.is_in_a_loop && !calls.starts_a_loop)
    painter.fillRect(box.left() - gap, box.center().y() - 2, gap, 6, colours.faint_text);
  const bool is_launch = recording_->launch_at(calls.steps.front()) != nullptr;
  const QColor tone = !calls.finding                                    ? (is_launch ? colours.accent : colours.hatch)
                      : recording_->findings[*calls.finding].is_error() ? colours.finding
                                                                        : colours.guess;
  painter.setBrush(mix(colours.background, tone, 0.3));
  painter.setPen(selected_ == column ? QPen(colours.text, hasFocus() ? 3 : 2) : QPen(tone));
  painter.drawRect(box);
  painter.setPen(colours.text);
  painter.drawText(box, Qt::AlignCenter, label_of(column));
}

void TimelineView::draw_life(QPainter& painter, const Timeline::Life& life, int top, const Colours& colours) const {
  const int y = top + line_height() / 2;
  const QColor colour = life.leaks ? colours.finding : colours.accent;
  const int left = box_of(life.made).center().x();
  const int right = life.freed ? box_of(*life.freed).center().x() : box_of(timeline_.columns.size() - 1).right() + gap;
  // In a folded loop, a buffer may be used by calls that stand before its making or after its end.
  const int first = std::min(left, life.uses.empty() ? left : box_of(life.uses.front()).center().x());
  const int last = std::max(right, life.uses.empty() ? right : box_of(life.uses.back()).center().x());
  painter.fillRect(std::min(first, right), y - 1, std::max(last, left) - std::min(first, right), 2, colour);
  painter.fillRect(left, y - 4, 2, 8, colour);
  if (life.freed) painter.fillRect(right, y - 4, 2, 8, colour);
  painter.setPen(Qt::NoPen);
  painter.setBrush(colour);
  if (!life.freed) painter.drawPolygon(QPolygon({{right, y - 4}, {right + 7, y}, {right, y + 4}}));
  for (const std::size_t use : life.uses) painter.drawEllipse(QPoint(box_of(use).center().x(), y), 4, 4);
}

void TimelineView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(viewport());
  const Colours colours(palette());
  painter.fillRect(rect(), colours.background);
  painter.setPen(colours.faint_text);
  if (timeline_.columns.empty())
    return painter.drawText(viewport()->rect(), Qt::AlignCenter,
                            "After a run, the calls and each buffer's life show here.");
  painter.drawText(QRect(gap, 2, names_width_, line_height() + 2), Qt::AlignVCenter, "calls");
  const QRect right_of_names = viewport()->rect().adjusted(names_width_ - 2, 0, 0, 0);
  painter.setClipRect(right_of_names);
  for (std::size_t i = column_at(names_width_).value_or(0); i < timeline_.columns.size() && box_of(i).left() < width();
       ++i)
    draw_column(painter, i, colours);
  painter.setRenderHint(QPainter::Antialiasing);
  for (int top = line_height() + 8; top + line_height() <= viewport()->height() && life_at(top); top += line_height()) {
    const Timeline::Life& life = timeline_.lives[*life_at(top)];
    painter.setClipRect(right_of_names);
    draw_life(painter, life, top, colours);
    painter.setClipping(false);
    painter.setPen(life.leaks ? colours.error_text : colours.text);
    painter.drawText(QRect(gap, top, names_width_, line_height()), Qt::AlignVCenter,
                     fontMetrics().elidedText(qstr(life.title), Qt::ElideMiddle, widest_title));
  }
}

}  // namespace bufscope::ui

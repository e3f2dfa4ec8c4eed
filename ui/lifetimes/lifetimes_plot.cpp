#include "ui/lifetimes/lifetimes_plot.hpp"

#include "core/findings/references.hpp"
#include "core/support/text.hpp"
#include "ui/common/plot.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"

namespace bufscope::ui {
namespace {

constexpr int least_lane_height = 24;
constexpr int axis_height = 22;
/// The share of a lane that the highest count takes. The rest is for the holders' names.
constexpr double count_share = 0.42;

/// Lanes run down from 0, one unit each.
double floor_of(ObjectId object) { return 0.12 - static_cast<double>(object); }

}  // namespace

LifetimesPlot::LifetimesPlot() : plot_(new Plot), scroll_(new QScrollBar(Qt::Vertical)) {
  name_control(*this, "Lifetimes plot",
               "Each object's reference count over the steps. Click to go to a step and choose an object.");
  setLayout(row_of({plot_, scroll_}));
  layout()->setContentsMargins({});
  plot_->setMinimumHeight(axis_height + least_lane_height);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);

  connect(scroll_, &QScrollBar::valueChanged, this, &LifetimesPlot::redraw);
  connect(plot_, &QCustomPlot::mouseWheel, this, &LifetimesPlot::wheelEvent);
  connect(plot_, &QCustomPlot::mousePress, this, [this](const QMouseEvent* event) {
    const auto lane = static_cast<Int64>(std::ceil(-plot_->yAxis->pixelToCoord(event->position().y())));
    if (!recording_ || lane < 1 || lane > std::ssize(recording_->objects)) return;
    emit clicked(lane, qRound(plot_->xAxis->pixelToCoord(event->position().x())));
  });
  on_palette_change(*this, [this] { redraw(); });
}

void LifetimesPlot::display(const SharedRecording& recording, StepNumber step, StepNumber end, ObjectId chosen) {
  const bool moved = chosen != chosen_;
  recording_ = recording;
  step_ = step;
  end_ = end;
  chosen_ = chosen;
  redraw();
  const int lane = static_cast<int>(chosen) - 1;
  if (moved) scroll_->setValue(std::min(lane, std::max(scroll_->value(), lane - scroll_->pageStep() + 1)));
}

QPointF LifetimesPlot::point_of(ObjectId object, StepNumber step) const {
  return plot_->pos() + QPointF(plot_->xAxis->coordToPixel(step), plot_->yAxis->coordToPixel(floor_of(object) + 0.3));
}

void LifetimesPlot::fit_scroll_bar(int count) {
  const int lanes = std::clamp((height() - axis_height) / least_lane_height, 1, std::max(count, 1));
  {
    const QSignalBlocker quiet(scroll_);
    scroll_->setRange(0, std::max(count - lanes, 0));
    scroll_->setPageStep(lanes);
  }
  scroll_->setVisible(count > lanes);
}

void LifetimesPlot::redraw() {
  if (!recording_) return;
  const int count = static_cast<int>(recording_->objects.size());
  // This can resize the widget and so redraw it, which is why it comes before the plot is cleared.
  fit_scroll_bar(count);
  const Colours colours(palette());
  plot_->clearPlottables();
  plot_->clearItems();
  style_plot(*plot_, colours);
  const int lanes = scroll_->pageStep();
  const int first = scroll_->value();
  plot_->yAxis->setRange(-first - lanes, -first);
  plot_->xAxis->setRange(0.4, end_ + 0.3 + end_ * 0.03);
  auto steps = QSharedPointer<QCPAxisTickerText>::create();
  const int stride = static_cast<int>(ceil_div(Int64{end_} * 36, std::max(width() - 80, 1)));
  for (StepNumber step = 1; step + stride <= end_; step += stride)
    steps->addTick(step, step == 1 ? "step 1" : QString::number(step));
  steps->addTick(end_, "end");
  plot_->xAxis->setTicker(steps);

  auto* now = new QCPItemRect(plot_);
  now->topLeft->setCoords(step_ - 0.25, 0);
  now->bottomRight->setCoords(step_ + 0.25, -count);
  now->setPen(Qt::NoPen);
  now->setBrush(mix(colours.background, colours.accent, 0.2));
  now->setLayer("grid");

  auto names = QSharedPointer<QCPAxisTickerText>::create();
  for (const RecordedObject& object : std::span(recording_->objects).subspan(first, std::min(lanes, count))) {
    const QString name = QFontMetrics(small_font()).elidedText(qstr(object.name), Qt::ElideMiddle, width() / 3);
    names->addTick(floor_of(object.id) + 0.25, (object.id == chosen_ ? "▸ " : "") + name);
    draw_lane(object, floor_of(object.id));
  }
  plot_->yAxis->setTicker(names);
  plot_->yAxis->setTickLabelColor(colours.text);
  plot_->yAxis->setTickLength(0);
  plot_->replot(QCustomPlot::rpQueuedReplot);
}

void LifetimesPlot::draw_lane(const RecordedObject& object, double floor) {
  const Colours colours(palette());
  Int64 highest = 2;
  for (const CountChanged& change : object.counts)
    highest = std::max({highest, change.count, change.driver_count.value_or(0)});
  const auto height_of = [&](Int64 count) {
    return floor + count_share * static_cast<double>(count) / static_cast<double>(highest);
  };
  const bool leaked = !object.counts.empty() && object.counts.back().count > 0;

  // A few pixels lower, so that it shows where both counts are equal.
  const double beside = 4 * plot_->yAxis->range().size() / std::max(height() - axis_height, 1);
  QCPGraph* ours = plot_->addGraph();
  QCPGraph* drivers = plot_->addGraph();
  ours->setPen(QPen(leaked ? colours.finding : colours.accent, 2));
  drivers->setPen(QPen(colours.text, 1, Qt::DotLine));
  ours->addData(object.made - 0.001, floor);
  for (const CountChanged& change : object.counts) {
    ours->addData(change.step, height_of(change.count));
    if (change.driver_count) drivers->addData(change.step, height_of(*change.driver_count) - beside);
  }
  if (leaked) {
    const CountChanged& last = object.counts.back();
    ours->addData(end_ + 1, height_of(last.count));
    if (last.driver_count) drivers->addData(end_ + 1, height_of(*last.driver_count) - beside);
  }
  for (QCPGraph* graph : {ours, drivers}) graph->setLineStyle(QCPGraph::lsStepLeft);

  const std::vector<std::string> holders = holders_after(object, step_);
  if (holders.empty()) return;
  auto* label = new QCPItemText(plot_);
  const bool late = step_ > end_ / 2;
  const QString text = qstr(fmt::format("{} ({})", counted(std::ssize(holders), "reference"), join(holders)));
  label->setText(QFontMetrics(small_font()).elidedText(text, Qt::ElideRight, width() * 2 / 5));
  label->setFont(small_font());
  label->setColor(colours.text);
  label->setBrush(QColor(colours.background.red(), colours.background.green(), colours.background.blue(), 190));
  label->setLayer("axes");
  label->setClipToAxisRect(false);
  label->setPositionAlignment(Qt::AlignBottom | (late ? Qt::AlignRight : Qt::AlignLeft));
  label->position->setCoords(step_ + (late ? 0.25 : -0.25), height_of(std::ssize(holders)) + 0.03);
}

void LifetimesPlot::resizeEvent(QResizeEvent* /*event*/) { redraw(); }

void LifetimesPlot::wheelEvent(QWheelEvent* event) {
  scroll_->setValue(scroll_->value() - event->angleDelta().y() / 120);
}

}  // namespace bufscope::ui

#include "ui/lifetimes/live_plot.hpp"

#include "ui/common/legend.hpp"
#include "ui/common/plot.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"

namespace bufscope::ui {

namespace {

/// Kinds differ in their dashes too, and memory is solid.
QPen pen_of_kind(ObjectKind kind, const Colours& colours) {
  switch (kind) {
    case ObjectKind::context: return {colours.faint_text, 1.5, Qt::DotLine};
    case ObjectKind::queue: return {colours.faint_text, 1.5, Qt::DashLine};
    case ObjectKind::sub_buffer: return {colours.accent, 1.5, Qt::DashLine};
    case ObjectKind::image: return {colours.predicate_on, 1.5};
    case ObjectKind::pipe: return {colours.predicate_on, 1.5, Qt::DashDotDotLine};
    case ObjectKind::texture:
    case ObjectKind::sampler: return {colours.differs, 1.5, Qt::DotLine};
    case ObjectKind::graph:
    case ObjectKind::program: return {colours.text, 1.5, Qt::DashDotLine};
    case ObjectKind::kernel: return {colours.differs, 2, Qt::DashLine};
    case ObjectKind::event: return {colours.guess, 2, Qt::DotLine};
    default: return {colours.accent, 2.5};
  }
}

}  // namespace

LivePlot::LivePlot() : plot_(new Plot), legend_(new Legend) {
  name_control(*plot_, "Live plot",
               "The listed objects that were alive at each time. Click to go to the call at that time.");
  plot_->yAxis->ticker()->setTickCount(3);
  QVBoxLayout* layout = panel_layout(this);
  layout->setContentsMargins({});
  layout->addWidget(plot_, 1);
  layout->addWidget(legend_);
  connect(plot_, &QCustomPlot::mousePress, this,
          [this](const QMouseEvent* event) { emit clicked(plot_->xAxis->pixelToCoord(event->position().x())); });
  on_palette_change(*this, [this] { redraw(); });
}

void LivePlot::display(std::vector<LiveSeries> series, LiveAxes axes, double end) {
  series_ = std::move(series);
  axes_ = axes;
  end_ = std::max(end, 1e-3);
  redraw();
}

void LivePlot::mark(double moment) {
  if (std::exchange(mark_, moment) != moment) redraw();
}

void LivePlot::redraw() {
  const Colours colours(palette());
  plot_->clearPlottables();
  plot_->clearItems();
  style_plot(*plot_, colours);
  double peak = 1;
  for (const LiveSeries& series : series_) peak = std::max(peak, std::ranges::max(series.amounts));
  const int power = axes_.bytes ? std::min(static_cast<int>(std::log2(peak)) / 10, 3) : 0;
  const double unit = std::exp2(10 * power);
  std::vector<LegendItem> items;
  for (const LiveSeries& series : series_) {
    QCPGraph* graph = plot_->addGraph();
    graph->setPen(pen_of_kind(series.kind, colours));
    graph->setLineStyle(QCPGraph::lsStepLeft);
    // Slightly apart, or equal counts would hide each other.
    const double lift = axes_.bytes ? 0
                                    : std::min(peak * 0.015, 0.3 / static_cast<double>(series_.size())) *
                                          static_cast<double>(items.size());
    for (std::size_t i = 0; i < series.moments.size(); ++i)
      graph->addData(series.moments[i], series.amounts[i] / unit + lift);
    graph->addData(end_ * 1.02, series.amounts.back() / unit + lift);
    items.push_back({qstr(name_of(series.kind)) + "s", "Those that had been made and not yet destroyed.", Qt::NoBrush,
                     graph->pen()});
  }
  auto* now = new QCPItemStraightLine(plot_);
  now->point1->setCoords(mark_, 0);
  now->point2->setCoords(mark_, 1);
  now->setPen(QPen(mix(colours.background, colours.accent, 0.35), 5));
  now->setLayer("grid");
  items.push_back({"selected call", "When the selected call was made.", Qt::NoBrush, now->pen()});
  legend_->set_items(std::move(items));
  if (axes_.by_step) {
    use_whole_ticks(*plot_->xAxis, 5);
  } else {
    plot_->xAxis->setTicker(QSharedPointer<QCPAxisTicker>::create());
  }
  plot_->xAxis->setRange(0, end_ * 1.02);
  plot_->xAxis->setLabel(axes_.by_step ? "step" : "ms from the first call");
  plot_->yAxis->setRange(0, std::max(peak / unit * 1.1, axes_.bytes ? 0.0 : 3.0));
  plot_->yAxis->setLabel(axes_.bytes ? std::array{"B", "KiB", "MiB", "GiB"}[power] : "alive");
  plot_->replot(QCustomPlot::rpQueuedReplot);
}

}  // namespace bufscope::ui

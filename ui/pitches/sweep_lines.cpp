// The part of SweepPlot that draws lines over bars of wasted memory.
#include <set>

#include "core/sweep/sweep_report.hpp"
#include "ui/common/plot.hpp"
#include "ui/common/widgets.hpp"
#include "ui/pitches/sweep_plot.hpp"

namespace bufscope::ui {
namespace {

constexpr std::size_t max_legend_series = 12;
constexpr std::array series_shapes{QCPScatterStyle::ssDisc, QCPScatterStyle::ssSquare, QCPScatterStyle::ssTriangle,
                                   QCPScatterStyle::ssDiamond, QCPScatterStyle::ssTriangleInverted};
constexpr std::array<const char*, 5> series_signs{"●", "■", "▲", "◆", "▼"};

QColor series_colour(const Colours& colours, std::size_t series) {
  return std::array<QColor, 6>{colours.accent,  colours.guess, colours.predicate_on,
                               colours.differs, colours.text,  colours.uninitialised}[series % 6];
}

QCPGraph* add_line(QCustomPlot& plot, QCPAxis* values, const QPen& pen) {
  QCPGraph* graph = plot.addGraph(values->axisRect()->axis(QCPAxis::atBottom), values);
  graph->setPen(pen);
  return graph;
}

void start_at_zero(QCPAxis& axis) {
  axis.rescale();
  axis.setRange(0, std::max(axis.range().upper, 1e-9) * 1.15);
}

}  // namespace

void SweepPlot::draw_lines() {
  const JudgedSweep& sweep = *model_.sweep();
  for (std::size_t series = 0; series < sweep.series.values.size(); ++series) draw_series(series);
  const bool timed = style_.metric == Metric::time || style_.metric == Metric::speed;
  if (timed) {
    items_.push_back({"95% interval", "Where the true median lies, with 95% confidence.",
                      mix(colours_.background, colours_.accent, 0.3)});
    draw_copy_speed();
  }
  if (shows_saved()) draw_saved();
  if (timed && style_.with_sectors) draw_sectors();
  main_->axis(QCPAxis::atLeft)->setLabel(unit());
  start_at_zero(*main_->axis(QCPAxis::atLeft));
  label_axis(*main_->axis(QCPAxis::atBottom), columns_, 1);
  main_->axis(QCPAxis::atBottom)->setTicks(false);
  draw_waste();
}

void SweepPlot::draw_series(std::size_t series) {
  const JudgedSweep& sweep = *model_.sweep();
  QColor colour = series_colour(colours_, series);
  QCPAxis* values = main_->axis(QCPAxis::atLeft);
  QCPGraph* low = add_line(*plot_, values, Qt::NoPen);
  QCPGraph* high = add_line(*plot_, values, Qt::NoPen);
  QCPGraph* line = add_line(*plot_, values, QPen(colour, 1.5));
  QCPGraph* wrong = add_line(*plot_, values, Qt::NoPen);
  line->setScatterStyle(
      {series_shapes[series % series_shapes.size()], colour, colour, columns_.size() > 60 ? 3.0 : 7.0});
  wrong->setScatterStyle({QCPScatterStyle::ssCross, QPen(colours_.finding, 2), Qt::NoBrush, 9});
  for (std::size_t column = 0; column < sweep.over.values.size(); ++column) {
    const std::size_t point = series * sweep.over.values.size() + column;
    const std::optional<Reading> reading = read(sweep, point);
    if (!reading) continue;
    const double x = x_[column];
    places_[point] = {x, reading->value};
    if (!sweep.points[point].fault.empty()) {
      wrong->addData(x, reading->value);
      continue;
    }
    line->addData(x, reading->value);

    low->addData(x, reading->low);
    high->addData(x, reading->high);
  }
  if (series < max_legend_series)
    items_.push_back({series_signs[series % series_signs.size()] +
                          (" " + (sweep.has_series()  ? qstr(describe_value(sweep.series, series))
                                  : sweep.by_counts() ? unit()
                                                      : "median")),
                      "Click a point to see its layout.", Qt::NoBrush, QPen(colour, 2)});
  colour.setAlpha(70);
  high->setBrush(colour);
  high->setChannelFillGraph(low);
}

void SweepPlot::draw_saved() {
  const JudgedSweep& saved = *model_.saved();
  std::vector<QCPGraph*> lines(saved.series.values.size());
  for (std::size_t point = 0; point < saved.points.size(); ++point) {
    const std::optional<Reading> reading = read(saved, point);
    if (!reading || !saved.points[point].fault.empty()) continue;
    const std::size_t series = saved.series_index(point);
    if (lines[series] == nullptr) {
      const QPen pen(series_colour(colours_, series + (lines.size() == 1 ? model_.sweep()->series.values.size() : 0)),
                     1.5, Qt::DashLine);
      lines[series] = add_line(*plot_, main_->axis(QCPAxis::atLeft), pen);
      lines[series]->setScatterStyle({QCPScatterStyle::ssCircle, pen.color(), colours_.background, 7});
      const SweepPoint& own = model_.sweep()->points.front();
      const SweepPoint& other = saved.points[point];
      const QString device = qstr(saved.devices[other.device].info.name);
      const QString work = own.kernels == other.kernels && own.elements == other.elements
                               ? ""
                               : qstr(fmt::format("{}, {}, ", other.kernels, counted(other.elements, "element")));
      if (series < max_legend_series)
        items_.push_back(
            {"○ saved: " + work + (saved.has_series() ? qstr(describe_value(saved.series, series)) : device.left(40)),
             qstr(saved.points[point].kernels) + " on " + device, Qt::NoBrush, pen});
    }
    lines[series]->addData(saved_x_[saved.over_index(point)], reading->value);
  }
  if (std::ranges::count(lines, nullptr) == std::ssize(lines))
    items_.push_back({"the saved sweep has no " + unit(), ""});
}

void SweepPlot::draw_copy_speed() {
  const JudgedSweep& sweep = *model_.sweep();
  const QPen pen(colours_.faint_text, 1.5, Qt::DotLine);
  for (Int64 device = 0; device < std::ssize(sweep.devices); ++device) {
    const double speed = copy_gb_per_s(sweep.devices[device]);
    if (speed == 0) continue;
    QCPGraph* line = add_line(*plot_, main_->axis(QCPAxis::atLeft), pen);
    std::set<std::size_t> done;
    for (std::size_t point = 0; point < sweep.points.size(); ++point) {
      if (!sweep.points[point].has_run() || sweep.points[point].device != device ||
          !done.insert(sweep.over_index(point)).second)
        continue;
      const double value = style_.metric == Metric::speed
                               ? speed
                               : static_cast<double>(sweep.points[point].moved_bytes) / speed / 1e6 * per_ms_;
      for (const double side : {-0.499, 0.499}) line->addData(x_[sweep.over_index(point)] + side, value);
    }
    items_.push_back({QString("%1's own copy, %2 GB/s").arg(qstr(sweep.devices[device].info.id)).arg(speed, 0, 'f', 1),
                      "The same bytes at the speed of the driver's plain buffer copy, measured in the same rounds.",
                      Qt::NoBrush, pen});
  }
}

void SweepPlot::draw_sectors() {
  const JudgedSweep& sweep = *model_.sweep();
  QCPAxis* axis = main_->axis(QCPAxis::atRight);
  std::vector<QCPGraph*> lines(sweep.series.values.size());
  for (std::size_t point = 0; point < sweep.points.size(); ++point) {
    if (!sweep.points[point].counts) continue;
    QCPGraph*& line = lines[sweep.series_index(point)];
    if (line == nullptr)
      line = add_line(
          *plot_, axis,
          QPen(series_colour(colours_, sweep.has_series() ? sweep.series_index(point) : 2), 1.5, Qt::DashDotLine));
    line->setLineStyle(QCPGraph::lsStepCenter);
    line->addData(x_[sweep.over_index(point)], sectors_per_request(*sweep.points[point].counts));
    if (!axis->visible())
      items_.push_back({"sectors per request (right)", "Counted by the simulator, which models no caches.", Qt::NoBrush,
                        line->pen()});
    axis->setVisible(true);
  }
  axis->setLabel("sectors per request");
  start_at_zero(*axis);
}

void SweepPlot::draw_waste() {
  const JudgedSweep& sweep = *model_.sweep();
  auto* rect = new QCPAxisRect(plot_);
  plot_->plotLayout()->addElement(1, 0, rect);
  rect->setMinimumSize(10, 44);
  rect->setMaximumSize(QWIDGETSIZE_MAX, 44);
  auto* aligned = new QCPMarginGroup(plot_);
  for (QCPAxisRect* one : {main_, rect}) one->setMarginGroup(QCP::msLeft | QCP::msRight, aligned);
  auto* bars = new QCPBars(rect->axis(QCPAxis::atBottom), rect->axis(QCPAxis::atLeft));
  const double share = 0.6 / static_cast<double>(sweep.series.values.size());
  bars->setWidth(share);
  bars->setPen(Qt::NoPen);
  bars->setBrush(colours_.hatch);
  double most = 1;
  for (std::size_t i = 0; i < sweep.points.size(); ++i) {
    const SweepPoint& point = sweep.points[i];
    if (!point.has_run()) continue;
    const double percent = 100.0 * static_cast<double>(point.padding_bytes) / static_cast<double>(point.memory_bytes);
    most = std::max(most, percent);
    bars->addData(x_[sweep.over_index(i)] - 0.3 + share * (static_cast<double>(sweep.series_index(i)) + 0.5), percent);
  }
  auto ticker = QSharedPointer<QCPAxisTickerText>::create();
  ticker->addTicks({0, most}, {"0", QString("%1%").arg(most, 0, 'f', most < 10 ? 1 : 0)});
  bars->valueAxis()->setTicker(ticker);
  bars->valueAxis()->setRange(0, most);
  bars->valueAxis()->setLabel("wasted");
  label_columns(*bars->keyAxis());
  items_.push_back({"wasted memory", "Padding, as a share of all allocations.", colours_.hatch});
}

}  // namespace bufscope::ui

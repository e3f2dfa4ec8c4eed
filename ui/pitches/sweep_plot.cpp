#include "ui/pitches/sweep_plot.hpp"

#include "core/sweep/sweep_report.hpp"
#include "ui/common/plot.hpp"
#include "ui/common/widgets.hpp"

namespace bufscope::ui {
namespace {

constexpr std::size_t max_written_cells = 150;

QString axis_title(const SweepAxis& axis) {
  const std::string key = axis.key();
  return qstr(axis.name) + (key == "pitch"                      ? " (bytes)"
                            : key == "density"                  ? " (%)"
                            : key == "width" || key == "origin" ? " (elements)"
                                                                : "");
}

}  // namespace

SweepPlot::SweepPlot(SweepModel& model) : model_(model), colours_(palette()), plot_(new Plot) {
  setObjectName("Sweep plot");
  plot_->setAccessibleName("Sweep plot");
  plot_->setAutoAddPlottableToLegend(false);
  plot_->installEventFilter(this);
  QVBoxLayout* layout = panel_layout(this);
  layout->setContentsMargins({});
  layout->addWidget(plot_, 1);
  layout->addWidget(legend_);
}

std::optional<SweepPlot::Reading> SweepPlot::read(const JudgedSweep& sweep, std::size_t point) const {
  const SweepPoint& measured = sweep.points[point];
  if (style_.metric == Metric::sectors || style_.metric == Metric::sectors_per_request) {
    if (!measured.counts) return std::nullopt;
    const double value = style_.metric == Metric::sectors ? static_cast<double>(measured.counts->cost)
                                                          : sectors_per_request(*measured.counts);
    return Reading{value, value, value};
  }
  const std::optional<MedianInterval>& time = sweep.summary.points[point].time_ms;
  if (!time) return std::nullopt;
  if (style_.metric == Metric::time) return Reading{time->median * per_ms_, time->low * per_ms_, time->high * per_ms_};
  return Reading{gb_per_s(measured.moved_bytes, time->median), gb_per_s(measured.moved_bytes, time->high),
                 gb_per_s(measured.moved_bytes, time->low)};
}

QString SweepPlot::unit() const {
  switch (style_.metric) {
    case Metric::time: return per_ms_ > 1 ? "time (µs)" : "time (ms)";
    case Metric::speed: return "GB/s";
    case Metric::sectors: return "sectors";
    case Metric::sectors_per_request: break;
  }
  return "sectors per request";
}

void SweepPlot::reset() {
  plot_->clearPlottables();
  plot_->clearItems();
  plot_->plotLayout()->clear();
  qDeleteAll(plot_->findChildren<QCPMarginGroup*>());
  main_ = new QCPAxisRect(plot_);
  plot_->plotLayout()->addElement(0, 0, main_);
  plot_->plotLayout()->setRowSpacing(6);
  colours_ = Colours(palette());
  items_.clear();
  places_.clear();
}

void SweepPlot::display(const PlotStyle& style) {
  style_ = style;
  reset();
  if (const SharedSweep& sweep = model_.sweep()) {
    lay_out_columns();
    per_ms_ = std::ranges::all_of(sweep->summary.points,
                                  [](const PointSummary& point) { return !point.time_ms || point.time_ms->median < 1; })
                  ? 1000
                  : 1;
    if (style.heat_map) {
      draw_heat_map();
    } else {
      draw_lines();
    }
    draw_marks();
  }
  style_plot(*plot_, colours_);
  legend_->set_items(items_);
  plot_->replot(QCustomPlot::rpQueuedReplot);
}

// A saved setting shares the column of the same setting, or of the same pitch under another name. If any needs a new
// column, all are put in order of size.
void SweepPlot::lay_out_columns() {
  const Sweep& sweep = *model_.sweep();
  const bool pitches = sweep.over.key() == "pitch";
  std::vector<std::pair<Number, std::string>> all;
  const auto entry = [&](const Sweep& from, std::size_t i) {
    return std::pair(pitches && from.points[i].has_run() ? from.points[i].pitch_bytes
                                                         : parse_number(from.over.values[i]).value_or(0),
                     from.over.values[i]);
  };
  for (std::size_t i = 0; i < sweep.over.values.size(); ++i) all.push_back(entry(sweep, i));
  std::vector<std::size_t> saved_entries;
  for (std::size_t i = 0; shows_saved() && i < model_.saved()->over.values.size(); ++i) {
    const auto wanted = entry(*model_.saved(), i);
    auto found = std::ranges::find(all, wanted);
    if (found == all.end() && pitches) found = std::ranges::find(all, wanted.first, &decltype(all)::value_type::first);
    saved_entries.push_back(found - all.begin());
    if (found == all.end()) all.push_back(wanted);
  }
  std::vector<std::size_t> order(all.size());
  std::iota(order.begin(), order.end(), 0);
  if (all.size() > sweep.over.values.size())
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return all[i].first; });
  columns_.clear();
  x_.resize(all.size());
  for (const std::size_t i : order) {
    x_[i] = static_cast<double>(columns_.size());
    columns_.push_back(all[i].second);
  }
  saved_x_.clear();
  for (const std::size_t i : saved_entries) saved_x_.push_back(x_[i]);
}

bool SweepPlot::shows_saved() const {
  return !style_.heat_map && model_.saved() && model_.saved()->over.name == model_.sweep()->over.name;
}

void SweepPlot::label_axis(QCPAxis& axis, const std::vector<std::string>& values, Int64 most) {
  auto ticker = QSharedPointer<QCPAxisTickerText>::create();
  for (Int64 i = 0; i < std::ssize(values); i += ceil_div(std::ssize(values), std::max<Int64>(most, 1)))
    ticker->addTick(static_cast<double>(i), qstr(values[i]));
  axis.setTicker(ticker);
  axis.setRange(-0.5, static_cast<double>(values.size()) - 0.5);
}

void SweepPlot::label_columns(QCPAxis& axis) {
  const int room = std::max(plot_->width() - 130, 100);
  const int widest =
      QFontMetrics(small_font()).horizontalAdvance(qstr(std::ranges::max(columns_, {}, &std::string::size))) + 8;
  const bool slanted = widest * std::ssize(columns_) > room && widest > 50;
  label_axis(axis, columns_, room / (slanted ? 26 : widest));
  axis.setTickLabelRotation(slanted ? -35 : 0);
  axis.setLabel(axis_title(model_.sweep()->over));
}

void SweepPlot::draw_heat_map() {
  const JudgedSweep& sweep = *model_.sweep();
  QCPColorGradient gradient;
  for (int i = 0; i < 256; i += 15) gradient.setColorStopAt(i / 255.0, value_colours()[i]);

  std::map<std::size_t, double> values;
  for (std::size_t point = 0; point < sweep.points.size(); ++point) {
    places_[point] = QPointF(x_[sweep.over_index(point)], static_cast<double>(sweep.series_index(point)));
    if (const auto reading = read(sweep, point); reading && sweep.points[point].fault.empty())
      values[point] = reading->value;
  }
  QCPRange range(0, 1e-9);
  for (const auto& cell : values) range.expand(cell.second);
  for (const auto& [point, at] : places_) {
    const auto value = values.find(point);
    const QColor fill = value == values.end() ? colours_.padding : QColor(gradient.color(value->second, range));
    auto* cell = new QCPItemRect(plot_);
    cell->topLeft->setCoords(at - QPointF(0.5, 0.5));
    cell->bottomRight->setCoords(at + QPointF(0.5, 0.5));
    cell->setPen(columns_.size() > 60 ? QPen(fill) : QPen(colours_.background));
    cell->setBrush(fill);
    const QString text = !sweep.points[point].fault.empty()     ? "×"
                         : !sweep.points[point].refusal.empty() ? "–"
                         : value == values.end() || places_.size() > max_written_cells ||
                                 plot_->width() - 170 < 34 * std::ssize(columns_)
                             ? ""
                             : QString::number(value->second, 'g', value->second < 1e3 ? 3 : 4);
    if (!text.isEmpty()) add_text(at, text, is_dark(fill.rgb()) ? Qt::white : Qt::black);
  }
  auto* scale = new QCPColorScale(plot_);
  plot_->plotLayout()->addElement(0, 1, scale);
  scale->setGradient(gradient);
  scale->setDataRange(range);
  scale->setBarWidth(12);
  scale->setLabel(unit());
  style_axis(*scale->axis(), colours_);
  auto* aligned = new QCPMarginGroup(plot_);
  for (QCPLayoutElement* one : std::initializer_list<QCPLayoutElement*>{main_, scale})
    one->setMarginGroup(QCP::msTop | QCP::msBottom, aligned);
  label_columns(*main_->axis(QCPAxis::atBottom));
  QCPAxis* rows = main_->axis(QCPAxis::atLeft);
  label_axis(*rows, sweep.series.values, (plot_->height() - 70) / 14);
  rows->setRangeReversed(true);
  rows->setLabel(axis_title(sweep.series));
  if (std::ranges::any_of(sweep.points, [](const SweepPoint& point) { return !point.refusal.empty(); }))
    items_.push_back({"– cannot run", "The table says why.", colours_.padding});
}

QCPItemText* SweepPlot::add_text(QPointF at, const QString& text, const QColor& ink) {
  auto* item = new QCPItemText(plot_);
  item->position->setCoords(at);
  item->setText(text);
  item->setColor(ink);
  item->setFont(small_font());
  return item;
}

void SweepPlot::draw_marks() {
  const JudgedSweep& sweep = *model_.sweep();
  bool recommends = false;
  for (const auto& [point, at] : places_) {
    const bool recommended = sweep.summary.points[point].recommended;
    recommends = recommends || recommended;
    const QString text = model_.letter_of(point) + (recommended ? "★" : "");
    if (text.isEmpty()) continue;
    if (!model_.letter_of(point).isEmpty())
      items_.push_back({model_.letter_of(point) + ": " + qstr(describe_setting(sweep, point)),
                        "A setting that is picked. Its layout is drawn below the plot."});
    QCPItemText* mark =
        add_text(style_.heat_map ? at - QPointF(0.5, 0.5) : at, style_.heat_map ? text : text + "\n", colours_.text);
    mark->setClipToAxisRect(false);
    if (style_.heat_map) {
      mark->setPositionAlignment(Qt::AlignTop | Qt::AlignLeft);
      mark->setBrush(colours_.background);
      mark->setPadding({2, 0, 2, 0});
    } else {
      mark->setPadding({0, 0, 0, 10});
    }
  }
  if (recommends)
    items_.push_back({"★ recommended", "The least memory among the settings that cannot be told from the fastest."});
  if (std::ranges::any_of(sweep.points, [](const SweepPoint& point) { return !point.fault.empty(); }))
    items_.push_back(
        {"× wrong", "It has a finding, or its output differs from the first's. It cannot win.", colours_.finding});
}

std::optional<QPointF> SweepPlot::place_of(std::size_t point) const {
  const auto found = places_.find(point);
  if (found == places_.end()) return std::nullopt;
  return plot_->pos() + QPointF(main_->axis(QCPAxis::atBottom)->coordToPixel(found->second.x()),
                                main_->axis(QCPAxis::atLeft)->coordToPixel(found->second.y()));
}

// The nearest in the column under the pointer.
std::optional<std::size_t> SweepPlot::point_near(QPointF place) const {
  std::optional<std::size_t> nearest;
  const auto distance = [&](std::size_t point) { return std::abs(place_of(point)->y() - place.y()); };
  for (const auto& [point, at] : places_) {
    if (at.x() == std::round(main_->axis(QCPAxis::atBottom)->pixelToCoord(place.x())) &&
        (!nearest || distance(point) < distance(*nearest)))
      nearest = point;
  }
  return nearest;
}

bool SweepPlot::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() == QEvent::Resize && main_ != nullptr) display(style_);
  if (event->type() == QEvent::MouseButtonRelease) {
    if (const auto point = point_near(static_cast<QMouseEvent*>(event)->position())) model_.toggle(*point);
  }
  if (event->type() == QEvent::ToolTip) {
    const auto* help = static_cast<QHelpEvent*>(event);
    const auto point = point_near(help->pos());
    QToolTip::showText(help->globalPos(),
                       point ? tooltip(qstr(describe_point(*model_.sweep(), model_.sweep()->summary, *point))) : "",
                       this);
  }
  // The plot would keep pointers to the parts under a press, which the next redraw deletes.
  return dynamic_cast<QSinglePointEvent*>(event) != nullptr || event->type() == QEvent::ToolTip;
}

}  // namespace bufscope::ui

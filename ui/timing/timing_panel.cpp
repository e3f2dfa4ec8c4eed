#include "ui/timing/timing_panel.hpp"

#include <QPlainTextEdit>

#include "core/arrays/median.hpp"
#include "core/report/calls_text.hpp"
#include "core/report/report.hpp"
#include "core/trace/trace_text.hpp"
#include "ui/common/legend.hpp"
#include "ui/common/plot.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
#include "ui/session/session.hpp"
#include "ui/timing/traffic_table.hpp"

namespace bufscope::ui {
namespace {

constexpr int bin_count = 14;

constexpr std::size_t most_printed = 20'000;

QColor band_colour(const Colours& colours) { return mix(colours.background, colours.accent, 0.3); }

}  // namespace

TimingPanel::TimingPanel(Session& session)
    : session_(session),
      traffic_(new TrafficTable(session)),
      printed_(new QPlainTextEdit),
      headline_(text_label("time",
                           "The kernel alone, by the device's own clock, with warm caches. The true median lies in the "
                           "interval with 95% confidence. "
                           "GB/s counts each byte that the active elements need read or written once.")),
      plot_(new Plot),
      spread_(new QCPAxisRect(plot_)),
      legend_(new Legend),
      overheads_(text_label(
          "overheads",
          "None of these is in the kernel's time.\ncompile: in this run; near 0 when the program was compiled before.\n"
          "upload: filling the launch's buffers.\ndownload: copying its output to the host.\nbitmap: the kernel that "
          "evaluates the predicate.")) {
  name_control(*plot_, "Timing plot");
  plot_->plotLayout()->addElement(0, 1, spread_);
  plot_->plotLayout()->setColumnStretchFactors({3, 1});
  plot_->plotLayout()->setColumnSpacing(0);
  auto* aligned = new QCPMarginGroup(plot_);
  for (QCPAxisRect* rect : plot_->axisRects()) {
    rect->setMarginGroup(QCP::msTop | QCP::msBottom, aligned);
    use_whole_ticks(*rect->axis(QCPAxis::atBottom), rect == spread_ ? 2 : 4);
  }
  plot_->xAxis->setLabel("sample");
  plot_->yAxis->ticker()->setTickCount(4);
  spread_->axis(QCPAxis::atBottom)->setLabel("count");
  spread_->axis(QCPAxis::atLeft)->setTicks(false);
  overheads_->setFont(small_font());

  name_control(*printed_, "Printed", "What the kernel printed.");
  printed_->setReadOnly(true);
  printed_->setTabChangesFocus(true);
  printed_->setFont(mono_font());
  QVBoxLayout* pages = panel_layout(content());
  pages->addWidget(times_);
  pages->addWidget(traffic_, 1);
  pages->addWidget(printed_, 1);
  QVBoxLayout* layout = panel_layout(times_);
  layout->setContentsMargins({});
  layout->addWidget(headline_);
  layout->addWidget(plot_, 1);
  layout->addWidget(legend_);
  layout->addWidget(overheads_);
  connect(&session, &Session::recording_changed, this, &TimingPanel::refresh);
  connect(&session.selection(), &Selection::changed, this, &TimingPanel::refresh);
  on_palette_change(*this, [this] { refresh(); });
  refresh();
}

void TimingPanel::refresh() {
  const SharedRecording& recording = session_.recording();
  const Launch* launch = recording ? recording->launch_up_to(session_.selection().step()) : nullptr;
  const Trace* trace = launch == nullptr ? nullptr : recording->trace_at(launch->step);
  times_->setVisible(trace == nullptr);
  traffic_->setVisible(trace != nullptr);
  printed_->setVisible(trace != nullptr && !trace->printed.empty());
  if (trace != nullptr) {
    setWindowTitle(qstr(fmt::format("Traffic: {}, step {}", recording->kernel_of(*launch), launch->step)));
    traffic_->display(*recording, *trace);
    printed_->setPlainText(qstr(trace->printed.substr(0, most_printed)));
    return set_empty_text({});
  }
  // A launch that was not repeated is shown among the other launches of its kernel.
  const Timing* timing = launch == nullptr ? nullptr : recording->timing_at(launch->step);
  std::vector<double> samples_ms;
  if (launch != nullptr) samples_ms = timing != nullptr ? timing->samples_ms : times_of_kernel(*recording, *launch);
  if (samples_ms.empty()) {
    setWindowTitle(recording && recording->device.is_simulator() ? "Traffic" : "Timing");
    if (!recording) return set_empty_text("After a run, each launch's times are plotted here.");
    const bool is_launch = launch != nullptr || std::get_if<LaunchStep>(session_.selected_step()) != nullptr;
    return set_empty_text(is_launch ? "This launch has no time, because it has not run to its end."
                                    : "Select a launch to see how long it took.");
  }
  set_empty_text({});
  const std::string_view kernel = recording->kernel_of(*launch);
  setWindowTitle(qstr(fmt::format("Timing: {}, step {}", kernel, launch->step)));
  overheads_->setVisible(timing != nullptr);
  if (timing != nullptr) {
    headline_->setText(in_parts("Median " + describe_time(*recording, *timing)));
    overheads_->setText(in_parts("Not included: " + describe_overheads(*timing)));
  } else {
    headline_->setText(
        in_parts(fmt::format("{} · median {} · {}", kernel, format_duration(median_interval(samples_ms).median),
                             counted(std::ssize(samples_ms), "sample"))));
  }
  draw(samples_ms);
}

void TimingPanel::draw(const std::vector<double>& samples_ms) {
  const Colours colours(palette());
  legend_->set_items(
      {{"median", "Half of the samples are faster.", Qt::NoBrush, QPen(colours.text, 2)},
       {"95% interval", "Where the true median lies, with 95% confidence.", band_colour(colours)},
       {"samples", "Each timed launch in order, and on the right how many fall at each time.", colours.accent}});

  plot_->clearPlottables();
  plot_->clearItems();
  style_plot(*plot_, colours);
  const MedianInterval time = median_interval(samples_ms);
  const double scale = time.median < 1 ? 1000 : 1;
  plot_->yAxis->setLabel(time.median < 1 ? "µs" : "ms");
  const auto [fastest, slowest] = std::ranges::minmax(samples_ms);
  const double room = std::max({(slowest - fastest) * 0.1, time.median * 0.02, 1e-6});
  const QCPRange range(std::max(fastest - room, 0.0) * scale, (slowest + room) * scale);
  const auto count = static_cast<double>(samples_ms.size());
  plot_->xAxis->setRange(0, count + 1);
  plot_->yAxis->setRange(range);

  auto* band = new QCPItemRect(plot_);
  band->topLeft->setCoords(0, time.high * scale);
  band->bottomRight->setCoords(count + 1, time.low * scale);
  band->setPen(Qt::NoPen);
  band->setBrush(band_colour(colours));
  band->setLayer("grid");
  QCPGraph* median = plot_->addGraph();
  median->setData({0, count + 1}, {time.median * scale, time.median * scale});
  median->setPen(QPen(colours.text, 1.5));

  QCPGraph* samples = plot_->addGraph();
  samples->setLineStyle(QCPGraph::lsNone);
  samples->setScatterStyle({QCPScatterStyle::ssDisc, colours.accent, 5});
  std::array<int, bin_count> bins{};
  for (const double sample : samples_ms) {
    samples->addData(samples->dataCount() + 1, sample * scale);
    ++bins[std::clamp(static_cast<int>((sample * scale - range.lower) / range.size() * bin_count), 0, bin_count - 1)];
  }

  auto* bars = new QCPBars(spread_->axis(QCPAxis::atLeft), spread_->axis(QCPAxis::atBottom));
  bars->setWidth(range.size() / bin_count * 0.9);
  bars->setPen(Qt::NoPen);
  bars->setBrush(colours.accent);
  for (int bin = 0; bin < bin_count; ++bin)
    bars->addData(range.lower + range.size() * (bin + 0.5) / bin_count, bins[bin]);
  bars->keyAxis()->setRange(range);
  bars->valueAxis()->setRange(0, std::ranges::max(bins) * 1.1);
  plot_->replot(QCustomPlot::rpQueuedReplot);
}

}  // namespace bufscope::ui

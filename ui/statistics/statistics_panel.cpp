#include "ui/statistics/statistics_panel.hpp"

#include <QEvent>
#include <QLineEdit>
#include <QPainter>

#include "core/arrays/export.hpp"
#include "core/recording/recorded_elements.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
#include "ui/memory/memory_model.hpp"
#include "ui/session/session.hpp"

namespace bufscope::ui {

class HistogramView : public QWidget {
 public:
  HistogramView() {
    name_control(*this, "Histogram",
                 "How often the finite values fall into each of 64 equal bins, on a square-root scale.");
    setFont(small_font());
    setMinimumHeight(44);
  }

  void display(const Statistics& statistics) {
    statistics_ = statistics;
    update();
  }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    if (statistics_.finite() == 0) return;
    QPainter painter(this);
    const Colours colours(palette());
    const double base = height() - fontMetrics().height();
    const double wide = width() / double{statistics_bins};
    for (int bin = 0; bin < statistics_bins; ++bin) {
      const double tall = std::ceil(base * std::sqrt(static_cast<double>(statistics_.histogram[bin]) /
                                                     static_cast<double>(std::ranges::max(statistics_.histogram))));
      painter.fillRect(QRectF(bin * wide, base - tall, std::max(wide - 1, 1.0), tall), colours.accent);
    }
    painter.drawText(rect(), Qt::AlignBottom | Qt::AlignLeft, QString::number(static_cast<double>(statistics_.least)));
    painter.drawText(rect(), Qt::AlignBottom | Qt::AlignRight,
                     QString::number(static_cast<double>(statistics_.greatest)));
  }

 private:
  Statistics statistics_;
};

std::unique_ptr<ArrayFile> StatisticsPanel::Subject::elements() const {
  auto own = std::make_unique<RecordedElements>(*recording, buffer, step);
  if (flipped) return flipped->comparison()->flipped(std::move(own));
  return own;
}

StatisticsPanel::StatisticsPanel(Session& session, const MemoryModel& model)
    : session_(session),
      model_(model),
      region_(text_field("Region", "x, y, width, height. Drag in Memory with Ctrl or the right button, or type them.",
                         "Region: all, or Ctrl+drag")),
      figures_(text_label("figures", "The minimum, maximum and mean are of the finite values.")),
      histogram_(new HistogramView),
      next_nan_(tool_button("Next NaN", "Go to the next element that is not a number.")),
      next_infinite_(tool_button("Next ∞", "Go to the next infinite element.")),
      value_(text_field("Find a value", "Enter goes to the next element that equals it.", "Find a value")),
      found_(text_label("found")) {
  build();
  connect(region_, &QLineEdit::editingFinished, this, &StatisticsPanel::take_region);
  connect(value_, &QLineEdit::returnPressed, this, [this] { find_next(value_->text()); });
  connect(next_nan_, &QToolButton::clicked, this, [this] { find_next("nan"); });
  connect(next_infinite_, &QToolButton::clicked, this, [this] { find_next("inf"); });
  connect(&model, &MemoryModel::changed, this, &StatisticsPanel::follow);
  connect(&session.selection(), &Selection::region_changed, this, &StatisticsPanel::follow);
  follow();
}

Region StatisticsPanel::Subject::part() const {
  const auto row = [&](Int64 of_cells) { return layout().element_at(Index<2>(of_cells, 0))[0]; };
  return Region::between(row(region.top()), region.left(), row(region.bottom()), region.right());
}

void StatisticsPanel::build() {
  figures_->setFont(mono_font());
  figures_->installEventFilter(this);
  found_->setFont(small_font());
  auto* parts = new QWidget;
  QVBoxLayout* layout = panel_layout(parts);
  layout->addWidget(region_);
  layout->addLayout(row_of({value_, next_nan_, next_infinite_}));
  layout->addWidget(found_);
  layout->addWidget(figures_);
  layout->addWidget(histogram_, 1);

  QVBoxLayout* outer = panel_layout(content());
  outer->setContentsMargins({});
  outer->addWidget(scrolling(parts));
  content()->setFocusProxy(value_);
}

void StatisticsPanel::follow() {
  const BufferScene* scene = model_.shown().scene.get();
  set_empty_text(
      scene == nullptr && !model_.loading() ? "Once Memory shows a buffer's contents, their statistics are here." : "");
  if (scene == nullptr && !model_.loading()) {
    subject_ = {};
    figures_->clear();
    setWindowTitle("Statistics");
  }
  if (scene == nullptr) return;
  const SceneKey& key = scene->key();
  const Region all{{}, scene->layout().extent};
  const Region marked = session_.selection().region().value_or(all).intersected(all);
  const Subject subject{
      key.recording,
      key.recording->object(key.allocation).name,
      key.before ? key.step - 1 : key.step,
      marked.empty() ? all : marked,
      key.channel == colour_channels || scene->layout().type.channels == 1 ? std::nullopt : std::optional(key.channel),
      key.flipped && scene->comparison() ? model_.shown().scene : nullptr};
  if (std::exchange(subject_, subject) == subject) return;
  const Region& region = subject.region;
  region_->setText(region == all ? ""
                                 : qstr(fmt::format("{}, {}, {}, {}", region.left(), region.top(), region.extent[1],
                                                    region.extent[0])));
  setWindowTitle("Statistics: " + qstr((subject.flipped ? "the reference" : subject.buffer) +
                                       (subject.channel ? fmt::format(", channel {}", *subject.channel) : "")));
  for (QToolButton* button : {next_nan_, next_infinite_}) button->setVisible(!is_integer(scene->layout().type.scalar));
  search_job_.cancel();
  found_->clear();
  count();
}

void StatisticsPanel::count() {
  count_job_.cancel();
  if (!subject_.recording) return;
  stale_ = figures_->visibleRegion().isEmpty();
  if (stale_) return;
  found_->setText("Counting…");
  count_job_.start(
      [subject = subject_](const std::stop_token& stop) {
        const std::unique_ptr<ArrayFile> elements = subject.elements();
        return std::pair(statistics_of(*elements, subject.part(), subject.channel, stop),
                         elements->shape().type.scalar);
      },
      [this](const std::pair<Statistics, Scalar>& result) {
        QStringList lines;
        for (const auto& [label, figure] : statistics_lines(result.first, result.second))
          lines << qstr(fmt::format("{:<9}{}", label, figure));
        figures_->setText(lines.join('\n'));
        histogram_->display(result.first);
        if (found_->text() == "Counting…") found_->clear();
      });
}

bool StatisticsPanel::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() == QEvent::Paint && std::exchange(stale_, false))
    QMetaObject::invokeMethod(this, &StatisticsPanel::count, Qt::QueuedConnection);
  return false;
}

void StatisticsPanel::find_next(const QString& text) {
  const std::optional<Number> value = parse_number(text.trimmed().toStdString());
  if (!subject_.recording) return;
  found_->setText(value ? "Searching…" : "Type a number such as 12, 0.5 or 0xFF.");
  if (!value) return;
  using Outcome = std::pair<std::optional<Index<2>>, QString>;
  search_job_.start(
      [subject = subject_, wanted = *value,
       after = session_.selection().cell()](const std::stop_token& stop) -> Outcome {
        try {
          const Layout& layout = subject.layout();
          const auto found = find_value(*subject.elements(), subject.part(), subject.channel, wanted,
                                        after ? std::optional(layout.element_at(*after)) : after, stop);
          if (!found) return {found, "There is none."};
          return {layout.cell_of(*found), qstr("Found at " + describe_place(layout.cell_of(*found), layout) + '.')};
        } catch (const InputError& error) {
          return {std::nullopt, error.what()};
        }
      },
      [this](const Outcome& outcome) {
        found_->setText(outcome.second);
        if (outcome.first) session_.selection().reveal(*outcome.first, true);
      });
}

void StatisticsPanel::take_region() {
  if (!region_->isModified() || !model_.shape()) return;
  region_->setModified(false);
  try {
    session_.selection().mark(parse_region(region_->text().toStdString(), model_.shape()->layout));
  } catch (const InputError& error) {
    found_->setText(error.what());
  }
}

}  // namespace bufscope::ui

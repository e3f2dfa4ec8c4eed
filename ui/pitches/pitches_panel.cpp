#include "ui/pitches/pitches_panel.hpp"

#include <QComboBox>
#include <QSplitter>

#include "core/sweep/pitch_code.hpp"
#include "core/sweep/sweep_report.hpp"
#include "ui/common/figure.hpp"
#include "ui/common/theme.hpp"
#include "ui/pitches/layouts_panel.hpp"
#include "ui/pitches/sweep_table.hpp"

namespace bufscope::ui {
namespace {

constexpr std::size_t max_problems_shown = 2;
constexpr std::size_t max_lines = 6;
const QStringList metric_names{"Time", "GB/s", "Sectors", "Sectors per request"};

QLabel* headline() {
  QLabel* label = text_label("sentence");
  QFont font = bold_font();
  font.setPointSizeF(font.pointSizeF() * 1.15);
  label->setFont(font);
  return label;
}

QLabel* footnote() {
  QLabel* label = text_label("sweep notes");
  label->setFont(small_font());
  label->setAlignment(Qt::AlignTop);
  return label;
}

QSplitter* split_between(Qt::Orientation direction, QWidget* first, QWidget* second, int first_percent) {
  auto* splitter = new QSplitter(direction);
  splitter->addWidget(first);
  splitter->addWidget(second);
  splitter->setChildrenCollapsible(false);
  splitter->setSizes({100 * first_percent, 100 * (100 - first_percent)});
  return splitter;
}

}  // namespace

PitchesPanel::PitchesPanel(SweepModel& model)
    : model_(model),
      sentence_(headline()),
      metric_(choice_box("Metric", "What the plot shows.")),
      heat_map_(toggle_button("Heat map", "Show the series as rows of colours, not as lines.")),
      sectors_(toggle_button("Sectors", "Lay the simulator's sectors per request over the plot. ")),
      use_(tool_button("Use", "Change the experiment to the setting that was picked last.")),
      overlay_(toggle_button("Add sweep…",
                             "Draw the sweep of a saved recording, from this machine or another, in this plot.")),
      plot_(new SweepPlot(model)),
      notes_(footnote()) {
  setObjectName("pitches");
  sectors_->setChecked(true);
  QToolButton* save = tool_button(
      "Export…", "Write the points as CSV, or the plot as PNG, SVG or PDF. Save recording keeps the whole sweep.");
  QWidget* figures = split_between(Qt::Vertical, new SweepTable(model), scrolling(notes_), 58);
  QVBoxLayout* layout = panel_layout(content());
  layout->addWidget(sentence_);
  code_->setFont(mono_font());
  layout->addWidget(code_);
  layout->addLayout(row_of({metric_, heat_map_, sectors_, nullptr, use_, overlay_, save}));
  layout->addWidget(
      split_between(Qt::Vertical, split_between(Qt::Horizontal, plot_, figures, 54), new LayoutsPanel(model), 60), 1);
  connect(&model, &SweepModel::changed, this, &PitchesPanel::refresh);
  connect(metric_, &QComboBox::activated, this, &PitchesPanel::refresh);
  for (QToolButton* button : {heat_map_, sectors_})
    connect(button, &QToolButton::clicked, this, &PitchesPanel::refresh);
  connect(use_, &QToolButton::clicked, this, [this] { model_.use(model_.picked().back()); });
  connect(save, &QToolButton::clicked, this, &PitchesPanel::export_asked);
  connect(overlay_, &QToolButton::clicked, this, [this](bool on) {
    if (on) {
      emit overlay_asked();
    } else {
      model_.lay_over(nullptr);
    }
    if (model_.saved()) heat_map_->setChecked(false);
    refresh();
  });
  on_palette_change(*this, [this] { refresh(); });
  refresh();
}

PlotStyle PitchesPanel::plot_style() const {
  return {static_cast<Metric>(metric_names.indexOf(metric_->currentText())), heat_map_->isChecked(),
          sectors_->isChecked()};
}

void PitchesPanel::refresh() {
  const SharedSweep& sweep = model_.sweep();
  set_empty_text(sweep              ? ""
                 : model_.running() ? "Starting…"
                                    : "Which pitch should you use on this device, and why?\nChoose what to sweep on "
                                      "the left, and press Compare.");
  if (!sweep) return plot_->display({});
  const bool counted =
      std::ranges::any_of(sweep->points, [](const SweepPoint& point) { return point.counts.has_value(); });
  const QStringList metrics = sweep->by_counts() ? metric_names.mid(2) : metric_names.mid(0, counted ? 4 : 2);
  set_choices(*metric_, metrics, metrics.contains(metric_->currentText()) ? metric_->currentText() : metrics.front());
  if (const std::string axes = sweep->over.name + "," + sweep->series.name; std::exchange(axes_, axes) != axes)
    heat_map_->setChecked(sweep->series.key() == "block" || sweep->series.key() == "pitch" ||
                          sweep->series.values.size() > max_lines);
  heat_map_->setVisible(sweep->has_series());
  sectors_->setVisible(counted && !sweep->by_counts() && !heat_map_->isChecked());
  overlay_->setChecked(model_.saved() != nullptr);
  use_->setVisible(!model_.picked().empty() && !model_.running());
  if (!model_.picked().empty()) {
    use_->setText("Use " + qstr(describe_setting(*sweep, model_.picked().back())).replace('&', "&&"));
    use_->setEnabled(sweep->points[model_.picked().back()].fault.empty());
  }
  sentence_->setText(sweep->state == Sweep::State::running
                         ? model_.activity() + "…"
                         : (sweep->state == Sweep::State::cancelled ? "Stopped early. " : "") +
                               qstr(sweep->summary.sentence));
  const std::optional<std::size_t> best =
      sweep->state == Sweep::State::running ? std::nullopt : sweep->summary.recommended();
  code_->setText(best ? qstr(join(pitch_code(*sweep, *best), "\n")) : "");
  code_->setVisible(!code_->text().isEmpty());
  std::vector<std::string> notes = sweep_problems(*sweep);
  notes.resize(std::min(notes.size(), max_problems_shown));
  if (std::ranges::any_of(sweep->summary.points, &PointSummary::recommended))
    notes.push_back(fmt::format("★ takes the least memory among the settings that cannot be told from {}.",
                                sweep->by_counts() ? "the one with the fewest sectors" : "the fastest"));
  std::ranges::copy(sweep_notes(*sweep), std::back_inserter(notes));
  notes_->setText(qstr(join(notes, "\n")));
  plot_->display(plot_style());
}

void PitchesPanel::export_to(const QString& path, QSize size) const {
  if (!model_.sweep()) refuse("there is no sweep to export");
  if (path.endsWith(".csv", Qt::CaseInsensitive)) return save_text(path.toStdString(), sweep_csv(*model_.sweep()));
  QWidget figure;
  QLabel* title = headline();
  QLabel* notes = footnote();
  auto* plot = new SweepPlot(model_);
  title->setText(sentence_->text());
  notes->setText(qstr("Device: " + model_.sweep()->devices.front().info.name));
  auto* layout = new QVBoxLayout(&figure);
  layout->addWidget(title);
  layout->addWidget(plot, 1);
  layout->addWidget(notes);
  plot->display(plot_style());
  figure.setAttribute(Qt::WA_DontShowOnScreen);
  figure.resize(size);
  figure.show();
  save_figure(figure, path);
}

}  // namespace bufscope::ui

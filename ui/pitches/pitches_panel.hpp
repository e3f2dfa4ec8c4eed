// The Pitches panel.
#pragma once

#include "ui/common/widgets.hpp"
#include "ui/pitches/sweep_plot.hpp"

namespace bufscope::ui {

/// The sweep's results: its sentence, plot, table, layouts and notes.
class PitchesPanel : public OrEmpty {
  Q_OBJECT

 public:
  explicit PitchesPanel(SweepModel& model);

  /// The sentence, the plot and the notes, as PNG, SVG or PDF; or the table as CSV. Throws InputError.
  void export_to(const QString& path, QSize size) const;

 signals:
  void export_asked();
  void overlay_asked();

 private:
  void refresh();
  [[nodiscard]] PlotStyle plot_style() const;

  SweepModel& model_;
  QLabel* sentence_;
  QLabel* code_ = text_label("pitch code", "The recommended pitch, to paste into your program.");
  QComboBox* metric_;
  QToolButton* heat_map_;
  QToolButton* sectors_;
  QToolButton* use_;
  QToolButton* overlay_;
  SweepPlot* plot_;
  QLabel* notes_;
  std::string axes_;  ///< Those that the heat map's button was last set for.
};

}  // namespace bufscope::ui

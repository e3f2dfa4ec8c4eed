// A sweep's results as a plot.
#pragma once

#include <QWidget>

#include "ui/common/legend.hpp"
#include "ui/common/theme.hpp"
#include "ui/pitches/sweep_model.hpp"

class QCPAxis;
class QCPAxisRect;
class QCPItemText;
class QCustomPlot;

namespace bufscope::ui {

enum class Metric { time, speed, sectors, sectors_per_request };

struct PlotStyle {
  Metric metric = Metric::time;
  bool heat_map = false;
  bool with_sectors = true;
};

/// A sweep as lines over its wasted memory, or as a heat map, with its legend. A click picks a setting.
class SweepPlot : public QWidget {
 public:
  explicit SweepPlot(SweepModel& model);

  void display(const PlotStyle& style);
  /// Where a setting is drawn, in this widget.
  [[nodiscard]] std::optional<QPointF> place_of(std::size_t point) const;

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  struct Reading {
    double value;
    double low;
    double high;
  };

  [[nodiscard]] std::optional<Reading> read(const JudgedSweep& sweep, std::size_t point) const;
  [[nodiscard]] QString unit() const;
  [[nodiscard]] std::optional<std::size_t> point_near(QPointF place) const;
  [[nodiscard]] bool shows_saved() const;
  void lay_out_columns();
  void reset();
  void draw_lines();
  void draw_series(std::size_t series);
  void draw_saved();
  void draw_copy_speed();
  void draw_sectors();
  void draw_waste();
  void draw_heat_map();
  void draw_marks();
  void label_columns(QCPAxis& axis);
  /// With every few of the values, so that at most `most` are written.
  static void label_axis(QCPAxis& axis, const std::vector<std::string>& values, Int64 most);
  QCPItemText* add_text(QPointF at, const QString& text, const QColor& ink);

  SweepModel& model_;
  PlotStyle style_;
  Colours colours_;
  QCustomPlot* plot_;
  QCPAxisRect* main_ = nullptr;
  Legend* legend_ = new Legend;
  std::vector<LegendItem> items_;
  std::vector<std::string> columns_;
  std::vector<double> x_;  ///< The column of each swept value, and next the same for the saved sweep.
  std::vector<double> saved_x_;
  std::map<std::size_t, QPointF> places_;  ///< In the plot's coordinates.
  double per_ms_ = 1;
};

}  // namespace bufscope::ui

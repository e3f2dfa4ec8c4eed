#pragma once

#include <QWidget>

#include "core/analysis/capture_search.hpp"

class QCustomPlot;

namespace bufscope::ui {

class Legend;

/// A captured program's live objects or bytes over time, with a line for each kind.
class LivePlot : public QWidget {
  Q_OBJECT

 public:
  LivePlot();

  void display(std::vector<LiveSeries> series, bool bytes, double end_ms);
  void mark(double time_ms);

 signals:
  void clicked(double time_ms);

 protected:
  void changeEvent(QEvent* event) override;

 private:
  void redraw();

  QCustomPlot* plot_;
  Legend* legend_;
  std::vector<LiveSeries> series_;
  bool bytes_ = false;
  double end_ms_ = 1;
  double mark_ms_ = 0;
};

}  // namespace bufscope::ui

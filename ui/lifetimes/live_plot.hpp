// The plot of how many objects are alive.
#pragma once

#include <QWidget>

#include "core/programs/call_search.hpp"

class QCustomPlot;

namespace bufscope::ui {

class Legend;

/// A captured program's live objects or bytes over time, with a line for each kind.
class LivePlot : public QWidget {
  Q_OBJECT

 public:
  LivePlot();

  void display(std::vector<LiveSeries> series, LiveAxes axes, double end);
  void mark(double moment);

 signals:
  void clicked(double moment);

 private:
  void redraw();

  QCustomPlot* plot_;
  Legend* legend_;
  std::vector<LiveSeries> series_;
  LiveAxes axes_;
  double end_ = 1;
  double mark_ = 0;
};

}  // namespace bufscope::ui

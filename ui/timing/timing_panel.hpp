// The Timing panel.
#pragma once

#include "ui/common/widgets.hpp"

class QCPAxisRect;
class QCustomPlot;

class QPlainTextEdit;

namespace bufscope::ui {

class Legend;
class Session;
class TrafficTable;

/// The timing samples of the selected launch, or of the last one before the selected step.
class TimingPanel : public OrEmpty {
 public:
  explicit TimingPanel(Session& session);

 private:
  void refresh();

  void draw(const std::vector<double>& samples_ms);

  Session& session_;
  QWidget* times_ = new QWidget;
  TrafficTable* traffic_;  ///< In place of times, for the simulator.
  QPlainTextEdit* printed_;
  QLabel* headline_;
  QCustomPlot* plot_;
  QCPAxisRect* spread_;
  Legend* legend_;
  QLabel* overheads_;
};

}  // namespace bufscope::ui

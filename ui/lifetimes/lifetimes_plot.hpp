// The plot of reference counts.
#pragma once

#include <QWidget>

#include "core/recording/recording.hpp"

class QCustomPlot;
class QScrollBar;

namespace bufscope::ui {

/// A lane for each object, with its reference count over the steps and who holds it at the selected step.
class LifetimesPlot : public QWidget {
  Q_OBJECT

 public:
  LifetimesPlot();

  /// `end` is the number after the last step.
  void display(const SharedRecording& recording, StepNumber step, StepNumber end, ObjectId chosen);
  /// Where an object's lane is at a step, in this widget.
  [[nodiscard]] QPointF point_of(ObjectId object, StepNumber step) const;

 signals:
  /// `object` is an ObjectId, which Qt cannot carry in a signal.
  void clicked(qint64 object, int step);

 protected:
  void resizeEvent(QResizeEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;

 private:
  void fit_scroll_bar(int count);
  void redraw();
  void draw_lane(const RecordedObject& object, double floor);

  QCustomPlot* plot_;
  QScrollBar* scroll_;
  SharedRecording recording_;
  StepNumber step_ = 0;
  StepNumber end_ = 1;
  ObjectId chosen_{};
};

}  // namespace bufscope::ui

// The control for the range of coloured values.
#pragma once

#include <QWidget>

#include "core/picture/histogram.hpp"

namespace bufscope::ui {

/// The values' histogram over their colours, with a handle for each end of the coloured range.
class RangeBar : public QWidget {
  Q_OBJECT

 public:
  RangeBar();

  void display(const Histogram& histogram, ValueRange range, bool in_colour);
  [[nodiscard]] double x_of(double value) const;

 signals:
  void range_dragged(bufscope::ValueRange range);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  [[nodiscard]] QRectF track() const;
  void move_handle(bool low, double value);

  Histogram histogram_;
  ValueRange range_;
  ValueRange all_;
  bool in_colour_ = false;
  bool dragging_low_ = false;
};

}  // namespace bufscope::ui

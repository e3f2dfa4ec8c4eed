// The strip of addresses under the Memory view.
#pragma once

#include <QWidget>

#include "ui/memory/memory_model.hpp"

namespace bufscope::ui {

/// A few consecutive rows as the one range of addresses that they really are.
class LinearStrip : public QWidget {
  Q_OBJECT

 public:
  LinearStrip();

  /// The rows around `focus`, which is marked if it is `picked`.
  void display(const MemoryModel& model, Index<2> focus, bool picked);

 signals:
  void picked(bufscope::Index<2> cell);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;

 private:
  [[nodiscard]] QRectF bar() const;
  [[nodiscard]] double x_of(Int64 offset) const;
  void draw_row(QPainter& painter, Int64 row, const Colours& colours) const;

  std::optional<Shape> shape_;
  MemoryStyle style_;
  std::shared_ptr<const BufferScene> scene_;
  Region rows_;
  std::optional<Index<2>> picked_;
  std::vector<Cell> cells_;  ///< Of rows_, each row in equally many.
  LatestJob job_{this};
};

}  // namespace bufscope::ui

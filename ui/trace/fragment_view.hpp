// The Trace panel's drawing of the matrices that a warp holds for the tensor cores.
#pragma once

#include <QWidget>
#include <optional>
#include <vector>

#include "core/simulator/fragments.hpp"
#include "ui/common/legend.hpp"

namespace bufscope::ui {

/// Each element has the colour and the number of the lane that holds it.
class FragmentView : public QWidget {
  Q_OBJECT

 public:
  FragmentView();

  /// A product has three matrices, and a load or a store one. `picked_lane` is −1 for none.
  void display(const sim::MatrixOperation& operation, bool is_product, int picked_lane);
  [[nodiscard]] std::vector<LegendItem> legend() const;
  /// Of one element of the matrix with that number.
  [[nodiscard]] QRectF box_of(std::size_t matrix, int row, int column) const;

 signals:
  void lane_clicked(int lane);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  bool event(QEvent* event) override;

 private:
  struct Holder {
    int lane = 0;
    int element = 0;
  };
  struct Matrix {
    QString name;
    int rows = 0;
    int columns = 0;
    std::vector<Holder> holders;  ///< Row by row.
  };

  void add(char role, const sim::Fragment& fragment);
  void draw(QPainter& painter, std::size_t number) const;
  /// The holder of the element there, and that in words.
  [[nodiscard]] std::optional<std::pair<Holder, QString>> element_at(QPointF point) const;

  std::vector<Matrix> matrices_;
  bool is_opaque_ = false;
  int picked_lane_ = -1;
};

}  // namespace bufscope::ui

// The drawing in the Trace panel.
#pragma once

#include <QWidget>

#include "core/trace/accesses.hpp"
#include "ui/common/legend.hpp"

namespace bufscope::ui {

struct Colours;

/// One request: its 32 lanes, each joined to the bytes that it touches in their sectors, or to its bank.
class RequestView : public QWidget {
  Q_OBJECT

 public:
  RequestView();

  /// `picked_lane` is −1 for none.
  void display(std::optional<WarpRequest> request, int picked_lane);
  [[nodiscard]] std::vector<LegendItem> legend() const;
  [[nodiscard]] QRectF lane_box(int lane) const;

 signals:
  void lane_clicked(int lane);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  using Ends = std::array<QPointF, warp_lanes>;
  /// These return where each active lane's line ends.
  [[nodiscard]] Ends draw_sectors(QPainter& painter, const QRectF& room, const Colours& colours) const;
  [[nodiscard]] Ends draw_banks(QPainter& painter, const QRectF& room, const Colours& colours) const;

  std::optional<WarpRequest> request_;
  int picked_lane_ = -1;
};

}  // namespace bufscope::ui

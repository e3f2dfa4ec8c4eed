// The base of the views that zoom and pan.
#pragma once

#include <QWidget>
#include <optional>

#include "core/picture/slice_sheet.hpp"
#include "ui/canvas/cell_picture.hpp"

namespace bufscope::ui {

/// A grid of cells to look around in: the wheel zooms at the cursor, dragging pans, a click picks a cell and the
/// arrows move it, F fits and 1 shows one cell a pixel. A subclass paints it.
class CellCanvas : public QWidget {
  Q_OBJECT

 public:
  explicit CellCanvas(const QString& name);

  [[nodiscard]] const Viewport& viewport() const { return viewport_; }
  [[nodiscard]] const std::optional<Index<2>>& picked_cell() const { return picked_; }
  /// Without a signal.
  void set_picked(std::optional<Index<2>> cell);

  void fit();
  void one_to_one() { zoom_to(1 / devicePixelRatioF(), zoom_centre()); }
  /// `zoom` is a cell's width in logical pixels. The place under `point` stays there.
  void zoom_to(double zoom, QPointF point);
  /// Pans as little as brings the cell into view. With a `least_zoom` above the current one, it zooms in on it.
  void reveal(Index<2> cell, double least_zoom = 0);

  /// The one in the middle of the view, or near it.
  [[nodiscard]] Index<2> central_cell() const;
  /// Where a cell is drawn, in the viewport's terms, and the reverse. They differ only among a volume's slices.
  [[nodiscard]] std::optional<Index<2>> place_of(Index<2> cell) const;
  [[nodiscard]] std::optional<Index<2>> cell_at(Index<2> place) const;
  /// Whether a figure of it needs neither clipping nor pictures.
  [[nodiscard]] virtual bool draws_vectors() const { return picture_.draws_rectangles(viewport_, grid_.bounds); }
  /// Takes over another canvas's zoom and place.
  void follow(const CellCanvas& other);

 signals:
  void picked(bufscope::Index<2> cell);
  void viewport_changed();

 protected:
  struct Grid {
    Region bounds;  ///< What can be picked and panned to.
    Region home;    ///< What fitting shows.
    QMarginsF margins;
    double max_zoom = 48;
    /// Cells are square up to `short_row`, then grow in width only, and then to `tall_row` at `tall_row_zoom`.
    double short_row = 48;
    double tall_row = 48;
    double tall_row_zoom = 48;
    SliceSheet sheet;      ///< Unless that is as in memory, `bounds` and `home` are its places.
    QSizeF labelled_cell;  ///< Fitting widens cells to this, if they are as high and there is room.
  };

  /// The view stays where it is, unless it was fitted.
  void set_grid(const Grid& grid);
  [[nodiscard]] const Grid& grid() const { return grid_; }
  [[nodiscard]] bool is_fitted() const { return fitted_; }
  [[nodiscard]] CellPicture& picture() { return picture_; }
  [[nodiscard]] int level() const { return viewport_.level_for(1 / devicePixelRatioF()); }
  void draw_picked(QPainter& painter) const;
  /// One rectangle around the cells in view. If it would have far more of them, only those of the largest part.
  [[nodiscard]] Region cells_in_view() const;

  bool event(QEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  [[nodiscard]] double fitting_zoom(const Region& region) const;
  [[nodiscard]] QPointF zoom_centre() const;
  void set_zoom(double zoom);
  void settle();
  void pick(Index<2> place);
  [[nodiscard]] std::optional<Index<2>> picked_place() const { return picked_ ? place_of(*picked_) : std::nullopt; }

  Grid grid_;
  Viewport viewport_;
  double zoom_ = 1;
  bool fitted_ = true;
  std::optional<Index<2>> picked_;
  QPointF pressed_at_;
  QPointF grabbed_place_;
  bool dragging_ = false;
  CellPicture picture_{this};
};

}  // namespace bufscope::ui

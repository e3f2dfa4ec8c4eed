// The picture in the Predicates panel.
#pragma once

#include "core/picture/bitmap_cells.hpp"
#include "ui/canvas/cell_canvas.hpp"
#include "ui/common/legend.hpp"

namespace bufscope::ui {

/// A predicate bitmap over its extent, with the tile grid and the lanes that lie past the edge.
class BitmapView : public CellCanvas {
 public:
  BitmapView();

  void display(const CellData& bitmap, Extent<2> tile, Extent<2> covered);
  /// Frames the predicates that share the picked one's word.
  void set_word_length(int predicates);
  /// Outlines the warps of blocks that are as large as the tile, if they are rectangles.
  void show_warps() { shows_warps_ = true; }
  [[nodiscard]] std::vector<LegendItem> legend() const;

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  void update_colours();
  void update_grid();
  [[nodiscard]] bool has_axes() const { return height() > 10 * fontMetrics().height(); }
  void draw_axes(QPainter& painter) const;

  bool shows_warps_ = false;
  CellData bitmap_;
  Extent<2> tile_{1, 1};
  Extent<2> covered_;
  int word_length_ = 32;
};

}  // namespace bufscope::ui

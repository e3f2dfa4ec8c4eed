// Draws rows against sectors and cache lines.
#pragma once

#include "core/sweep/row_starts.hpp"
#include "ui/canvas/cell_canvas.hpp"
#include "ui/common/legend.hpp"
#include "ui/common/theme.hpp"

namespace bufscope::ui {

/// A layout's rows, each drawn from the start of the cache line that it begins in. So sector and line boundaries run
/// straight down, and a row that is not aligned is indented.
class RowsView : public CellCanvas {
 public:
  RowsView();

  void display(const Layout& layout, const DeviceInfo& device, Int64 column);
  /// The element's column under a cell.
  [[nodiscard]] Int64 column_at(Index<2> cell) const;
  [[nodiscard]] std::vector<LegendItem> legend() const;
  [[nodiscard]] bool draws_vectors() const override { return false; }

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  [[nodiscard]] Int64 indent_of(Int64 row) const { return layout_.offset_of(Index<2>(row, 0)) % line_bytes_; }
  [[nodiscard]] double x_of(Int64 byte) const;
  void update_grid();
  void draw_row(QPainter& painter, const Colours& colours, Int64 row) const;
  void draw_rulers(QPainter& painter, const Colours& colours, const Region& shown) const;

  Layout layout_;
  CacheSets sets_;
  Int64 line_bytes_ = 0;
  Int64 column_ = 0;
};

/// How many of a column's cache lines fall into each set of a CPU's first-level cache.
class SetsStrip : public QWidget {
 public:
  SetsStrip();

  void display(std::vector<Int64> lines, Int64 ways);

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  std::vector<Int64> lines_;
  Int64 ways_ = 0;
};

}  // namespace bufscope::ui

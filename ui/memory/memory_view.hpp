// The picture in the Memory panel.
#pragma once

#include "core/trace/accesses.hpp"
#include "ui/canvas/cell_canvas.hpp"
#include "ui/memory/cell_labels.hpp"
#include "ui/memory/memory_model.hpp"

namespace bufscope::ui {

/// A whole allocation as rows, with its padding and guards; or a volume's slices.
class MemoryView : public CellCanvas {
  Q_OBJECT

 public:
  /// A close-up stays near the picked cell, and has no overview.
  enum class Role { whole, close_up };

  explicit MemoryView(Role role = Role::whole);

  /// Without a scene only the shape is drawn. `notice` is written over the middle.
  void display(const std::optional<Shape>& shape, const LoadedScene& loaded, const MemoryStyle& style,
               const QString& notice = {});
  void set_footprint(std::vector<Footstep> footprint) {
    footprint_ = std::move(footprint);
    update();
  }
  /// Close enough to read the values.
  void zoom_in_on(Index<2> cell) { reveal(cell, labels_.value_zoom()); }

  void set_region(const std::optional<Region>& region);

 signals:
  /// By dragging with Ctrl or the right button. A click clears it.
  void marked(const std::optional<bufscope::Region>& region);

 protected:
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void paintEvent(QPaintEvent* event) override;

 private:
  /// Whether the scene was recorded at the shape's pitch. If not, only its elements are in the right places.
  [[nodiscard]] bool scene_is_exact() const { return loaded_.scene && loaded_.scene->layout() == shape_->layout; }
  /// As in memory it may lie beyond the bounds.
  [[nodiscard]] std::optional<Index<2>> cell_under(QPointF point) const;
  void update_grid();
  void update_colours();
  void fetch_bytes();
  /// The viewport as one part of the sheet has it: over the part's own cells, and cut to them.
  [[nodiscard]] Viewport view_of(const SliceSheet::Part& part) const;
  void draw_rulers(QPainter& painter, const std::vector<SliceSheet::Part>& parts, const Colours& colours) const;
  void draw_part(QPainter& painter, const SliceSheet::Part& part, bool in_detail, const Colours& colours);
  void draw_wrapped(QPainter& painter, const Colours& colours);
  void draw_all_frames(QPainter& painter, const Viewport& view, const Pyramid& pyramid, const Colours& colours) const;
  /// Few enough to be drawn one by one; none otherwise.
  [[nodiscard]] std::vector<SliceSheet::Part> parts_in_detail() const;
  void draw_region(QPainter& painter, const Viewport& view) const;
  [[nodiscard]] Region drawn_cells() const;
  void draw_ground(QPainter& painter, const Viewport& view, const Colours& colours) const;
  void draw_overlays(QPainter& painter, const Viewport& view, Index<2> shift, const Colours& colours);
  void draw_overview(QPainter& painter, const Colours& colours);

  Role role_;
  std::optional<Shape> shape_;
  Region bounds_;  ///< The allocation's cells.
  LoadedScene loaded_;
  MemoryStyle style_;
  QString notice_;
  std::vector<Footstep> footprint_;
  std::optional<Region> region_;
  std::optional<Index<2>> anchor_;  ///< While a region is dragged.
  CellLabels labels_;
  std::vector<BytePatch> bytes_;
  std::vector<Region> requested_bytes_;
  LatestJob bytes_job_{this};
};

}  // namespace bufscope::ui

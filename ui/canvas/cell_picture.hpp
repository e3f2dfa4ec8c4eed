// Turns cells into pixels, in the background.
#pragma once

#include <QImage>
#include <memory>

#include "core/picture/cells.hpp"
#include "ui/canvas/viewport.hpp"
#include "ui/common/latest_job.hpp"

class QPainter;

namespace bufscope::ui {

/// Gives each cell its colour, or 0 for none. It runs in the background, so it holds copies only.
using Colouring = std::function<void(std::span<const Cell> cells, QRgb* colours)>;

/// A source with its pyramid.
struct CellData {
  std::shared_ptr<const CellSource> source;
  std::shared_ptr<const Pyramid> pyramid;
  bool is_sketch = false;  ///< A better pyramid is on its way, so no large part is read for the view meanwhile.
};

/// A cell source in colours. The pyramid's levels are coloured ahead of time, and finer ones are read around the
/// view when it asks, all in the background. Drawing only picks pixels, so it costs the same for any source.
class CellPicture : public QObject {
  Q_OBJECT

 public:
  using QObject::QObject;

  /// The picture stays as it was until the new one is ready. No source clears it at once.
  void show(const CellData& data, const Colouring& colouring);
  void look_at(int level, const Region& cells);

  /// Draws the cells of `within` that the viewport shows, from `level` or the nearest coarser one at hand.
  void draw(QPainter& painter, const Viewport& viewport, const Region& within, int level) const;
  /// Whether a figure gets each of these cells as a rectangle.
  [[nodiscard]] bool draws_rectangles(const Viewport& viewport, const Region& within) const;
  /// 0 where there is none.
  [[nodiscard]] QRgb colour_at(Index<2> cell) const;

 signals:
  void changed();

 private:
  struct Layer {
    int level = 0;
    Region region;
    std::vector<QRgb> colours;
  };
  struct Patch {
    std::shared_ptr<const CellSource> source;
    std::shared_ptr<const CellBlock> cells;
    Layer layer;
  };

  static Layer colour(const CellBlock& block, const Colouring& colouring);
  void fetch_patch(bool recolour);
  void draw_layer(QPainter& painter, const Viewport& viewport, const Region& cells, const Layer& layer) const;

  CellData data_;
  Colouring colouring_;
  int level_ = 0;
  Region cells_;
  std::vector<Layer> layers_;
  Patch patch_;
  std::pair<int, Region> requested_;

  LatestJob layers_job_{this};
  LatestJob patch_job_{this};
};

}  // namespace bufscope::ui

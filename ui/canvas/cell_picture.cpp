#include "ui/canvas/cell_picture.hpp"

#include <QPainter>
#include <algorithm>
#include <cmath>

#include "ui/common/figure.hpp"

namespace bufscope::ui {
namespace {

Region cells_of(const Region& squares, int level) {
  return {squares.origin * (Int64{1} << level), squares.extent * (Int64{1} << level)};
}

/// For each pixel along one axis, which of the `count` squares from `first` on its centre falls into.
std::vector<Int64> squares_along(int pixels, double start, double cells_per_pixel, int level, Int64 first,
                                 Int64 count) {
  std::vector<Int64> squares(pixels);
  for (int i = 0; i < pixels; ++i) {
    const auto cell = static_cast<Int64>(std::floor(start + (i + 0.5) * cells_per_pixel));
    squares[i] = std::clamp<Int64>((cell >> level) - first, 0, count - 1);
  }
  return squares;
}

}  // namespace

CellPicture::Layer CellPicture::colour(const CellBlock& block, const Colouring& colouring) {
  Layer layer{block.level, block.region, std::vector<QRgb>(block.cells.size())};
  colouring(block.cells, layer.colours.data());
  return layer;
}

void CellPicture::show(const CellData& data, const Colouring& colouring) {
  data_ = data;
  colouring_ = colouring;
  if (!data.source) {
    layers_job_.cancel();
    patch_job_.cancel();
    layers_.clear();
    patch_ = {};
    emit changed();
    return;
  }
  layers_job_.start(
      [pyramid = data.pyramid, colouring](const std::stop_token&) {
        std::vector<Layer> layers;
        for (const CellBlock& block : *pyramid) layers.push_back(colour(block, colouring));
        return layers;
      },
      [this](std::vector<Layer> layers) {
        layers_ = std::move(layers);
        if (patch_.source != data_.source) patch_ = {};
        emit changed();
      });
  fetch_patch(true);
}

void CellPicture::look_at(int level, const Region& cells) {
  level_ = level;
  cells_ = cells;
  if (data_.source) fetch_patch(false);
}

void CellPicture::fetch_patch(bool recolour) {
  const Region all = at_level(data_.source->bounds(), level_);
  const Region needed = at_level(cells_, level_).intersected(all);
  constexpr Int64 most_beside_a_sketch = 6'000'000;
  if (level_ >= data_.pyramid->front().level || needed.empty() ||
      (data_.is_sketch && cells_.intersected(data_.source->bounds()).extent.size() > most_beside_a_sketch)) {
    patch_job_.cancel();
    patch_ = {};
    requested_ = {};
    return;
  }
  if (!recolour && requested_.first == level_ && requested_.second.contains(needed)) return;

  // With a margin, a short pan needs no new patch.
  constexpr Int64 margin = 48;
  const bool reusable =
      patch_.source == data_.source && patch_.cells->level == level_ && patch_.cells->region.contains(needed);
  requested_ = {level_, reusable ? patch_.cells->region
                                 : Region{needed.origin - margin, needed.extent + 2 * margin}.intersected(all)};
  patch_job_.start(
      [source = data_.source, known = reusable ? patch_.cells : nullptr, wanted = requested_,
       colouring = colouring_](const std::stop_token& stop) {
        auto cells =
            known ? known : std::make_shared<const CellBlock>(summarise(*source, wanted.first, wanted.second, stop));
        return Patch{source, cells, colour(*cells, colouring)};
      },
      [this](Patch patch) {
        patch_ = std::move(patch);
        emit changed();
      });
}

bool CellPicture::draws_rectangles(const Viewport& viewport, const Region& within) const {
  constexpr Int64 most_rectangles = 20'000;
  return drawing_figure() && (layers_.empty() || layers_.front().level == 0) &&
         within.intersected(viewport.visible()).extent.size() <= most_rectangles;
}

void CellPicture::draw(QPainter& painter, const Viewport& viewport, const Region& within, int level) const {
  if (layers_.empty()) return;
  const Region cells = within.intersected(viewport.visible());
  if (draws_rectangles(viewport, within)) {
    for (Int64 y = cells.top(); y < cells.bottom(); ++y) {
      for (Int64 x = cells.left(); x < cells.right(); ++x) {
        // They overlap a little, or viewers would show the ground between them.
        const QRectF box = viewport.rect_of(Index<2>(y, x)).adjusted(0, 0, 0.4, 0.4).intersected(viewport.area);
        if (const QRgb colour = colour_at(Index<2>(y, x)); colour != 0 && !box.isEmpty())
          painter.fillRect(box, QColor(colour));
      }
    }
    return;
  }
  const Layer& stored = layers_[std::clamp<Int64>(level - layers_.front().level, 0, std::ssize(layers_) - 1)];
  const Layer& patch = patch_.layer;
  const bool use_patch = patch_.source && patch.level >= level && patch.level < stored.level;
  const Region sharp = use_patch ? cells.intersected(cells_of(patch.region, patch.level)) : Region{};
  if (sharp.empty()) return draw_layer(painter, viewport, cells, stored);
  draw_layer(painter, viewport, sharp, patch);
  for (const Region& around : {Region::between(cells.top(), cells.left(), sharp.top(), cells.right()),
                               Region::between(sharp.bottom(), cells.left(), cells.bottom(), cells.right()),
                               Region::between(sharp.top(), cells.left(), sharp.bottom(), sharp.left()),
                               Region::between(sharp.top(), sharp.right(), sharp.bottom(), cells.right())}) {
    draw_layer(painter, viewport, around, stored);
  }
}

void CellPicture::draw_layer(QPainter& painter, const Viewport& viewport, const Region& cells,
                             const Layer& layer) const {
  const Region drawn = cells.intersected(cells_of(layer.region, layer.level));
  const QRectF target = viewport.rect_of(drawn).intersected(viewport.area);
  const qreal ratio = painter.device()->devicePixelRatioF();
  const QSize size = (target.size() * ratio).toSize();
  if (drawn.empty() || size.isEmpty()) return;

  const QPointF start = viewport.place_at(target.topLeft());
  const Region& squares = layer.region;
  const auto columns = squares_along(size.width(), start.x(), 1 / (viewport.cell.width() * ratio), layer.level,
                                     squares.left(), squares.extent[1]);
  const auto rows = squares_along(size.height(), start.y(), 1 / (viewport.cell.height() * ratio), layer.level,
                                  squares.top(), squares.extent[0]);
  thread_local std::vector<QRgb> frame;  // One for all pictures, and kept, since fresh pages are slow.
  frame.resize(std::max(frame.size(), columns.size() * rows.size()));
  QRgb* line = frame.data();
  for (std::size_t y = 0; y < rows.size(); ++y, line += columns.size()) {
    if (y > 0 && rows[y] == rows[y - 1]) {
      std::copy_n(line - columns.size(), columns.size(), line);
      continue;
    }
    const QRgb* from = &layer.colours[rows[y] * squares.extent[1]];
    for (std::size_t x = 0; x < columns.size(); ++x) line[x] = from[columns[x]];
  }
  QImage image(reinterpret_cast<uchar*>(frame.data()), size.width(), size.height(),
               QImage::Format_ARGB32_Premultiplied);
  image.setDevicePixelRatio(ratio);
  painter.drawImage(target.topLeft(), image);
}

QRgb CellPicture::colour_at(Index<2> cell) const {
  for (const Layer* layer : {&patch_.layer, layers_.empty() ? &patch_.layer : &layers_.front()}) {
    const Index<2> square(cell[0] >> layer->level, cell[1] >> layer->level);
    if (!layer->region.contains(square)) continue;
    const Index<2> at = square - layer->region.origin;
    return layer->colours[at[0] * layer->region.extent[1] + at[1]];
  }
  return 0;
}

}  // namespace bufscope::ui

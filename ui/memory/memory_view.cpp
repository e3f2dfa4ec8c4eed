#include "ui/memory/memory_view.hpp"

#include <QMouseEvent>
#include <QPainter>

#include "ui/canvas/marks.hpp"
#include "ui/common/theme.hpp"
#include "ui/memory/memory_marks.hpp"

namespace bufscope::ui {
namespace {

constexpr QSizeF overview_size(120, 90);

}  // namespace

MemoryView::MemoryView() : CellCanvas("Memory view") {
  setMinimumSize(200, 120);
  connect(this, &CellCanvas::viewport_changed, this, &MemoryView::fetch_bytes);
  on_palette_change(*this, [this] { update_colours(); });
}

void MemoryView::display(const std::optional<Shape>& shape, const LoadedScene& loaded, const MemoryStyle& style,
                         const QString& notice) {
  const bool new_scene = loaded.scene != loaded_.scene;
  const bool new_colours = new_scene || style.shown != style_.shown || style.range != style_.range ||
                           style.paints_differences != style_.paints_differences;
  // The same bytes read another way, as when a dump's pitch is nudged, keep the view where it is.
  const auto is_read_from_a_file = [](const LoadedScene& one) {
    return one.scene && !one.scene->key().recording->live_contents.empty();
  };
  const bool nudged = is_read_from_a_file(loaded) && is_read_from_a_file(loaded_) &&
                      loaded.scene->key().allocation == loaded_.scene->key().allocation;
  const bool new_extent = !nudged && (!shape || !shape_ || shape->layout.extent != shape_->layout.extent);
  shape_ = shape;
  loaded_ = loaded;
  style_ = style;
  notice_ = notice;
  if (new_scene) requested_bytes_ = {};
  if (new_colours) update_colours();
  if (shape_) update_grid();
  if (shape_ && new_extent) fit();
  update();
}

void MemoryView::update_grid() {
  const Layout& layout = shape_->layout;
  const int channel = loaded_.scene                     ? loaded_.scene->key().channel
                      : can_show_in_colour(layout.type) ? colour_channels
                                                        : 0;
  labels_.configure(layout.type, channel, style_.radix);
  const Region bounds = cell_bounds(layout, shape_->footprint);
  const Region home = cells_worth_showing(layout, bounds, loaded_.pyramid.get());
  set_grid({bounds, home, ruler_margins(bounds), labels_.byte_zoom() * 2, labels_.value_row_height(),
            labels_.byte_row_height(), labels_.byte_zoom()});
}

void MemoryView::update_colours() {
  const bool in_colour = loaded_.scene && loaded_.scene->in_colour();
  picture().show({loaded_.scene, loaded_.pyramid, loaded_.is_sketch},
                 memory_colouring(style_, Colours(palette()), in_colour));
}

void MemoryView::fetch_bytes() {
  if (!loaded_.scene || !labels_.fit_into(viewport().cell)) return;
  const Region needed = viewport().visible().intersected(loaded_.scene->bounds());
  if (requested_bytes_.contains(needed)) return;
  constexpr Int64 margin = 16;
  requested_bytes_ = Region{needed.origin - margin, needed.extent + 2 * margin}.intersected(loaded_.scene->bounds());
  bytes_job_.start(
      [scene = loaded_.scene, cells = requested_bytes_](const std::stop_token&) {
        return BytePatch{scene, cells, scene->read_bytes(cells)};
      },
      [this](BytePatch patch) {
        bytes_ = std::move(patch);
        update();
      });
}

void MemoryView::set_region(const std::optional<Region>& region) {
  region_ = region;
  update();
}

void MemoryView::draw_region(QPainter& painter) const {
  if (!region_) return;
  painter.setBrush(Qt::NoBrush);
  for (const QPen& pen : {QPen(Qt::black, 2), QPen(Qt::white, 2, Qt::DashLine)}) {
    painter.setPen(pen);
    painter.drawRect(viewport().rect_of(*region_));
  }
}

void MemoryView::mousePressEvent(QMouseEvent* event) {
  const bool marks = event->button() == Qt::RightButton || event->modifiers() == Qt::ControlModifier;
  anchor_ = marks && shape_ ? std::optional(viewport().cell_at(event->position())) : std::nullopt;
  if (!anchor_) return CellCanvas::mousePressEvent(event);
  set_region(std::nullopt);
}

void MemoryView::mouseMoveEvent(QMouseEvent* event) {
  if (!anchor_ || !shape_) return CellCanvas::mouseMoveEvent(event);
  const Index<2> a = *anchor_;
  const Index<2> b = viewport().cell_at(event->position());
  const Region region =
      Region::between(std::min(a[0], b[0]), std::min(a[1], b[1]), std::max(a[0], b[0]) + 1, std::max(a[1], b[1]) + 1)
          .intersected({{}, shape_->layout.extent});
  set_region(region.empty() ? std::nullopt : std::optional(region));
}

void MemoryView::mouseReleaseEvent(QMouseEvent* event) {
  if (!anchor_) return CellCanvas::mouseReleaseEvent(event);
  anchor_.reset();
  emit marked(region_);
}

void MemoryView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  const Colours colours(palette());
  painter.fillRect(rect(), colours.background);
  if (shape_) {
    draw_rulers(painter, viewport(), shape_->layout, grid().bounds, colours);
    painter.setClipRect(viewport().area);
    draw_ground(painter, viewport(), colours);
    picture().draw(painter, viewport(), scene_is_exact() ? grid().bounds : Region{{}, shape_->layout.extent}, level());
    draw_overlays(painter, colours);
    draw_region(painter);
    draw_picked(painter);
    draw_overview(painter, colours);
  }
  if (notice_.isEmpty()) return;
  painter.setClipping(false);
  painter.setFont(font());
  const QRect room = rect().adjusted(20, 0, -20, 0);
  constexpr int centred = static_cast<int>(Qt::AlignCenter) | Qt::TextWordWrap;
  painter.fillRect(painter.boundingRect(room, centred, notice_).adjusted(-10, -6, 10, 6), colours.background);
  painter.setPen(colours.text);
  painter.drawText(room, centred, notice_);
}

void MemoryView::draw_ground(QPainter& painter, const Viewport& view, const Colours& colours) const {
  const Layout& layout = shape_->layout;
  const Region& bounds = grid().bounds;
  // The last cell of a row ends with the pitch, which need not be a whole number of elements.
  const double row_end =
      view.x_of(static_cast<double>(layout.pitch_bytes) / static_cast<double>(layout.type.size_bytes()));
  const auto fill = [&](const Region& cells, const QBrush& brush) {
    QRectF box = view.rect_of(cells);
    box.setRight(std::min(box.right(), row_end));
    if (!cells.empty() && box.isValid()) painter.fillRect(box.intersected(view.area), brush);
  };
  const QBrush guard = guard_brush(colours);
  fill(Region::between(bounds.top(), 0, 0, bounds.right()), guard);
  fill(Region::between(layout.height(), 0, bounds.bottom(), bounds.right()), guard);
  fill(Region::between(0, layout.width(), layout.height(), bounds.right()), padding_brush(colours));
  if (!loaded_.scene) fill({{}, layout.extent}, colours.neutral);
}

void MemoryView::draw_overlays(QPainter& painter, const Colours& colours) {
  const Viewport& view = viewport();
  draw_grid(painter, view, grid().bounds, Extent<2>(1, 1), mix(colours.background, colours.hatch, 0.6), 14);
  if (style_.shows(Overlay::sectors)) {
    draw_boundaries(painter, view, shape_->layout, grid().bounds, sector_bytes, 1);
    const Int64 line_bytes = loaded_.scene ? loaded_.scene->key().recording->device.cache_line_bytes : 0;
    if (line_bytes > 0) draw_boundaries(painter, view, shape_->layout, grid().bounds, line_bytes, 3);
  }
  if (!loaded_.scene) return;
  const BufferScene& scene = *loaded_.scene;
  if (style_.shows(Overlay::blocks) && scene.tiling() != nullptr) {
    const Extent<2> tile = scene.placement().turned(scene.tiling()->tile);
    const Region covered{scene.placement().region.origin, scene.placement().turned(scene.tiling()->covered)};
    draw_grid(painter, view, covered, tile, QColor(block_line_colour), 4, view.level_for(6) == 0 ? 3 : 1);
  }
  if (bytes_.scene == loaded_.scene && scene_is_exact() && labels_.fit_into(view.cell))
    labels_.draw(painter, view, bytes_, picture(), style_, colours);
  if (style_.shows(Overlay::values)) {
    draw_frames(painter, view, *loaded_.pyramid, Cell::not_a_number, colours.not_a_number);
    draw_frames(painter, view, *loaded_.pyramid, Cell::infinite, colours.text);
  }
  if (style_.shows(Overlay::findings) && scene_is_exact() && style_.access == AccessView::none)
    draw_frames(painter, view, *loaded_.pyramid, Cell::finding, colours.finding);
  if (scene_is_exact()) draw_frames(painter, view, *loaded_.pyramid, Cell::differs, colours.differs);
  if (scene_is_exact()) draw_frames(painter, view, *loaded_.pyramid, Cell::marked, colours.guess);
  if (scene_is_exact()) draw_footprint(painter, view, shape_->layout, footprint_);
  draw_views(painter, view, scene, colours);
  if (const std::optional<TransferSides> copy = scene.copy(); copy && scene_is_exact())
    draw_copy(painter, view, shape_->layout, *copy, scene.name(), colours);
}

/// When zoomed in, the whole buffer in a corner, with a frame around what is in view.
void MemoryView::draw_overview(QPainter& painter, const Colours& colours) {
  const Region& home = grid().home;
  const Region shown = viewport().visible().intersected(home);
  if (shown.extent.size() > home.extent.size() / 2 || viewport().area.height() < 2.5 * overview_size.height()) return;
  const QSizeF cells(static_cast<double>(home.extent[1]), static_cast<double>(home.extent[0]));
  const QSizeF size = QSizeF(cells.scaled(overview_size, Qt::KeepAspectRatio).expandedTo({8, 8}).toSize());
  const Viewport small{{viewport().area.bottomRight() - QPointF(size.width() + 8, size.height() + 8), size},
                       {size.width() / cells.width(), size.height() / cells.height()},
                       {static_cast<double>(home.left()), static_cast<double>(home.top())}};
  painter.fillRect(small.area.adjusted(-3, -3, 3, 3), colours.hatch);
  painter.fillRect(small.area.adjusted(-2, -2, 2, 2), colours.background);
  draw_ground(painter, small, colours);
  picture().draw(painter, small, home, small.level_for(1));
  painter.setBrush(Qt::NoBrush);
  const QRectF frame = small.rect_of(shown).adjusted(-1, -1, 1, 1);
  painter.setPen(Qt::black);
  painter.drawRect(frame.adjusted(-1, -1, 1, 1));
  painter.setPen(Qt::white);
  painter.drawRect(frame);
}

}  // namespace bufscope::ui

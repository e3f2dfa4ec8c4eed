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

MemoryView::MemoryView(Role role) : CellCanvas(role == Role::whole ? "Memory view" : "Close-up"), role_(role) {
  setMinimumSize(120, 80);
  connect(this, &CellCanvas::viewport_changed, this, &MemoryView::fetch_bytes);
  on_palette_change(*this, [this] {
    labels_ = CellLabels();
    if (shape_) update_grid();
    update_colours();
  });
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
  const bool new_extent = !nudged && (!shape || !shape_ || shape->layout.extent != shape_->layout.extent ||
                                      style.slices.kind != style_.slices.kind);
  shape_ = shape;
  loaded_ = loaded;
  style_ = style;
  notice_ = notice;
  if (new_scene) requested_bytes_ = {};
  const bool was_wrapped = grid().sheet.wrapping().has_value();
  if (shape_) update_grid();
  if (new_colours || was_wrapped != grid().sheet.wrapping().has_value()) update_colours();
  if (shape_ && new_extent) fit();
  if (shape_ && role_ == Role::close_up && picked_cell()) zoom_in_on(*picked_cell());
  update();
}

void MemoryView::update_grid() {
  const Layout& layout = shape_->layout;
  const int channel = loaded_.scene                     ? loaded_.scene->key().channel
                      : can_show_in_colour(layout.type) ? colour_channels
                                                        : 0;
  labels_.configure(layout.type, channel, style_.radix);
  constexpr double usual_aspect = 1.8;
  bounds_ = cell_bounds(layout, shape_->footprint);
  const bool may_wrap = style_.slices.kind != SliceChoice::Kind::as_in_memory && (!loaded_.scene || scene_is_exact());
  const std::optional<Wrapping> wrapping = may_wrap ? Wrapping::of(layout, shape_->footprint) : std::nullopt;
  const SliceSheet sheet = wrapping ? SliceSheet(*wrapping) : SliceSheet(layout, bounds_, style_.slices, usual_aspect);
  Region home = sheet.is_as_in_memory() ? cells_worth_showing(layout, bounds_, loaded_.pyramid.get()) : sheet.places();
  if (const auto blocks = loaded_.scene ? loaded_.scene->blocks() : std::nullopt;
      blocks && style_.shows(Overlay::blocks) && sheet.is_as_in_memory())
    home = Region::between(home.top(), 0, std::clamp(blocks->covered.bottom(), home.bottom(), bounds_.bottom()),
                           home.right());
  QMarginsF margins = ruler_margins(layout, bounds_, sheet.is_as_in_memory());
  if (wrapping) {
    const Layout lines{0, Extent<2>(ceil_div(bounds_.right(), wrapping->width()), wrapping->width())};
    home = cells_worth_showing(lines, sheet.places(), loaded_.wrapped_pyramid.get());
    const QFontMetrics metrics(small_font());
    margins = {metrics.horizontalAdvance(QString("x %1").arg(10 * layout.width())) + 12.0, metrics.height() + 2.0, 2,
               2};
  }
  set_grid({sheet.places(), home, margins, labels_.byte_zoom() * 2, labels_.value_row_height(),
            labels_.byte_row_height(), labels_.byte_zoom(), sheet, labels_.least_cell()});
}

void MemoryView::update_colours() {
  const bool in_colour = loaded_.scene && loaded_.scene->in_colour();
  picture().show(grid().sheet.wrapping() ? CellData{loaded_.wrapped_cells, loaded_.wrapped_pyramid}
                                         : CellData{loaded_.scene, loaded_.pyramid, loaded_.is_sketch},
                 memory_colouring(style_, Colours(palette()), in_colour));
}

void MemoryView::fetch_bytes() {
  if (!loaded_.scene || !labels_.fit_into(viewport().cell)) return;
  std::vector<Region> needed;
  for (const SliceSheet::Part& part : parts_in_detail()) {
    const Region cells = part.cells.intersected(view_of(part).visible()).intersected(loaded_.scene->bounds());
    if (!cells.empty()) needed.push_back(cells);
  }
  const auto is_at_hand = [&](const Region& cells) {
    return std::ranges::any_of(requested_bytes_, [&](const Region& one) { return one.contains(cells); });
  };
  if (std::ranges::all_of(needed, is_at_hand)) return;
  // With a margin, a short pan needs no more. Those of several parts would overlap.
  const Int64 margin = grid().sheet.is_as_in_memory() ? 16 : 0;
  for (Region& cells : needed)
    cells = Region{cells.origin - margin, cells.extent + 2 * margin}.intersected(loaded_.scene->bounds());
  requested_bytes_ = needed;
  bytes_job_.start(
      [scene = loaded_.scene, needed](const std::stop_token&) {
        std::vector<BytePatch> patches;
        patches.reserve(needed.size());
        for (const Region& cells : needed) patches.push_back({scene, cells, scene->read_bytes(cells)});
        return patches;
      },
      [this](std::vector<BytePatch> patches) {
        bytes_ = std::move(patches);
        update();
      });
}

std::vector<SliceSheet::Part> MemoryView::parts_in_detail() const {
  constexpr Int64 most_lines = 150;
  const Region shown = viewport().visible();
  if (grid().sheet.wrapping() && shown.intersected(grid().bounds).extent[0] > most_lines) return {};
  return grid().sheet.parts_in(shown);
}

void MemoryView::set_region(const std::optional<Region>& region) {
  region_ = region;
  update();
}

void MemoryView::draw_region(QPainter& painter, const Viewport& view) const {
  if (!region_) return;
  painter.setBrush(Qt::NoBrush);
  for (const QPen& pen : {QPen(Qt::black, 2), QPen(Qt::white, 2, Qt::DashLine)}) {
    painter.setPen(pen);
    painter.drawRect(view.rect_of(*region_));
  }
}

std::optional<Index<2>> MemoryView::cell_under(QPointF point) const {
  const Index<2> place = viewport().cell_at(point);
  return grid().sheet.is_as_in_memory() ? place : cell_at(place);
}

void MemoryView::mousePressEvent(QMouseEvent* event) {
  const bool marks = event->button() == Qt::RightButton || event->modifiers() == Qt::ControlModifier;
  anchor_ = marks && shape_ ? cell_under(event->position()) : std::nullopt;
  if (!anchor_) return CellCanvas::mousePressEvent(event);
  set_region(std::nullopt);
}

void MemoryView::mouseMoveEvent(QMouseEvent* event) {
  if (!anchor_ || !shape_) return CellCanvas::mouseMoveEvent(event);
  if (!cell_under(event->position())) return;
  const Index<2> a = *anchor_;
  const Index<2> b = *cell_under(event->position());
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
  if (shape_ && grid().sheet.wrapping()) {
    draw_wrapped(painter, colours);
  } else if (shape_) {
    constexpr std::size_t most_in_detail = 100;
    std::vector<SliceSheet::Part> parts = grid().sheet.parts_in(viewport().visible());
    if (grid().sheet.is_as_in_memory() && !parts.empty()) parts.front().cells = drawn_cells();
    draw_rulers(painter, parts, colours);
    for (const SliceSheet::Part& part : parts) draw_part(painter, part, parts.size() <= most_in_detail, colours);
    painter.setClipRect(viewport().area);
    draw_picked(painter);
    if (grid().sheet.is_as_in_memory() && role_ == Role::whole) draw_overview(painter, colours);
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

void MemoryView::draw_wrapped(QPainter& painter, const Colours& colours) {
  const Wrapping& wrapping = *grid().sheet.wrapping();
  const Viewport& view = viewport();
  const QRectF area = is_fitted() ? view.area.intersected(view.rect_of(grid().home).adjusted(-4, -4, 4, 4)) : view.area;

  draw_wrapped_rulers(painter, view, wrapping, is_fitted() ? grid().home : grid().bounds, colours);
  painter.setClipRect(area);
  const auto fill = [&](Int64 first, Int64 end, const QBrush& brush) {
    for (const Region& places : wrapping.places_between(first, end))
      fill_hatched(painter, view.rect_of(places).intersected(view.area), brush);
  };
  const Int64 width = shape_->layout.width();
  fill(grid().bounds.top() * wrapping.width(), 0, guard_brush(colours));
  fill(width, bounds_.right(), padding_brush(colours));
  fill(bounds_.right(), grid().bounds.bottom() * wrapping.width(), guard_brush(colours));
  if (!loaded_.scene) fill(0, width, colours.neutral);
  picture().draw(painter, view, grid().bounds, level());
  for (const SliceSheet::Part& part : parts_in_detail()) {
    const Viewport own = view_of(part);
    if (own.area.isEmpty()) continue;
    painter.setClipRect(own.area.intersected(area));
    draw_overlays(painter, own, part.shift, colours);
    draw_region(painter, own);
  }
  painter.setClipRect(view.area);
  if (loaded_.wrapped_pyramid) draw_all_frames(painter, view, *loaded_.wrapped_pyramid, colours);
  draw_picked(painter);
}

void MemoryView::draw_all_frames(QPainter& painter, const Viewport& view, const Pyramid& pyramid,
                                 const Colours& colours) const {
  if (style_.shows(Overlay::values)) {
    draw_frames(painter, view, pyramid, Cell::not_a_number, colours.not_a_number);
    draw_frames(painter, view, pyramid, Cell::infinite, colours.text);
  }
  if (!scene_is_exact()) return;
  if (style_.shows(Overlay::findings) && style_.access == AccessView::none)
    draw_frames(painter, view, pyramid, Cell::finding, colours.finding);
  draw_frames(painter, view, pyramid, Cell::differs, colours.differs);
  if (style_.access != AccessView::guarded) draw_frames(painter, view, pyramid, Cell::marked, colours.guess);
}

Viewport MemoryView::view_of(const SliceSheet::Part& part) const {
  if (grid().sheet.is_as_in_memory()) return viewport();
  const QRectF area =
      viewport().rect_of({part.cells.origin + part.shift, part.cells.extent}).intersected(viewport().area);
  return {area, viewport().cell,
          viewport().place_at(area.topLeft()) -
              QPointF(static_cast<double>(part.shift[1]), static_cast<double>(part.shift[0]))};
}

// The first row of parts has the columns, and the first column the rows.
void MemoryView::draw_rulers(QPainter& painter, const std::vector<SliceSheet::Part>& parts,
                             const Colours& colours) const {
  const Viewport& whole = viewport();
  if (grid().sheet.is_as_in_memory() && !parts.empty()) {
    // They stay beside a picture that does not reach the view's edges.
    const QPointF gap = whole.rect_of(parts.front().cells).topLeft() - whole.area.topLeft();
    painter.save();
    painter.translate(0, std::floor(std::max(gap.y(), 0.0)));
    draw_column_ruler(painter, whole, shape_->layout, parts.front().cells, !style_.is_converted, colours);
    painter.translate(std::floor(std::max(gap.x(), 0.0)), -std::floor(std::max(gap.y(), 0.0)));
    draw_row_ruler(painter, whole, shape_->layout, parts.front().cells, true, colours);
    return painter.restore();
  }
  const auto corner_of = [](const SliceSheet::Part& part) { return part.cells.origin + part.shift; };
  for (const SliceSheet::Part& part : parts) {
    const Viewport own = view_of(part);
    if (corner_of(part)[0] == corner_of(parts.front())[0])
      draw_column_ruler(
          painter, {{own.area.left(), whole.area.top(), own.area.width(), whole.area.height()}, own.cell, own.corner},
          shape_->layout, part.cells, true, colours);
    const bool has_room = own.area.height() >= 1.5 * fontMetrics().height();
    if (corner_of(part)[1] == corner_of(parts.front())[1] && has_room)
      draw_row_ruler(painter,
                     {{whole.area.left(), own.area.top(), whole.area.width(), own.area.height()}, own.cell, own.corner},
                     shape_->layout, part.cells, false, colours);
  }
}

void MemoryView::draw_part(QPainter& painter, const SliceSheet::Part& part, bool in_detail, const Colours& colours) {
  const Viewport view = view_of(part);
  if (view.area.isEmpty()) return;
  painter.setClipRect(view.area);
  if (is_fitted() && grid().sheet.is_as_in_memory()) {
    constexpr double room_for_frames = 4;
    painter.setClipRect(
        view.rect_of(drawn_cells()).adjusted(-view.area.width(), -room_for_frames, view.area.width(), room_for_frames),
        Qt::IntersectClip);
  }
  draw_ground(painter, view, colours);
  picture().draw(painter, view, scene_is_exact() ? part.cells : part.cells.intersected({{}, shape_->layout.extent}),
                 level());
  if (!in_detail) return;
  if (grid().sheet.is_as_in_memory()) draw_slice_lines(painter, view, shape_->layout, colours);
  draw_overlays(painter, view, {}, colours);
  draw_region(painter, view);
  if (grid().sheet.is_as_in_memory() || view.area.width() < 40 || view.area.height() < 24) return;
  painter.setFont(small_font());
  const QString name = QString("z %1").arg(part.z);
  draw_tag(painter, view.area.topRight() - QPointF(painter.fontMetrics().horizontalAdvance(name) + 6, 0), name,
           colours.text, colours.background);
}

/// While the view is fitted, guards are left out beyond what is worth showing.
Region MemoryView::drawn_cells() const {
  return is_fitted() && grid().sheet.is_as_in_memory()
             ? Region::between(grid().home.top(), bounds_.left(), grid().home.bottom(), bounds_.right())
             : bounds_;
}

void MemoryView::draw_ground(QPainter& painter, const Viewport& view, const Colours& colours) const {
  const Layout& layout = shape_->layout;
  const Region bounds = drawn_cells();
  // The last cell of a row ends with the pitch, which need not be a whole number of elements.
  const double row_end =
      view.x_of(static_cast<double>(layout.pitch_bytes) / static_cast<double>(layout.type.size_bytes()));
  const auto fill = [&](const Region& cells, const QBrush& brush) {
    QRectF box = view.rect_of(cells);
    box.setRight(std::min(box.right(), row_end));
    if (!cells.empty() && box.isValid()) fill_hatched(painter, box.intersected(view.area), brush);
  };
  const QBrush guard = guard_brush(colours);
  fill(Region::between(bounds.top(), 0, 0, bounds.right()), guard);
  fill(Region::between(layout.height(), 0, bounds.bottom(), bounds.right()), guard);
  fill(Region::between(0, layout.width(), layout.height(), bounds.right()), padding_brush(colours));
  if (!loaded_.scene) fill({{}, layout.extent}, colours.neutral);
  if (layout.spare_rows == 0 || static_cast<double>(layout.slice_rows) * view.cell.height() < 2) return;
  const Region shown = view.visible().intersected({{}, layout.extent});
  for (Int64 z = shown.top() / layout.slice_rows; z * layout.slice_rows < shown.bottom(); ++z)
    fill(Region::between(layout.slice(z).bottom(), 0, (z + 1) * layout.slice_rows, bounds.right()),
         padding_brush(colours));
}

void MemoryView::draw_overlays(QPainter& painter, const Viewport& view, Index<2> shift, const Colours& colours) {
  draw_grid(painter, view, drawn_cells(), Extent<2>(1, 1), mix(colours.background, colours.hatch, 0.6), 14);
  if (style_.shows(Overlay::sectors)) {
    draw_boundaries(painter, view, shape_->layout, drawn_cells(), sector_bytes, 1);
    const Int64 line_bytes = loaded_.scene ? loaded_.scene->key().recording->device.cache_line_bytes : 0;
    if (line_bytes > 0) draw_boundaries(painter, view, shape_->layout, drawn_cells(), line_bytes, 3);
  }
  if (!loaded_.scene) return;
  const BufferScene& scene = *loaded_.scene;
  if (const auto blocks = scene.blocks(); blocks && style_.shows(Overlay::blocks))
    draw_grid(painter, view, blocks->covered, blocks->tile, QColor(block_line_colour), 4,
              view.level_for(6) == 0 ? 3 : 1);
  for (const BytePatch& patch : bytes_) {
    if (patch.scene == loaded_.scene && scene_is_exact() && labels_.fit_into(view.cell) &&
        !patch.cells.intersected(view.visible()).empty())
      labels_.draw(painter, view, patch, picture(), shift, style_, colours);
  }
  if (style_.shows(Overlay::banks))
    draw_banks(painter, view, shape_->layout, scene.key().recording->object(scene.key().allocation).origin_bytes,
               picked_cell(), colours);
  // A slice's edges cut frames to pieces, so there they are drawn only for cells that could not be seen without.
  if (!grid().sheet.wrapping() && (grid().sheet.is_as_in_memory() || view.level_for(1) > 0))
    draw_all_frames(painter, view, *loaded_.pyramid, colours);
  if (style_.access == AccessView::guarded && !shape_->layout.is_volume() && !grid().sheet.wrapping()) {
    painter.setBrush(Qt::NoBrush);
    painter.setPen(QPen(colours.text, 2));
    painter.drawRect(view.rect_of({{}, shape_->layout.extent}));
  }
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

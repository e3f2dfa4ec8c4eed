#include "ui/canvas/cell_canvas.hpp"

#include <QApplication>
#include <QKeyEvent>
#include <QPainter>
#include <algorithm>
#include <cmath>

#include "ui/common/figure.hpp"
#include "ui/common/widgets.hpp"

namespace bufscope::ui {
namespace {

constexpr double zoom_per_notch = 1.4;
/// A grid that is far longer than wide is still drawn this thick.
constexpr double least_thickness = 24;
/// A fitted buffer with a few long rows shows each this high. One with more rows takes as much room as so many do.
constexpr double clear_row = 10;
constexpr double clear_rows = 8;

QRectF places_of(const Region& cells) {
  return {static_cast<double>(cells.left()), static_cast<double>(cells.top()),
          static_cast<double>(std::max<Int64>(cells.extent[1], 1)),
          static_cast<double>(std::max<Int64>(cells.extent[0], 1))};
}

}  // namespace

CellCanvas::CellCanvas(const QString& name) {
  name_control(*this, name);
  setFocusPolicy(Qt::WheelFocus);
  setAttribute(Qt::WA_OpaquePaintEvent);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  connect(&picture_, &CellPicture::changed, this, qOverload<>(&QWidget::update));
}

void CellCanvas::set_grid(const Grid& grid) {
  grid_ = grid;
  viewport_.area = QRectF(rect()).marginsRemoved(grid.margins);
  viewport_.area.setSize(viewport_.area.size().expandedTo({1, 1}));
  if (fitted_ || viewport_.visible().intersected(grid.bounds).empty()) return fit();
  set_zoom(zoom_);
  settle();
}

void CellCanvas::set_picked(std::optional<Index<2>> cell) {
  picked_ = cell;
  update();
}

double CellCanvas::fitting_zoom(const Region& region) const {
  const QSizeF cells = places_of(region).size();
  const double across = viewport_.area.width() / cells.width();
  const double row = viewport_.area.height() / cells.height();
  if (row >= grid_.tall_row) return across;
  return std::min(across, row < grid_.short_row ? row : std::max(row, row * grid_.tall_row_zoom / grid_.tall_row));
}

void CellCanvas::set_zoom(double zoom) {
  zoom_ = std::clamp(zoom, std::min(fitting_zoom(grid_.bounds) / 2, 0.25), grid_.max_zoom);
  const QSizeF cells = places_of(grid_.home).size();
  const double tallest = std::clamp(grid_.tall_row * zoom_ / grid_.tall_row_zoom, grid_.short_row, grid_.tall_row);
  viewport_.cell = {std::max(zoom_, least_thickness / cells.width()),
                    std::min(std::max(zoom_, least_thickness / cells.height()), tallest)};
}

void CellCanvas::fit() {
  fitted_ = true;
  set_zoom(fitting_zoom(grid_.home));
  const QSizeF cells = places_of(grid_.home).size();
  const QSizeF most(viewport_.area.width() / cells.width(), viewport_.area.height() / cells.height());
  QSizeF& cell = viewport_.cell;
  if (grid_.labelled_cell.isValid()) {
    cell.setHeight(
        std::max(cell.height(), std::min({most.height(), clear_row, clear_rows * clear_row / cells.height()})));
    if (cell.height() >= grid_.labelled_cell.height() && most.width() >= grid_.labelled_cell.width())
      cell.setWidth(std::max(cell.width(), grid_.labelled_cell.width()));
  }
  viewport_.put(places_of(grid_.home).center(), viewport_.area.center());
  settle();
}

void CellCanvas::zoom_to(double zoom, QPointF point) {
  fitted_ = false;
  const QPointF place = viewport_.place_at(point);
  set_zoom(zoom);
  viewport_.put(place, point);
  settle();
}

QPointF CellCanvas::zoom_centre() const {
  const std::optional<Index<2>> place = picked_place();
  return place && viewport_.visible().contains(*place) ? viewport_.rect_of(*place).center() : viewport_.area.center();
}

std::optional<Index<2>> CellCanvas::place_of(Index<2> cell) const {
  if (!grid_.sheet.is_as_in_memory()) return grid_.sheet.place_of(cell);
  return grid_.bounds.contains(cell) ? std::optional(cell) : std::nullopt;
}

std::optional<Index<2>> CellCanvas::cell_at(Index<2> place) const {
  return grid_.sheet.is_as_in_memory() ? place_of(place) : grid_.sheet.cell_at(place);
}

Index<2> CellCanvas::central_cell() const {
  const Index<2> place = viewport_.cell_at(viewport_.area.center());
  return grid_.sheet.is_as_in_memory()
             ? place
             : cell_at(place).value_or(grid_.sheet.wrapping() ? Index<2>() : cells_in_view().origin);
}

Region CellCanvas::cells_in_view() const {
  const Region shown = viewport_.visible();
  // A wrapped picture is made of places.
  if (grid_.sheet.is_as_in_memory() || grid_.sheet.wrapping()) return shown;
  std::vector<Region> parts;
  for (const SliceSheet::Part& part : grid_.sheet.parts_in(shown)) {
    const Region cells = part.cells.intersected({shown.origin - part.shift, shown.extent});
    if (!cells.empty()) parts.push_back(cells);
  }
  if (parts.empty()) return {};
  const Region all = Region::between(parts.front().top(), std::ranges::min(parts, {}, &Region::left).left(),
                                     parts.back().bottom(), std::ranges::max(parts, {}, &Region::right).right());
  constexpr Int64 few_cells = 200'000;
  if (all.extent.size() <= std::max(8 * shown.extent.size(), few_cells)) return all;
  return std::ranges::max(parts, {}, [](const Region& part) { return part.extent.size(); });
}

void CellCanvas::reveal(Index<2> cell, double least_zoom) {
  const QRectF place = places_of({place_of(cell).value_or(cell), Extent<2>(1, 1)});
  if (least_zoom > zoom_) {
    fitted_ = false;
    set_zoom(least_zoom);
    viewport_.put(place.center(), viewport_.area.center());
    // Near the top or the left, more cells are worth more than empty space.
    viewport_.corner = {std::max(viewport_.corner.x(), places_of(grid_.home).left()),
                        std::max(viewport_.corner.y(), places_of(grid_.home).top())};
  }
  const QRectF shown(viewport_.corner, viewport_.place_at(viewport_.area.bottomRight()));
  const QPointF shift(std::min(place.left() - shown.left(), std::max(place.right() - shown.right(), 0.0)),
                      std::min(place.top() - shown.top(), std::max(place.bottom() - shown.bottom(), 0.0)));
  if (shift.manhattanLength() > 0.01) fitted_ = false;
  viewport_.corner += shift;
  settle();
}

void CellCanvas::follow(const CellCanvas& other) {
  const QSignalBlocker quiet(this);
  fitted_ = other.fitted_;
  set_zoom(other.zoom_);
  viewport_.corner = other.viewport_.corner;
  settle();
}

/// Keeps the grid from being panned out of sight, and asks for what is now in view.
void CellCanvas::settle() {
  const QRectF bounds = places_of(grid_.bounds);
  const QPointF span = viewport_.place_at(viewport_.area.bottomRight()) - viewport_.corner;
  const auto keep = [](double corner, double shown, double first, double length) {
    const double overlap = std::min(shown / 4, length);
    return std::max(std::min(corner, first + length - overlap), first + overlap - shown);
  };
  viewport_.corner = {keep(viewport_.corner.x(), span.x(), bounds.left(), bounds.width()),
                      keep(viewport_.corner.y(), span.y(), bounds.top(), bounds.height())};
  picture_.look_at(level(), cells_in_view());
  emit viewport_changed();
  update();
}

void CellCanvas::pick(Index<2> place) {
  const std::optional<Index<2>> cell = cell_at(place);
  if (!cell) return;
  set_picked(cell);
  emit picked(*cell);
}

void CellCanvas::draw_picked(QPainter& painter) const {
  if (!picked_place() || drawing_figure()) return;
  QRectF frame = viewport_.rect_of(*picked_place());
  const QPointF centre = frame.center();
  frame.setSize(frame.size().expandedTo({9, 9}));
  frame.moveCenter(centre);
  painter.setBrush(Qt::NoBrush);
  painter.setPen(QPen(Qt::black, 4, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
  painter.drawRect(frame);
  painter.setPen(QPen(Qt::white, 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
  painter.drawRect(frame);
}

// The window binds F and 1 to the Memory panel. A canvas that has the focus keeps them.
bool CellCanvas::event(QEvent* event) {
  if (event->type() == QEvent::ShortcutOverride) {
    const auto* key = static_cast<QKeyEvent*>(event);
    event->setAccepted(key->modifiers() == Qt::NoModifier && (key->key() == Qt::Key_F || key->key() == Qt::Key_1));
  }
  return QWidget::event(event);
}

void CellCanvas::resizeEvent(QResizeEvent* /*event*/) { set_grid(grid_); }

void CellCanvas::wheelEvent(QWheelEvent* event) {
  zoom_to(zoom_ * std::pow(zoom_per_notch, event->angleDelta().y() / 120.0), event->position());
}

void CellCanvas::mousePressEvent(QMouseEvent* event) {
  pressed_at_ = event->position();
  grabbed_place_ = viewport_.place_at(pressed_at_);
  dragging_ = false;
}

void CellCanvas::mouseMoveEvent(QMouseEvent* event) {
  if (event->buttons() == Qt::NoButton) return;
  dragging_ =
      dragging_ || (event->position() - pressed_at_).manhattanLength() >= QApplication::startDragDistance() / 2.0;
  if (!dragging_) return;
  setCursor(Qt::ClosedHandCursor);
  fitted_ = false;
  viewport_.put(grabbed_place_, event->position());
  settle();
}

void CellCanvas::mouseReleaseEvent(QMouseEvent* event) {
  unsetCursor();
  if (!dragging_ && event->button() == Qt::LeftButton && viewport_.area.contains(event->position())) {
    pick(viewport_.cell_at(event->position() + QPointF(0.5, 0.5)));
  }
}

void CellCanvas::keyPressEvent(QKeyEvent* event) {
  const auto step = [&](Int64 rows, Int64 columns) {
    const Region shown = viewport_.visible().intersected(grid_.home);
    const Index<2> middle = shown.origin + Index<2>(shown.extent[0] / 2, shown.extent[1] / 2);
    const Index<2> by = grid_.sheet.wrapping() ? Index<2>(0, rows * grid_.sheet.wrapping()->width() + columns)
                                               : Index<2>(rows, columns);
    const Index<2> next = picked_place() ? *picked_ + by : cell_at(middle).value_or(central_cell());
    if (const std::optional<Index<2>> place = place_of(next)) pick(*place);
    if (picked_place()) reveal(*picked_);
  };
  switch (event->key()) {
    case Qt::Key_F: return fit();
    case Qt::Key_1: return one_to_one();
    case Qt::Key_Plus:
    case Qt::Key_Equal: return zoom_to(zoom_ * zoom_per_notch, zoom_centre());
    case Qt::Key_Minus: return zoom_to(zoom_ / zoom_per_notch, zoom_centre());
    case Qt::Key_Left: return step(0, -1);
    case Qt::Key_Right: return step(0, 1);
    case Qt::Key_Up: return step(-1, 0);
    case Qt::Key_Down: return step(1, 0);
    default: QWidget::keyPressEvent(event);
  }
}

}  // namespace bufscope::ui

#include "ui/trace/fragment_view.hpp"

#include <QHelpEvent>
#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>
#include <algorithm>

#include "core/picture/value_map.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"

namespace bufscope::ui {
namespace {

constexpr double gap = 10;

/// The four lanes that share a row of a tile get far-apart colours, and those of the next rows near ones.
QColor colour_of(int lane) { return value_colours()[lane % 4 * 64 + lane / 4 * 7]; }

}  // namespace

FragmentView::FragmentView() {
  name_control(
      *this, "Fragment view",
      "Each element shows the lane that holds it. Click one, or press Left or Right, to pick that lane's thread.");
  setFont(small_font());
  setMinimumSize(200, 70);
  setFocusPolicy(Qt::StrongFocus);
}

// B is held transposed.
void FragmentView::add(char role, const sim::Fragment& fragment) {
  const bool is_turned = role == 'B';
  Matrix& matrix = matrices_.emplace_back(
      Matrix{{}, is_turned ? fragment.columns : fragment.rows, is_turned ? fragment.rows : fragment.columns});
  matrix.name = QString("%1 %2 × %3").arg(role).arg(matrix.rows).arg(matrix.columns).trimmed();
  matrix.holders.resize(static_cast<std::size_t>(matrix.rows) * matrix.columns);
  for (int lane = 0; lane < warp_lanes; ++lane) {
    for (int element = 0; element < fragment.elements_a_lane(); ++element) {
      const auto [row, column] = fragment.place_of(lane, element);
      matrix.holders[is_turned ? column * matrix.columns + row : row * matrix.columns + column] = {lane, element};
    }
  }
}

void FragmentView::display(const sim::MatrixOperation& operation, bool is_product, int picked_lane) {
  matrices_.clear();
  if (is_product) {
    add('A', operation.a);
    add('B', operation.b);
  }
  add(is_product ? 'D' : operation.role, operation.d);
  is_opaque_ = operation.is_opaque;
  picked_lane_ = picked_lane;
  update();
}

std::vector<LegendItem> FragmentView::legend() const {
  std::vector<LegendItem> items{
      {"a lane's element", "Point at one to read its lane and its place in that lane's registers.", colour_of(2)},
      {"picked lane", "The elements that the picked thread holds.", Colours(palette()).guess}};
  if (is_opaque_)
    items.push_back(
        {"wmma: a GPU may differ", "NVIDIA leaves the layout of a wmma fragment open. This is that of mma."});
  return items;
}

QRectF FragmentView::box_of(std::size_t matrix, int row, int column) const {
  int columns = 0;
  int before = 0;
  for (std::size_t i = 0; i < matrices_.size(); ++i) {
    if (i == matrix) before = columns;
    columns += matrices_[i].columns;
  }
  const double heading = fontMetrics().height();
  const double across = std::min((width() - gap * static_cast<double>(matrices_.size())) / columns, 30.0);
  const double down = std::min((height() - heading - 2) / matrices_[matrix].rows, 20.0);
  return {2 + gap * static_cast<double>(matrix) + (before + column) * across, heading + row * down, across, down};
}

void FragmentView::draw(QPainter& painter, std::size_t number) const {
  const Colours colours(palette());
  const Matrix& matrix = matrices_[number];
  const QRectF first = box_of(number, 0, 0);
  painter.setFont(font());
  painter.setPen(colours.text);
  painter.drawText(QPointF(first.left(), fontMetrics().ascent()), matrix.name);
  QFont digits = font();
  digits.setPixelSize(std::clamp(static_cast<int>(first.height()), 1, 11));
  painter.setFont(digits);
  for (int row = 0; row < matrix.rows; ++row) {
    // A lane's elements that lie side by side share a box.
    for (int column = 0, end = 0; column < matrix.columns; column = end) {
      const int lane = matrix.holders[row * matrix.columns + column].lane;
      while (end < matrix.columns && matrix.holders[row * matrix.columns + end].lane == lane) ++end;
      const QRectF box = box_of(number, row, column)
                             .united(box_of(number, row, end - 1))
                             .adjusted(0, 0, -1, first.height() > 4 ? -1 : 0);
      const QColor fill = lane == picked_lane_ ? colours.guess : colour_of(lane);
      painter.fillRect(box, fill);
      painter.setPen(qGray(fill.rgb()) < 128 ? Qt::white : Qt::black);
      if (first.height() >= 7 && box.width() >= painter.fontMetrics().horizontalAdvance("00"))
        painter.drawText(box, static_cast<int>(Qt::AlignCenter) | Qt::TextDontClip, QString::number(lane));
    }
  }
}

void FragmentView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), Colours(palette()).background);
  for (std::size_t number = 0; number < matrices_.size(); ++number) draw(painter, number);
}

std::optional<std::pair<FragmentView::Holder, QString>> FragmentView::element_at(QPointF point) const {
  for (std::size_t number = 0; number < matrices_.size(); ++number) {
    const Matrix& matrix = matrices_[number];
    for (int i = 0; i < std::ssize(matrix.holders); ++i) {
      if (!box_of(number, i / matrix.columns, i % matrix.columns).contains(point)) continue;
      const Holder holder = matrix.holders[i];
      return std::pair(holder, QString("Row %1, column %2 is element %3 of lane %4.")
                                   .arg(i / matrix.columns)
                                   .arg(i % matrix.columns)
                                   .arg(holder.element)
                                   .arg(holder.lane));
    }
  }
  return std::nullopt;
}

void FragmentView::mousePressEvent(QMouseEvent* event) {
  if (const auto found = element_at(event->position())) emit lane_clicked(found->first.lane);
}

void FragmentView::keyPressEvent(QKeyEvent* event) {
  if (event->key() != Qt::Key_Left && event->key() != Qt::Key_Right) return QWidget::keyPressEvent(event);
  emit lane_clicked(std::clamp(picked_lane_ + (event->key() == Qt::Key_Left ? -1 : 1), 0, warp_lanes - 1));
}

bool FragmentView::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QWidget::event(event);
  const auto* asked = static_cast<QHelpEvent*>(event);
  const auto found = element_at(asked->pos());
  QToolTip::showText(asked->globalPos(), found ? found->second : toolTip(), this);
  return true;
}

}  // namespace bufscope::ui

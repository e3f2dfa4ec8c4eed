#include "ui/steps/copy_diagram.hpp"

#include <QMouseEvent>
#include <QPainter>

#include "ui/common/widgets.hpp"
#include "ui/memory/memory_marks.hpp"
#include "ui/memory/memory_style.hpp"
#include "ui/session/session.hpp"

namespace bufscope::ui {
namespace {

const PlannedCopy* selected_copy(Session& session) {
  const auto found = session.plan().copies.find(session.selection().step());
  return found == session.plan().copies.end() ? nullptr : &found->second;
}

}  // namespace

CopyDiagram::CopyDiagram(Session& session) : session_(session) {
  setObjectName("Copy diagram");
  setAccessibleName("Copy diagram");
  setToolTip(
      tooltip("The bytes that the copy reads and writes. Hatching is padding. Click one side to see it in Memory."));
  setFixedHeight(110);
  connect(&session, &Session::state_changed, this, qOverload<>(&QWidget::update));
  connect(&session.selection(), &Selection::changed, this, qOverload<>(&QWidget::update));
}

void CopyDiagram::paintEvent(QPaintEvent* /*event*/) {
  const PlannedCopy* planned = selected_copy(session_);
  if (planned == nullptr) return;
  QPainter painter(this);
  const Colours colours(palette());
  const Copy copy{0, ObjectId{1}, planned->from.bytes, ObjectId{2}, planned->to.bytes};
  for (const bool is_source : {true, false}) {
    const CopySide& side = is_source ? planned->from : planned->to;
    const Layout& layout = session_.planned(side.name)->layout;
    const double heading = fontMetrics().height();
    const QRectF area(is_source ? 0 : width() / 2.0 + 4, heading, width() / 2.0 - 4, height() - heading - 2);
    const Int64 rows =
        std::clamp(layout.locate(side.bytes.end_bytes() - 1).row + 1, layout.height(), 2 * layout.height());
    const double columns = static_cast<double>(layout.pitch_bytes) / static_cast<double>(layout.type.size_bytes());
    const Viewport view{area, {area.width() / columns, area.height() / static_cast<double>(rows)}};
    painter.setPen(colours.text);
    painter.drawText(QRectF(area.left(), 0, area.width(), heading), qstr(side.name));
    painter.fillRect(area, guard_brush(colours));
    painter.fillRect(QRectF(area.topLeft(), QPointF(area.right(), view.y_of(static_cast<double>(layout.height())))),
                     padding_brush(colours));
    painter.fillRect(view.rect_of({{}, layout.extent}), colours.neutral);
    draw_copy(painter, view, layout, copy, is_source ? copy.source : copy.destination, colours);
  }
}

void CopyDiagram::mousePressEvent(QMouseEvent* event) {
  if (const PlannedCopy* planned = selected_copy(session_))
    session_.selection().look_at(session_.selection().step(),
                                 (2 * event->position().x() < width() ? planned->from : planned->to).name);
}

}  // namespace bufscope::ui

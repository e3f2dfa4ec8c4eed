#include "ui/steps/copy_diagram.hpp"

#include <QMouseEvent>
#include <QPainter>

#include "core/findings/transfer_rules.hpp"
#include "ui/canvas/marks.hpp"
#include "ui/common/widgets.hpp"
#include "ui/memory/memory_marks.hpp"
#include "ui/session/session.hpp"

namespace bufscope::ui {
namespace {

struct DrawnSide {
  CopySide side;
  Layout layout;
  QString tag;
  bool is_source = true;
};

const char* tag_of(Transfer::Kind kind, bool is_source) {
  if (kind == Transfer::Kind::fill) return "fill";
  if (kind == Transfer::Kind::texture) return "texture";
  if (kind == Transfer::Kind::map || kind == Transfer::Kind::map_to_read) return "map";
  if (kind == Transfer::Kind::sub_buffer) return "sub-buffer";
  return is_source ? "copy from" : "copy to";
}

std::vector<DrawnSide> recorded_sides(const Recording& recording, const Transfer& transfer) {
  const std::optional<TransferSides> sides = sides_of(recording, transfer);
  std::vector<DrawnSide> drawn;
  if (!sides || transfer.kind == Transfer::Kind::unmap) return drawn;
  for (const bool is_source : {true, false}) {
    const CopySide& side = is_source ? sides->from : sides->to;
    const ObjectId id = (is_source ? transfer.from : transfer.to).object;
    std::optional<Layout> layout = id == ObjectId{} ? std::nullopt : recording.object(id).layout;
    // Memory without rows of its own is drawn in the copy's.
    if (!is_source && transfer.kind == Transfer::Kind::texture) continue;
    if (transfer.has_rows() && (!layout || layout->height() == 1)) {
      const Int64 pitch = std::max(side.bytes.pitch_bytes, side.bytes.width());
      layout = {
          0,
          Extent<2>(std::max<Int64>(ceil_div(layout ? side.allocation_bytes : side.end_bytes(), pitch), 1), pitch),
          {Scalar::u8},
          pitch};
    }
    if (layout) drawn.push_back({side, *layout, tag_of(transfer.kind, is_source), is_source});
  }
  return drawn;
}

std::vector<DrawnSide> selected_sides(Session& session) {
  const StepNumber step = session.selection().step();
  // The plan shows an edit before it has run.
  const auto found = session.plan().copies.find(step);
  if (found == session.plan().copies.end()) {
    const Transfer* transfer = session.recording_is_current() ? session.recording()->transfer_at(step) : nullptr;
    return transfer == nullptr ? std::vector<DrawnSide>() : recorded_sides(*session.recording(), *transfer);
  }
  const auto& [from, to, rules] = found->second;
  return {{from, session.planned(from.name)->layout, "copy from"},
          {to, session.planned(to.name)->layout, "copy to", false}};
}

}  // namespace

CopyDiagram::CopyDiagram(Session& session) : session_(session) {
  name_control(*this, "Copy diagram",
               "The bytes that the copy reads and writes. Hatching is padding. Click one side to see it in Memory.");
  setFixedHeight(110);
  const auto follow = [this] {
    setVisible(!selected_sides(session_).empty());
    update();
  };
  connect(&session, &Session::state_changed, this, follow);
  connect(&session.selection(), &Selection::changed, this, follow);
}

void CopyDiagram::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  const Colours colours(palette());
  const std::vector<DrawnSide> sides = selected_sides(session_);
  const double heading = fontMetrics().height();
  QRectF area(0, heading, sides.size() > 1 ? width() / 2.0 - 4 : width(), height() - heading - 2);
  for (const auto& [side, layout, tag, is_source] : sides) {
    const Int64 rows = std::clamp(layout.locate(side.end_bytes() - 1).row + 1, layout.height(), 2 * layout.height());
    const double columns = static_cast<double>(layout.pitch_bytes) / static_cast<double>(layout.type.size_bytes());
    const Viewport view{area, {area.width() / columns, area.height() / static_cast<double>(rows)}};
    painter.setFont(font());
    painter.setPen(colours.text);
    painter.drawText(QRectF(area.left(), 0, area.width(), heading), qstr(side.name));
    painter.fillRect(area, guard_brush(colours));
    painter.fillRect(QRectF(area.topLeft(), QPointF(area.right(), view.y_of(static_cast<double>(layout.height())))),
                     padding_brush(colours));
    const bool shows_gaps = layout.spare_rows > 0 && layout.depth() < height();
    for (Int64 z = 0; z < (shows_gaps ? layout.depth() : 1); ++z)
      painter.fillRect(view.rect_of(shows_gaps ? layout.slice(z) : Region{{}, layout.extent}), colours.neutral);
    draw_slice_lines(painter, view, layout, colours);
    draw_copy_side(painter, view, layout, side, tag, is_source ? colours.predicate_on : colours.accent, colours);
    area.translate(area.width() + 8, 0);
  }
}

void CopyDiagram::mousePressEvent(QMouseEvent* event) {
  const std::vector<DrawnSide> sides = selected_sides(session_);
  const std::string name =
      sides.empty() ? "" : (2 * event->position().x() < width() ? sides.front() : sides.back()).side.name;
  if (session_.planned(name) != nullptr || (session_.recording() && session_.recording()->find_buffer(name) != nullptr))
    session_.selection().look_at(session_.selection().step(), name);
}

}  // namespace bufscope::ui

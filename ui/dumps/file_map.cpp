#include "ui/dumps/file_map.hpp"

#include <QMouseEvent>
#include <QPainter>

#include "core/dumps/dump_report.hpp"
#include "ui/canvas/marks.hpp"
#include "ui/common/widgets.hpp"
#include "ui/session/dump_model.hpp"
#include "ui/session/session.hpp"

namespace bufscope::ui {

FileMap::FileMap(Session& session, DumpModel& model) : session_(session), model_(model) {
  name_control(*this, "File map");
  setFont(small_font());
  setFixedHeight(3 * (fontMetrics().height() + 4));
  const auto refresh = [this] {
    const Dump* dump = model_.dump();
    setVisible(dump != nullptr);
    QString tip =
        "Above, the file: its header (hatched), its frames, and any bytes left over (orange).\nBelow, one frame: its "
        "planes, and the rows that pad them (hatched).";
    for (std::size_t i = 0; dump != nullptr && i < dump->geometry.planes.size(); ++i)
      tip += '\n' + qstr(describe_plane(*dump, i));
    setToolTip(tooltip(tip));
    update();
  };
  connect(&model, &DumpModel::changed, this, refresh);
  connect(&session.selection(), &Selection::changed, this, qOverload<>(&QWidget::update));
  hide();
}

QRectF FileMap::box(bool of_frame, Int64 first, Int64 count) const {
  const DumpGeometry& geometry = model_.dump()->geometry;
  const double left = fontMetrics().horizontalAdvance("frame") + 14;
  const double per_byte =
      (width() - left - 6) / static_cast<double>(of_frame ? geometry.frame_bytes : geometry.file_bytes);
  const double wide = std::max(static_cast<double>(count) * per_byte, 3.0);
  const double line = height() / 3.0;
  return QRectF(std::min(left + static_cast<double>(first) * per_byte, width() - 9.0), (of_frame ? 2 : 1) * line, wide,
                line - 2)
      .intersected(QRectF(0, 0, width() - 6, height()));
}

QRectF FileMap::plane_box(std::size_t plane, bool padded) const {
  const std::vector<Plane>& planes = model_.dump()->geometry.planes;
  const Layout& layout = planes[plane].layout;
  return box(true, layout.offset_bytes - planes.front().layout.offset_bytes,
             (padded ? planes[plane].rows : layout.height()) * layout.pitch_bytes);
}

void FileMap::paintEvent(QPaintEvent* /*event*/) {
  const Dump* dump = model_.dump();
  if (dump == nullptr) return;
  QPainter painter(this);
  const Colours colours(palette());
  const DumpGeometry& geometry = dump->geometry;
  const Int64 header = geometry.planes.front().layout.offset_bytes;
  const auto draw = [&](const QRectF& part, const QBrush& fill, const QString& label) {
    painter.setPen(colours.faint_text);
    painter.setBrush(fill);
    painter.drawRect(part);
    painter.setPen(colours.text);
    if (fontMetrics().horizontalAdvance(label) + 4 < part.width()) painter.drawText(part, Qt::AlignCenter, label);
  };
  const auto tone = [&](bool chosen) { return mix(colours.background, colours.accent, chosen ? 0.5 : 0.15); };
  painter.drawText(
      QRectF(6, 0, width(), height() / 3.0), Qt::AlignVCenter,
      qstr(describe_frames(geometry) + (header > 0 ? fmt::format(", after a header of {} B", header) : "")));
  for (const bool of_frame : {false, true})
    painter.drawText(QRectF(6, box(of_frame, 0, 1).top(), 60, box(of_frame, 0, 1).height()), Qt::AlignVCenter,
                     of_frame ? "frame" : "file");
  const Int64 together = ceil_div(geometry.frames, std::max(width() / 5, 1));
  for (Int64 frame = 0; frame < geometry.frames; frame += together)
    draw(box(false, header + frame * geometry.frame_bytes, together * geometry.frame_bytes),
         tone(dump->request.frame / together == frame / together), QString("frame %1").arg(frame));
  if (header > 0) draw(box(false, 0, header), padding_brush(colours), "header");
  if (geometry.leftover_bytes > 0)
    draw(box(false, geometry.file_bytes - geometry.leftover_bytes, geometry.leftover_bytes), colours.guess,
         "left over");
  draw(box(true, 0, geometry.frame_bytes), padding_brush(colours), "");
  for (std::size_t i = 0; i < geometry.planes.size(); ++i) {
    const Plane& plane = geometry.planes[i];
    draw(plane_box(i, false), tone(plane.name == session_.selection().buffer()),
         qstr(fmt::format("{} at {}", plane.name, plane.layout.offset_bytes - header)));
  }
}

void FileMap::mousePressEvent(QMouseEvent* event) {
  const DumpGeometry& geometry = model_.dump()->geometry;
  for (std::size_t i = 0; i < geometry.planes.size(); ++i) {
    if (plane_box(i, true).contains(event->position())) return session_.selection().look_at(0, geometry.planes[i].name);
  }
  const QRectF file = box(false, 0, geometry.file_bytes);
  if (!file.contains(event->position())) return;
  const auto offset = static_cast<Int64>((event->position().x() - file.left()) / file.width() *
                                         static_cast<double>(geometry.file_bytes));
  model_.nudge(DumpModel::Nudge::frame,
               (offset - geometry.planes.front().layout.offset_bytes) / geometry.frame_bytes - model_.request().frame);
}

}  // namespace bufscope::ui

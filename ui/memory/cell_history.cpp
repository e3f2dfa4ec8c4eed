#include "ui/memory/cell_history.hpp"

#include "core/picture/buffer_scene.hpp"
#include "core/trace/trace_text.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
#include "ui/session/session.hpp"

namespace bufscope::ui {

CellHistoryLabel::CellHistoryLabel(Session& session, TraceModel& model, const MemoryModel& memory)
    : session_(session), model_(model), memory_(memory) {
  setObjectName("cell history");
  setTextFormat(Qt::RichText);
  setWordWrap(true);
  setFont(small_font());
  setTextInteractionFlags(Qt::LinksAccessibleByMouse | Qt::LinksAccessibleByKeyboard);
  connect(this, &QLabel::linkActivated, this, [this](const QString& link) {
    const Touch& touch = touches_.at(link.toInt());
    session_.selection().pick_thread(touch.by);
    session_.selection().show_line(touch.at);
  });
  connect(&memory, &MemoryModel::changed, this, [this] {
    if (memory_.inner()) refresh();
  });
  connect(&model, &TraceModel::launch_changed, this, &CellHistoryLabel::refresh);
  connect(&session.selection(), &Selection::changed, this, &CellHistoryLabel::refresh);
  connect(&session.selection(), &Selection::cell_changed, this, &CellHistoryLabel::refresh);
  refresh();
}

void CellHistoryLabel::refresh() {
  const Selection& selection = session_.selection();
  const std::shared_ptr<const sim::Replay>& replay = model_.replay();
  if (selection.inner() != 0) {
    setVisible(replay && memory_.inner() && selection.cell());
    if (isHidden()) return job_.cancel();
    return job_.start([replay, inner = memory_.inner(), stage = memory_.stage(), cell = *selection.cell()](
                          const std::stop_token& stop) { return history_of(*replay, *inner, stage, cell, stop); },
                      [this](CellHistory history) { display(std::move(history)); });
  }
  const RecordedObject* buffer = replay && replay->trace().step == selection.step()
                                     ? replay->recording().find_buffer(selection.buffer())
                                     : nullptr;
  setVisible(buffer != nullptr && selection.cell());
  if (isHidden()) return job_.cancel();
  setText("Replaying…");
  job_.start([replay, allocation = buffer->allocation, cell = *selection.cell()](
                 const std::stop_token& stop) { return history_of(*replay, allocation, cell, stop); },
             [this](CellHistory history) { display(std::move(history)); });
}

void CellHistoryLabel::display(CellHistory history) {
  touches_ = std::move(history.touches);
  QStringList lines;
  for (const Touch& touch : touches_) {
    const char* verb = touch.kind == AccessKind::load    ? "Read"
                       : touch.kind == AccessKind::store ? "Wrote"
                                                         : "Atomic left";
    lines << QString("<b>%1 %2</b>: <a href='%3' style='color: %4'>%5</a>, %6")
                 .arg(verb, qstr(touch.value), QString::number(lines.size()), Colours(palette()).accent.name(),
                      qstr(describe_thread(touch.by.block, touch.by.thread, model_.trace()->shape)),
                      qstr(describe(touch.at)).toHtmlEscaped());
  }
  if (history.total > lines.size()) lines << QString("…and %1 more.").arg(history.total - lines.size());
  setText(lines.empty() ? QString("No thread touched it in this %1.").arg(memory_.inner() ? "stage" : "launch")
                        : lines.join("<br>"));
}

}  // namespace bufscope::ui

#include "ui/memory/picked_cell_panel.hpp"

#include "core/picture/cell_text.hpp"
#include "ui/common/theme.hpp"
#include "ui/memory/cell_history.hpp"
#include "ui/session/session.hpp"

namespace bufscope::ui {

PickedCellPanel::PickedCellPanel(Session& session, const MemoryModel& model, TraceModel& traces)
    : session_(session),
      model_(model),
      text_(text_label(
          "cell text",
          "base: the allocation's first byte.\npitch: bytes from one row to the next.\nsize: bytes in one element.\n"
          "Sectors (32 B) and cache lines are counted from base.\ntile: which thread block of the launch covers the "
          "cell.")) {
  heading_->setFont(bold_font());
  text_->setFont(mono_font());
  text_->setAlignment(Qt::AlignTop);
  QVBoxLayout* layout = panel_layout(content());
  layout->addWidget(heading_);
  auto* details = new QWidget;
  QVBoxLayout* column = panel_layout(details);
  column->setContentsMargins({});
  column->addWidget(new CellHistoryLabel(session, traces, model));
  column->addWidget(text_, 1);
  layout->addWidget(scrolling(details));
  connect(&model, &MemoryModel::changed, this, &PickedCellPanel::refresh);
  connect(&session.selection(), &Selection::cell_changed, this, &PickedCellPanel::refresh);
  refresh();
}

void PickedCellPanel::refresh() {
  const std::shared_ptr<const BufferScene>& scene = model_.shown().scene;
  const std::optional<Index<2>>& cell = session_.selection().cell();
  if (!scene || !cell || !scene->bounds().contains(*cell)) {
    job_.cancel();
    if (!model_.loading()) set_empty_text("Click a cell in Memory, or press Ctrl+G, to see its address worked out.");
    return;
  }
  job_.start(
      [scene, cell = *cell, radix = model_.style().radix](const std::stop_token&) {
        CellText text = describe_cell(*scene, cell, radix);
        if (const std::string figure = scene->accesses() ? scene->accesses()->describe(cell) : ""; !figure.empty())
          text.lines.insert(text.lines.begin(), figure);
        return text;
      },
      [this](const CellText& text) {
        heading_->setText(qstr(text.heading) + (text.in_finding ? " · ✖ finding" : ""));
        text_->setText(qstr(join(text.lines, "\n")));
        set_empty_text({});
      });
}

}  // namespace bufscope::ui

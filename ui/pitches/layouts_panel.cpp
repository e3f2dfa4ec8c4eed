#include "ui/pitches/layouts_panel.hpp"

#include <QComboBox>
#include <QSpinBox>

#include "ui/common/theme.hpp"
#include "ui/pitches/rows_view.hpp"

namespace bufscope::ui {

LayoutsPanel::LayoutsPanel(SweepModel& model)
    : model_(model),
      buffer_(choice_box("Layout of", "The buffer whose rows are shown.")),
      column_(number_box("column", "The column to follow down the rows, as a transposing kernel does.", 0, 0, 0)),
      legend_(new Legend) {
  setObjectName("layouts");
  setWindowTitle("Layouts");
  auto* row = new QHBoxLayout;
  row->setSpacing(14);
  for (Card& card : cards_) {
    card = make_card();
    row->addWidget(card.frame, 1);
  }
  QVBoxLayout* layout = panel_layout(content());
  layout->setContentsMargins({});
  layout->addLayout(row, 1);
  QHBoxLayout* footer = row_of({buffer_, column_, legend_});
  footer->setStretchFactor(legend_, 1);
  layout->addLayout(footer);
  connect(&model, &SweepModel::changed, this, &LayoutsPanel::refresh);
  connect(buffer_, &QComboBox::activated, this, [this] {
    chosen_ = buffer_->currentText();
    refresh();
  });
  connect(column_, &QSpinBox::valueChanged, this, &LayoutsPanel::refresh);
  on_palette_change(*this, [this] { refresh(); });
  refresh();
}

LayoutsPanel::Card LayoutsPanel::make_card() {
  const Card card{new QWidget, text_label("layout title"), new RowsView, new SetsStrip, text_label("layout caption")};
  card.caption->setFont(small_font());
  card.caption->setAlignment(Qt::AlignTop);
  card.title->setWordWrap(false);
  QVBoxLayout* layout = panel_layout(card.frame);
  layout->setContentsMargins({});
  layout->addWidget(card.title);
  layout->addWidget(card.rows, 1);
  layout->addWidget(card.sets);
  layout->addWidget(card.caption);
  RowsView* rows = card.rows;
  connect(rows, &RowsView::picked, this,
          [this, rows](Index<2> cell) { column_->setValue(static_cast<int>(rows->column_at(cell))); });
  connect(rows, &RowsView::viewport_changed, this, [this, rows] {
    for (const Card& other : cards_) {
      if (other.rows != rows && rows->isVisible()) other.rows->follow(*rows);
    }
  });
  return card;
}

void LayoutsPanel::refresh() {
  const std::vector<std::size_t>& picked = model_.picked();
  set_empty_text(picked.empty() ? "Click up to four points to see their layouts side by side." : "");
  if (picked.empty()) return;
  const Sweep& sweep = *model_.sweep();
  QStringList names;
  QStringList differing;
  for (const SweptBuffer& buffer : sweep.points[picked.front()].buffers) {
    names << qstr(buffer.name);
    const auto lacks_its_layout = [&](std::size_t point) {
      return std::ranges::none_of(sweep.points[point].buffers, [&](const SweptBuffer& other) {
        return other.name == buffer.name && other.layout == buffer.layout;
      });
    };
    if (std::ranges::any_of(picked, lacks_its_layout)) differing << names.back();
  }
  set_choices(*buffer_, names, names.contains(chosen_) ? chosen_ : differing.value(0, names.value(0)));
  for (std::size_t i = 0; i < cards_.size(); ++i) {
    const Card& card = cards_[i];
    const SweepPoint& point = sweep.points[picked[std::min(i, picked.size() - 1)]];
    const auto buffer = std::ranges::find(point.buffers, buffer_->currentText().toStdString(), &SweptBuffer::name);
    card.frame->setVisible(i < picked.size() && buffer != point.buffers.end());
    if (card.frame->isHidden()) continue;
    const Layout& layout = buffer->layout;
    if (i == 0) column_->setMaximum(static_cast<int>(layout.width() - 1));
    const Int64 column = std::min<Int64>(column_->value(), layout.width() - 1);
    const DeviceInfo& device = sweep.devices[point.device].info;
    const CacheSets sets(device);
    card.title->setText(model_.letter_of(picked[i]) + "  " + buffer_->currentText() + " at " +
                        qstr(describe_setting(sweep, picked[i])));
    card.title->setToolTip(tooltip(card.title->text()));
    card.rows->display(layout, device, column);
    card.sets->display(sets.count > 0 ? sets.lines_of_column(layout, column) : std::vector<Int64>(), sets.ways);
    card.caption->setText(qstr((sets.count > 0 ? sets.describe_column(layout, column) + " " : "") +
                               describe_row_starts(layout, line_bytes_of(device))));
  }
  legend_->set_items(cards_.front().rows->legend());
}

}  // namespace bufscope::ui

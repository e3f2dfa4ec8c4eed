#include "ui/timing/traffic_table.hpp"

#include <QHeaderView>
#include <QPainter>
#include <QStyledItemDelegate>

#include "ui/canvas/marks.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
#include "ui/session/session.hpp"

namespace bufscope::ui {
namespace {

enum Column { subject, actual, ideal, bar };

/// Plain up to the ideal, and hatched beyond. Rows with one unit share a scale.
class BarDelegate : public QStyledItemDelegate {
 public:
  explicit BarDelegate(TrafficTable& table) : QStyledItemDelegate(&table), table_(table) {}

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    const CountsRow& row = table_.rows().at(index.row());
    Int64 longest = 1;
    for (const CountsRow& other : table_.rows()) {
      if (other.is_shared == row.is_shared) longest = std::max(longest, other.counts.cost);
    }
    const Colours colours(option.palette);
    const QString ratio = index.data().toString();
    const QRectF room = option.rect.adjusted(option.fontMetrics.horizontalAdvance("    00.0× "), 3, -3, -3);
    const auto length = [&](Int64 cost) {
      return std::max(room.width() * static_cast<double>(cost) / static_cast<double>(longest), 1.0);
    };
    painter->fillRect(QRectF(room.topLeft(), QSizeF(length(row.counts.cost), room.height())),
                      hatch_brush(colours.guess, colours.background));
    painter->fillRect(
        QRectF(room.topLeft(), QSizeF(length(std::min(row.counts.ideal, row.counts.cost)), room.height())),
        colours.accent);
    painter->setPen(colours.text);
    painter->drawText(option.rect, Qt::AlignVCenter, "    " + ratio);
  }

 private:
  const TrafficTable& table_;
};

}  // namespace

TrafficTable::TrafficTable(Session& session) {
  name_control(*this, "Traffic", qstr(counts_notice));
  setFont(small_font());
  setRootIsDecorated(false);
  setUniformRowHeights(true);
  setHeaderLabels({"Accesses", "Actual", "Ideal", "Waste"});
  headerItem()->setToolTip(bar, tooltip("Actual divided by ideal. The bar is hatched beyond the ideal."));
  headerItem()->setToolTip(actual, tooltip("Global memory moves in sectors of 32 B. Shared memory serves a request in "
                                           "wavefronts: one, and one more for each bank conflict."));
  headerItem()->setToolTip(ideal, tooltip("The fewest that the same bytes would need."));
  header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  header()->setSectionResizeMode(subject, QHeaderView::Fixed);
  header()->setSectionResizeMode(bar, QHeaderView::Stretch);
  header()->setStretchLastSection(false);
  setTextElideMode(Qt::ElideMiddle);
  setItemDelegateForColumn(bar, new BarDelegate(*this));
  for (const auto chosen : {&QTreeWidget::itemClicked, &QTreeWidget::itemActivated}) {
    connect(this, chosen, this, [this, &session](QTreeWidgetItem* item) {
      const CountsRow row = rows_.at(indexOfTopLevelItem(item));
      if (row.at.line > 0) session.selection().show_line(row.at);
      if (row.allocation != ObjectId{}) session.show_object(row.allocation);
    });
  }
}

void TrafficTable::display(const Recording& recording, const Trace& trace) {
  std::vector<CountsRow> rows = counts_of(recording, trace);
  std::erase_if(rows, [](const CountsRow& row) { return row.allocation == ObjectId{} && row.at.file.empty(); });
  std::ranges::stable_sort(rows, std::greater(), [](const CountsRow& row) {
    return std::pair(row.counts.cost - row.counts.ideal, row.counts.cost);
  });
  const auto is_same = [](const CountsRow& a, const CountsRow& b) {
    return a.subject == b.subject && a.counts == b.counts && a.allocation == b.allocation;
  };
  if (std::ranges::equal(rows, rows_, is_same)) return;
  clear();
  rows_ = std::move(rows);
  for (const CountsRow& row : rows_) {
    const double ratio =
        static_cast<double>(row.counts.cost) / static_cast<double>(std::max<Int64>(row.counts.ideal, 1));
    auto* item = new QTreeWidgetItem(
        this, {qstr(row.subject), qstr(counted(row.counts.cost, row.is_shared ? "wavefront" : "sector")),
               QString::number(row.counts.ideal), QString("%1×").arg(ratio, 0, 'f', 1)});
    for (const Column column : {actual, ideal}) item->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
    for (const Column column : {subject, actual, ideal, bar})
      item->setToolTip(column, tooltip(qstr(row.subject + ": " + describe(row.counts, row.is_shared))));
  }
  fit_subjects();
}

void TrafficTable::resizeEvent(QResizeEvent* event) {
  QTreeWidget::resizeEvent(event);
  fit_subjects();
}

void TrafficTable::fit_subjects() {
  const auto needed = [&](Column column) {
    return std::max(sizeHintForColumn(column), header()->sectionSizeHint(column));
  };
  const int least_bar = fontMetrics().horizontalAdvance("    00.0× ") + 35;
  const int room = viewport()->width() - needed(actual) - needed(ideal) - least_bar;
  setColumnWidth(subject, std::clamp(room, header()->sectionSizeHint(subject), needed(subject)));
}

}  // namespace bufscope::ui

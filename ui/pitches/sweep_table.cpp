#include "ui/pitches/sweep_table.hpp"

#include <QApplication>
#include <QHeaderView>
#include <QKeyEvent>

#include "core/sweep/sweep_report.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
#include "ui/pitches/sweep_model.hpp"

namespace bufscope::ui {
namespace {

class Rows : public QAbstractTableModel {
 public:
  Rows(const SweepModel& model, QObject* parent) : QAbstractTableModel(parent), model_(model) {}

  /// It keeps the scroll position while only the figures change.
  void refresh() {
    const SharedSweep& next = model_.sweep();
    const std::vector<std::string> headings = next ? sweep_headings(*next) : std::vector<std::string>();
    const bool same_shape = next && sweep_ && next->points.size() == sweep_->points.size() && headings == headings_;
    if (!same_shape) beginResetModel();
    sweep_ = next;
    headings_ = headings;
    same_shape ? emit dataChanged(index(0, 0), index(rowCount({}) - 1, columnCount({}) - 1)) : endResetModel();
  }

  [[nodiscard]] int rowCount(const QModelIndex& /*parent*/) const override {
    return sweep_ ? static_cast<int>(sweep_->points.size()) : 0;
  }
  [[nodiscard]] int columnCount(const QModelIndex& /*parent*/) const override {
    return static_cast<int>(headings_.size());
  }

  [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
    return role == Qt::DisplayRole && orientation == Qt::Horizontal ? qstr(headings_[section]) : QVariant();
  }

  [[nodiscard]] QVariant data(const QModelIndex& cell, int role) const override {
    const std::size_t point = cell.row();
    const QString letter = model_.letter_of(point);
    const Colours colours(QApplication::palette());
    switch (role) {
      case Qt::DisplayRole:
        return (cell.column() == 0 && !letter.isEmpty() ? letter + "  " : "") +
               qstr(sweep_row(*sweep_, sweep_->summary, point)[cell.column()]).replace(", recommended", " ★");
      case Qt::ToolTipRole: return tooltip(qstr(describe_point(*sweep_, sweep_->summary, point)));
      case Qt::ForegroundRole: return sweep_->points[point].fault.empty() ? colours.text : colours.error_text;
      case Qt::BackgroundRole: return mix(colours.background, colours.accent, letter.isEmpty() ? 0 : 0.22);
      case Qt::TextAlignmentRole:
        return static_cast<int>(Qt::AlignVCenter | (cell.column() < 2 ? Qt::AlignLeft : Qt::AlignRight));
      default: return {};
    }
  }

 private:
  const SweepModel& model_;
  SharedSweep sweep_;
  std::vector<std::string> headings_;
};

}  // namespace

SweepTable::SweepTable(SweepModel& model) : model_(model) {
  name_control(*this, "Settings");
  setFont(small_font());
  auto* rows = new Rows(model, this);
  setModel(rows);
  setSelectionMode(NoSelection);
  setShowGrid(false);
  setWordWrap(false);
  setTabKeyNavigation(false);
  setHorizontalScrollMode(ScrollPerPixel);
  verticalHeader()->hide();
  verticalHeader()->setMinimumSectionSize(1);
  verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 4);
  horizontalHeader()->setResizeContentsPrecision(50);
  connect(this, &QTableView::clicked, this, [this](const QModelIndex& cell) { model_.toggle(cell.row()); });
  connect(&model, &SweepModel::changed, this, [this, rows] {
    rows->refresh();
    resizeColumnsToContents();
  });
}

void SweepTable::keyPressEvent(QKeyEvent* event) {
  if (event->key() != Qt::Key_Space && event->key() != Qt::Key_Return) return QTableView::keyPressEvent(event);
  if (currentIndex().isValid()) model_.toggle(currentIndex().row());
}

}  // namespace bufscope::ui

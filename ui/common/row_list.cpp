#include "ui/common/row_list.hpp"

#include <QHeaderView>
#include <QPainter>
#include <QScopedValueRollback>
#include <QStyledItemDelegate>

#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"

namespace bufscope::ui {

namespace {

class RowDelegate : public QStyledItemDelegate {
 public:
  explicit RowDelegate(RowList* list) : QStyledItemDelegate(list), list_(*list) {}

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    const Card card = list_.card(index.row());
    const Colours colours(option.palette);
    painter->save();
    if (option.state.testFlag(QStyle::State_Selected))
      mark_chosen_card(*painter, option.rect, colours, list_.hasFocus());
    QRect line = option.rect.adjusted(7, 2, -4, -2);
    painter->setPen(card.alarming ? colours.error_text : colours.text);
    painter->drawText(line, Qt::AlignTop, painter->fontMetrics().elidedText(card.title, Qt::ElideMiddle, line.width()));
    line.adjust(14, 0, 0, 0);
    painter->setFont(small_font());
    painter->setPen(colours.faint_text);
    painter->drawText(line, Qt::AlignBottom,
                      painter->fontMetrics().elidedText(card.detail, Qt::ElideRight, line.width()));
    painter->restore();
  }

 private:
  const RowList& list_;
};

}  // namespace

class RowList::Model : public QAbstractListModel {
 public:
  using QAbstractListModel::QAbstractListModel;

  void reset(int count, std::function<Card(int)> with) {
    beginResetModel();
    count_ = count;
    card = std::move(with);
    endResetModel();
  }

  [[nodiscard]] int rowCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : count_; }

  [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override {
    if (!index.isValid() || (role != Qt::DisplayRole && role != Qt::ToolTipRole)) return {};
    const Card one = card(index.row());
    const QString text = one.title + '\n' + one.detail;
    return role == Qt::ToolTipRole ? tooltip(text) : text;
  }

  /// Typing a letter would read every row.
  [[nodiscard]] QModelIndexList match(const QModelIndex& /*start*/, int /*role*/, const QVariant& /*value*/,
                                      int /*hits*/, Qt::MatchFlags /*flags*/) const override {
    return {};
  }

  std::function<Card(int)> card;

 private:
  int count_ = 0;
};

RowList::RowList(const QString& name) : model_(new Model(this)) {
  name_control(*this, name);
  setModel(model_);
  setItemDelegate(new RowDelegate(this));
  setSelectionMode(SingleSelection);
  setTabKeyNavigation(false);
  setShowGrid(false);
  setFrameShape(QFrame::NoFrame);
  setMinimumSize(120, 40);
  horizontalHeader()->hide();
  horizontalHeader()->setStretchLastSection(true);
  verticalHeader()->hide();
  verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
  verticalHeader()->setDefaultSectionSize(fontMetrics().height() + QFontMetrics(small_font()).height() + 4);
  connect(this, &QTableView::clicked, this, [this](const QModelIndex& index) { emit chosen(index.row()); });
}

void RowList::set_rows(Int64 count, std::function<Card(int)> card) {
  const QScopedValueRollback quiet(quiet_, true);
  model_->reset(static_cast<int>(count), std::move(card));
  doItemsLayout();  // Now, so that it can scroll to a row at once.
}

Card RowList::card(int row) const { return model_->card(row); }

void RowList::set_current(int row) {
  const QScopedValueRollback quiet(quiet_, true);
  setCurrentIndex(model_->index(row));
}

// Qt makes the first row current when a list without one gets the focus. That is not the user's choice.
void RowList::focusInEvent(QFocusEvent* event) {
  const QScopedValueRollback quiet(quiet_, true);
  QTableView::focusInEvent(event);
}

void RowList::resizeEvent(QResizeEvent* event) {
  QTableView::resizeEvent(event);
  if (currentIndex().isValid()) scrollTo(currentIndex());
}

void RowList::currentChanged(const QModelIndex& now, const QModelIndex& before) {
  QTableView::currentChanged(now, before);
  if (!quiet_ && now.isValid()) emit chosen(now.row());
}

}  // namespace bufscope::ui

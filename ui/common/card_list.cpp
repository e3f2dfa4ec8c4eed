#include "ui/common/card_list.hpp"

#include <QPainter>
#include <QScopedValueRollback>
#include <QStyledItemDelegate>

#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"

namespace bufscope::ui {
namespace {

constexpr int margin = 5;
constexpr int indent = 14;

class CardDelegate : public QStyledItemDelegate {
 public:
  explicit CardDelegate(CardList* list) : QStyledItemDelegate(list), list_(*list) {}

  [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& /*option*/, const QModelIndex& index) const override {
    const int width = list_.viewport()->width();
    return {width, parts_of(list_.cards().at(index.row()), {0, 0, width, 0}).second.bottom() + 4};
  }

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    const Card& card = list_.cards().at(index.row());
    const Colours colours(option.palette);
    painter->save();
    if (option.state.testFlag(QStyle::State_Selected))
      mark_chosen_card(*painter, option.rect, colours, list_.hasFocus());
    const auto [title, detail] = parts_of(card, option.rect);
    painter->setPen(card.alarming ? colours.error_text : card.enabled ? colours.text : colours.faint_text);
    painter->drawText(title, card.title, wrapping());
    painter->setFont(small_font());
    painter->setPen(colours.faint_text);
    painter->drawText(detail, card.detail, wrapping());
    painter->restore();
  }

 private:
  static QTextOption wrapping() {
    QTextOption option;
    option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    return option;
  }

  /// Text with a word that is too long for a line breaks inside it, and so takes more lines.
  static int height_of(const QString& text, const QFont& font, int width) {
    if (text.isEmpty()) return 0;
    const QFontMetrics metrics(font);
    const QRect by_words = metrics.boundingRect(0, 0, width, 0, Qt::TextWordWrap, text);
    return by_words.height() + (by_words.width() - 1) / std::max(width, 1) * metrics.lineSpacing();
  }

  [[nodiscard]] std::pair<QRect, QRect> parts_of(const Card& card, const QRect& row) const {
    const int width = row.width() - 2 * margin - 2;
    const QRect title(row.left() + margin + 2, row.top() + 2, width, height_of(card.title, list_.font(), width));
    return {title,
            {title.left() + indent, title.bottom() + 1, width - indent,
             height_of(card.detail, small_font(), width - indent)}};
  }

  const CardList& list_;
};

}  // namespace

void mark_chosen_card(QPainter& painter, const QRect& row, const Colours& colours, bool has_focus) {
  painter.fillRect(row, mix(colours.background, colours.accent, has_focus ? 0.26 : 0.18));
  painter.fillRect(QRect(row.topLeft(), QSize(3, row.height())), colours.accent);
}

CardList::CardList(const QString& name) {
  name_control(*this, name);
  setItemDelegate(new CardDelegate(this));
  setResizeMode(QListView::Adjust);
  setWordWrap(true);
  setVerticalScrollMode(ScrollPerPixel);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setFrameShape(QFrame::NoFrame);
  setMinimumSize(120, 40);
  connect(this, &QListWidget::currentRowChanged, this, [this](int row) {
    if (!quiet_ && row >= 0) emit chosen(row);
  });
  connect(this, &QListWidget::clicked, this, [this](const QModelIndex& index) {
    if (cards_.at(index.row()).enabled) emit chosen(index.row());
  });
}

void CardList::set_cards(const std::vector<Card>& cards) {
  if (cards == cards_) return;
  const QScopedValueRollback quiet(quiet_, true);
  while (count() > std::ssize(cards)) delete takeItem(count() - 1);
  cards_ = cards;
  for (int row = 0; row < std::ssize(cards); ++row) {
    if (row == count()) addItem(QString());
    item(row)->setText(cards[row].title + '\n' + cards[row].detail);
    item(row)->setToolTip(tooltip(cards[row].tip));
    item(row)->setFlags(cards[row].enabled ? Qt::ItemIsEnabled | Qt::ItemIsSelectable : Qt::NoItemFlags);
  }
  scheduleDelayedItemsLayout();
}

void CardList::set_current(int row) {
  const QScopedValueRollback quiet(quiet_, true);
  setCurrentRow(row, QItemSelectionModel::ClearAndSelect);
}

// Rows wrap anew when their text or the list's size changes, which may push the current one out of sight.
void CardList::doItemsLayout() {
  QListWidget::doItemsLayout();
  if (currentIndex().isValid()) scrollTo(currentIndex());
}

// Qt makes the first row current when a list without one gets the focus. That is not the user's choice.
void CardList::focusInEvent(QFocusEvent* event) {
  const QScopedValueRollback quiet(quiet_, true);
  QListWidget::focusInEvent(event);
}

}  // namespace bufscope::ui

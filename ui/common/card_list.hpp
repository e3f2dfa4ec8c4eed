// A short list of cards.
#pragma once

#include <QListWidget>
#include <vector>

namespace bufscope::ui {

struct Card {
  QString title;
  QString detail;
  QString tip;
  bool alarming = false;
  bool enabled = true;

  bool operator==(const Card&) const = default;
};

struct Colours;

void mark_chosen_card(QPainter& painter, const QRect& row, const Colours& colours, bool has_focus);

/// A list whose rows have a title over smaller details. Both wrap, so nothing is cut off.
class CardList : public QListWidget {
  Q_OBJECT

 public:
  explicit CardList(const QString& name);

  void set_cards(const std::vector<Card>& cards);
  /// Without a signal. −1 chooses none.
  void set_current(int row);
  [[nodiscard]] const std::vector<Card>& cards() const { return cards_; }
  void doItemsLayout() override;

 signals:
  /// By mouse or key. A click on the current row counts too.
  void chosen(int row);

 protected:
  void focusInEvent(QFocusEvent* event) override;

 private:
  std::vector<Card> cards_;
  bool quiet_ = false;
};

}  // namespace bufscope::ui

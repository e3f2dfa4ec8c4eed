// A long list of cards.
#pragma once

#include <QTableView>
#include <bufscope/portable.hpp>
#include <functional>

#include "ui/common/card_list.hpp"

namespace bufscope::ui {

/// A list of cards of two lines each, which are worked out when they are painted, so it may have millions.
class RowList : public QTableView {
  Q_OBJECT

 public:
  explicit RowList(const QString& name);

  /// `card` must keep alive whatever it reads.
  void set_rows(Int64 count, std::function<Card(int row)> card);
  [[nodiscard]] Card card(int row) const;
  /// Without a signal. −1 chooses none.
  void set_current(int row);

 signals:
  /// By mouse or key.
  void chosen(int row);

 protected:
  void focusInEvent(QFocusEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void currentChanged(const QModelIndex& now, const QModelIndex& before) override;

 private:
  class Model;
  Model* model_;
  bool quiet_ = false;
};

}  // namespace bufscope::ui

// Shows how predicates are packed.
#pragma once

#include <QWidget>
#include <bufscope/predicate_vector.hpp>

namespace bufscope::ui {

/// One packed word: its four bytes, most significant first, bit by bit.
class WordView : public QWidget {
  Q_OBJECT

 public:
  WordView();

  /// `used` has the bits that hold a predicate, and `current` is the bit that the iterator is on.
  void display(PredicateWord word, PredicateWord used, int current);
  [[nodiscard]] QRectF box_of(int bit) const;

 signals:
  /// Only for a bit that holds a predicate.
  void bit_clicked(int bit);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;

 private:
  PredicateWord word_ = 0;
  PredicateWord used_ = 0;
  int current_ = 0;
};

}  // namespace bufscope::ui

// The legend under a picture.
#pragma once

#include <QBrush>
#include <QPen>
#include <QWidget>
#include <vector>

namespace bufscope::ui {

struct LegendItem {
  QString name;
  QString meaning;  ///< Its tooltip.
  QBrush fill;
  QPen line = Qt::NoPen;  ///< Drawn across the swatch.
};

/// Swatches with their names, over as many lines as they need.
class Legend : public QWidget {
 public:
  Legend();

  void set_items(std::vector<LegendItem> items);
  [[nodiscard]] int heightForWidth(int width) const override;

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;

 private:
  [[nodiscard]] std::vector<QRect> arrange(int width) const;

  std::vector<LegendItem> items_;
};

}  // namespace bufscope::ui

#pragma once

#include <QBrush>
#include <QLabel>
#include <QPen>
#include <vector>

namespace bufscope::ui {

struct LegendItem {
  QString name;
  QString meaning;  ///< For the tooltip.
  QBrush fill;
  QPen line = Qt::NoPen;  ///< Drawn across the swatch.
};

/// Swatches with their names, wrapping over as many lines as they need.
class Legend : public QLabel {
 public:
  Legend();
  void set_items(const std::vector<LegendItem>& items);
};

}  // namespace bufscope::ui

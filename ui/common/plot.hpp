// QCustomPlot's header takes seconds to compile: include this from the plots' source files only.
#pragma once

#include <qcustomplot.h>

#include "ui/common/theme.hpp"

namespace bufscope::ui {

/// Gives a plot the palette's colours and our fonts.
inline void style_plot(QCustomPlot& plot, const Colours& colours) {
  plot.setBackground(colours.background);
  plot.setMinimumSize(120, 70);
  for (QCPAxisRect* rect : plot.axisRects()) {
    rect->setMinimumMargins({4, 6, 6, 2});
    for (QCPAxis* axis : rect->axes()) {
      axis->setBasePen(colours.hatch);
      axis->setTickPen(colours.hatch);
      axis->setSubTicks(false);
      axis->setTickLabelColor(colours.faint_text);
      axis->setLabelColor(colours.faint_text);
      axis->setTickLabelFont(small_font());
      axis->setLabelFont(small_font());
      axis->setTickLabelPadding(3);
      axis->setLabelPadding(1);
      axis->setPadding(2);
      axis->grid()->setVisible(false);
    }
  }
}

}  // namespace bufscope::ui

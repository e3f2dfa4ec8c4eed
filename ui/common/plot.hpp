// QCustomPlot's header takes seconds to compile: include this from the plots' source files only.
#pragma once

#include <qcustomplot.h>

#include "ui/common/figure.hpp"
#include "ui/common/theme.hpp"

namespace bufscope::ui {

/// A plot that goes into figures as lines and text, not as pixels.
class Plot : public QCustomPlot {
 protected:
  void paintEvent(QPaintEvent* event) override {
    if (!drawing_figure()) return QCustomPlot::paintEvent(event);
    QCPPainter painter(this);
    painter.setModes(QCPPainter::pmVectorized | QCPPainter::pmNoCaching);
    draw(&painter);
  }
};

/// Ticks on whole numbers only.
inline void use_whole_ticks(QCPAxis& axis, int count) {
  auto ticker = QSharedPointer<QCPAxisTickerFixed>::create();
  ticker->setScaleStrategy(QCPAxisTickerFixed::ssMultiples);
  ticker->setTickCount(count);
  axis.setTicker(ticker);
}

inline void style_axis(QCPAxis& axis, const Colours& colours) {
  axis.setBasePen(colours.hatch);
  axis.setTickPen(colours.hatch);
  axis.setSubTicks(false);
  axis.setTickLabelColor(colours.faint_text);
  axis.setLabelColor(colours.faint_text);
  axis.setTickLabelFont(small_font());
  axis.setLabelFont(small_font());
  axis.setTickLabelPadding(3);
  axis.setLabelPadding(1);
  axis.setPadding(2);
  axis.grid()->setVisible(false);
}

/// Gives a plot the palette's colours and our fonts.
inline void style_plot(QCustomPlot& plot, const Colours& colours) {
  plot.setBackground(colours.background);
  plot.setMinimumSize(120, 70);
  for (QCPAxisRect* rect : plot.axisRects()) {
    rect->setMinimumMargins({4, 6, 6, 2});
    for (QCPAxis* axis : rect->axes()) style_axis(*axis, colours);
  }
}

}  // namespace bufscope::ui

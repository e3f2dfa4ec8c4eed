#include "ui/common/legend.hpp"

#include <QBuffer>
#include <QPainter>

#include "ui/common/theme.hpp"

namespace bufscope::ui {
namespace {

constexpr QSize swatch_size(16, 10);

QString swatch_tag(const LegendItem& item, qreal pixel_ratio, const QColor& outline) {
  QImage image(swatch_size * pixel_ratio, QImage::Format_ARGB32_Premultiplied);
  image.setDevicePixelRatio(pixel_ratio);
  image.fill(Qt::transparent);
  {
    QPainter painter(&image);
    painter.setPen(item.fill == Qt::NoBrush ? QPen(Qt::NoPen) : QPen(outline));
    painter.setBrush(item.fill);
    painter.drawRect(QRect({}, swatch_size - QSize(1, 1)));
    painter.setPen(item.line);
    painter.drawLine(0, swatch_size.height() / 2, swatch_size.width(), swatch_size.height() / 2);
  }
  QBuffer png;
  image.save(&png, "PNG");
  return QString("<img width='%1' height='%2' src='data:image/png;base64,%3'>")
      .arg(swatch_size.width())
      .arg(swatch_size.height())
      .arg(QString(png.data().toBase64()));
}

}  // namespace

Legend::Legend() {
  setObjectName("legend");
  setTextFormat(Qt::RichText);
  setWordWrap(true);
  setFont(small_font());
  setMinimumWidth(1);
}

void Legend::set_items(const std::vector<LegendItem>& items) {
  QStringList entries;
  QString tip;
  for (const LegendItem& item : items) {
    entries << QString("%1&#x2060;&nbsp;%2&nbsp;&nbsp;")
                   .arg(swatch_tag(item, devicePixelRatioF(), Colours(palette()).hatch),
                        item.name.toHtmlEscaped().replace(' ', "&nbsp;"));
    tip += QString("<p><b>%1</b>: %2</p>").arg(item.name.toHtmlEscaped(), item.meaning.toHtmlEscaped());
  }
  setText(entries.join(' '));
  setToolTip(tip);
}

}  // namespace bufscope::ui

#include "ui/common/figure.hpp"

#include <QBuffer>
#include <QFileInfo>
#include <QPainter>
#include <QPdfWriter>
#include <QScopedValueRollback>
#include <QSvgGenerator>
#include <QWidget>

#include "core/support/error.hpp"
#include "core/support/file.hpp"

namespace bufscope::ui {
namespace {

bool drawing = false;

void draw(QWidget& widget, QPaintDevice& device) {
  const QScopedValueRollback<bool> mark(drawing, true);
  QPainter painter(&device);
  painter.fillRect(widget.rect(), widget.palette().base());
  widget.render(&painter, {}, {}, QWidget::DrawChildren);
}

}  // namespace

bool drawing_figure() { return drawing; }

void save_figure(QWidget& widget, const QString& path) {
  const QString format = QFileInfo(path).suffix().toLower();
  QBuffer file;
  file.open(QIODevice::WriteOnly);
  if (format == "png") {
    QImage image(widget.size() * 2, QImage::Format_RGB32);
    image.setDevicePixelRatio(2);
    draw(widget, image);
    image.save(&file, "PNG");
  } else if (format == "svg") {
    QSvgGenerator drawing;
    drawing.setOutputDevice(&file);
    drawing.setResolution(widget.logicalDpiX());
    drawing.setSize(widget.size());
    drawing.setViewBox(widget.rect());
    drawing.setTitle("bufscope");
    drawing.setDescription({});
    draw(widget, drawing);
  } else if (format == "pdf") {
    QPdfWriter document(&file);
    document.setResolution(widget.logicalDpiX());
    document.setCreator("bufscope");
    document.setPageSize(
        QPageSize(QSizeF(widget.size()) / widget.logicalDpiX(), QPageSize::Inch, {}, QPageSize::ExactMatch));
    document.setPageMargins({});
    draw(widget, document);
  } else {
    refuse("{} does not end in .png, .svg or .pdf", path.toStdString());
  }
  save_text(path.toStdString(), file.data().toStdString());
}

}  // namespace bufscope::ui

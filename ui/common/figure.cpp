#include "ui/common/figure.hpp"

#include <QBuffer>
#include <QFileInfo>
#include <QPaintEngine>
#include <QPainter>
#include <QPdfWriter>
#include <QScopedValueRollback>
#include <QSvgGenerator>
#include <QVariant>
#include <QWidget>

#include "core/support/error.hpp"
#include "core/support/file.hpp"
#include "ui/canvas/cell_canvas.hpp"

namespace bufscope::ui {
namespace {

bool drawing = false;

QImage picture_of(QWidget& widget) {
  QImage image(widget.size() * 2, QImage::Format_RGB32);
  image.setDevicePixelRatio(2);
  image.fill(widget.palette().color(QPalette::Base));
  widget.render(&image, {}, {}, QWidget::DrawChildren);
  return image;
}

void draw(QWidget& widget, QPaintDevice& device) {
  QPainter painter(&device);
  painter.fillRect(widget.rect(), widget.palette().base());
  // Qt's SVG cannot clip, so the parts that need it go in as pictures.
  QList<std::pair<QWidget*, QImage>> pictured;
  for (QWidget* part : widget.findChildren<QWidget*>()) {
    const auto* canvas = qobject_cast<const CellCanvas*>(part);
    const bool clips = canvas != nullptr ? !canvas->draws_vectors() : part->inherits("QAbstractScrollArea");
    if (clips && part->isVisible() && part->updatesEnabled() && painter.paintEngine()->type() == QPaintEngine::SVG) {
      pictured.emplace_back(part, picture_of(*part));
      part->setUpdatesEnabled(false);
    }
  }
  widget.render(&painter, {}, {}, QWidget::DrawChildren);
  for (const auto& [part, picture] : pictured) {
    painter.drawImage(QRect(part->mapTo(&widget, QPoint()), part->size()), picture);
    part->setUpdatesEnabled(true);
  }
}

}  // namespace

bool drawing_figure() { return drawing; }

void save_figure(QWidget& widget, const QString& path) {
  const QScopedValueRollback<bool> mark(drawing, true);
  const QString format = QFileInfo(path).suffix().toLower();
  QBuffer file;
  file.open(QIODevice::WriteOnly);
  if (format == "png") {
    picture_of(widget).save(&file, "PNG");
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
  // Qt's name for the usual font is none that other programs know.
  if (format == "svg") file.buffer().replace(R"(font-family="Sans Serif")", R"(font-family="DejaVu Sans, sans-serif")");
  save_text(path.toStdString(), file.data().toStdString());
}

}  // namespace bufscope::ui

#include "ui/common/text_size.hpp"

#include <QApplication>
#include <QSettings>
#include <QWidget>
#include <algorithm>

namespace bufscope::ui {
namespace {

constexpr const char* text_size_key = "text_size";

int current_percent = 100;

}  // namespace

int text_size() { return current_percent; }

int largest_text_size_for(QSize window) {
  constexpr QSize needed_at_100(1050, 590);
  return std::max(
      std::min(100 * window.width() / needed_at_100.width(), 100 * window.height() / needed_at_100.height()), 100);
}

void set_text_size(int percent) {
  percent = std::clamp(percent, least_text_size, most_text_size);
  if (percent == current_percent) return;
  const double factor = static_cast<double>(percent) / std::exchange(current_percent, percent);
  const auto scaled = [factor](QFont font) {
    font.setPointSizeF(font.pointSizeF() * factor);
    return font;
  };
  QList<std::pair<QWidget*, QFont>> own_fonts;
  for (QWidget* widget : QApplication::allWidgets()) {
    if (widget->testAttribute(Qt::WA_SetFont) && widget->font().pointSizeF() > 0)
      own_fonts.emplace_back(widget, scaled(widget->font()));
  }
  QApplication::setFont(scaled(QApplication::font()));
  for (const auto& [widget, font] : own_fonts) widget->setFont(font);
  // Whatever draws with fonts of its own takes them anew when its colours change.
  for (QWidget* widget : QApplication::allWidgets()) QApplication::postEvent(widget, new QEvent(QEvent::PaletteChange));
}

void choose_text_size(int percent) {
  set_text_size(percent);
  QSettings().setValue(text_size_key, text_size());
}

int remembered_text_size() { return QSettings().value(text_size_key, 100).toInt(); }

}  // namespace bufscope::ui

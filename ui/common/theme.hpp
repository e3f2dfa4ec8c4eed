// The window's palettes and the colours of its marks.
#pragma once

#include <QColor>
#include <QFont>
#include <QPalette>
#include <QString>
#include <functional>

#include "core/picture/value_map.hpp"

class QWidget;

namespace bufscope::ui {

/// `name` is "light" or "dark". Anything else restores the palette that the program started with.
void apply_theme(const QString& name);

/// The colours that mean something, for one palette. They differ in lightness as well as in hue.
struct Colours {
  explicit Colours(const QPalette& palette);

  QColor background;
  QColor text;
  QColor faint_text;
  QColor rule;
  QColor accent;
  QColor error_text;
  QColor padding;
  QColor guard;
  QColor hatch;
  QColor neutral;  ///< Elements when values are not shown, and predicates that are off.
  QColor finding{finding_rgb};
  QColor predicate_on;
  QColor not_a_number{not_a_number_rgb};
  QColor infinite{infinite_rgb};
  QColor uninitialised{uninitialised_rgb};
  QColor differs{0xD8, 0x1B, 0x45};
  QColor guess{0xE6, 0x9F, 0x00};
};

/// `to` by `share`, from 0 to 1, and `from` by the rest.
[[nodiscard]] QColor mix(const QColor& from, const QColor& to, double share);
[[nodiscard]] inline bool is_dark(QRgb colour) {
  return 2 * qRed(colour) + 5 * qGreen(colour) + qBlue(colour) < 8 * 125;
}

/// Calls `repaint` whenever the widget's palette changes.
void on_palette_change(QWidget& widget, std::function<void()> repaint);

[[nodiscard]] QFont bold_font();
[[nodiscard]] QFont small_font();
[[nodiscard]] QFont mono_font();

}  // namespace bufscope::ui

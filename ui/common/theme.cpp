#include "ui/common/theme.hpp"

#include <QApplication>
#include <QDockWidget>
#include <QEvent>
#include <QFontDatabase>
#include <QPainter>
#include <QProxyStyle>
#include <QStyleOption>
#include <QWidget>

namespace bufscope::ui {
namespace {

/// Fusion, which draws with whatever palette it is given, with panel titles and front tabs that stand out.
class Style : public QProxyStyle {
 public:
  Style() : QProxyStyle("Fusion") {}

  /// Fusion's own are black. Grey shows in both palettes.
  [[nodiscard]] QIcon standardIcon(StandardPixmap which, const QStyleOption* option,
                                   const QWidget* widget) const override {
    if (which != SP_TitleBarCloseButton && which != SP_TitleBarNormalButton)
      return QProxyStyle::standardIcon(which, option, widget);
    QPixmap icon(32, 32);
    icon.fill(Qt::transparent);
    {
      QPainter painter(&icon);
      painter.setRenderHint(QPainter::Antialiasing);
      painter.setPen(QPen(QColor(0x8A9099), 3));
      which == SP_TitleBarCloseButton ? painter.drawLines(QList<QLine>{QLine(9, 9, 23, 23), QLine(9, 23, 23, 9)})
                                      : painter.drawRect(9, 9, 14, 14);
    }
    return icon;
  }

  void drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                   const QWidget* widget) const override {
    const auto* dock = qstyleoption_cast<const QStyleOptionDockWidget*>(option);
    if (element == CE_DockWidgetTitle && dock != nullptr) return draw_title(dock, painter, widget);
    QProxyStyle::drawControl(element, option, painter, widget);
    const auto* tab = qstyleoption_cast<const QStyleOptionTab*>(option);
    if (element != CE_TabBarTabShape || tab == nullptr || !tab->state.testFlag(State_Selected)) return;
    const int top = tab->shape == QTabBar::RoundedSouth ? tab->rect.bottom() - 1 : tab->rect.top();
    painter->fillRect(tab->rect.left() + 1, top, tab->rect.width() - 2, 2, Colours(tab->palette).accent);
  }

 private:
  void draw_title(const QStyleOptionDockWidget* dock, QPainter* painter, const QWidget* widget) const {
    painter->save();
    painter->fillRect(dock->rect,
                      mix(dock->palette.color(QPalette::Window), dock->palette.color(QPalette::WindowText), 0.09));
    painter->setFont(bold_font());
    painter->setPen(dock->palette.color(QPalette::WindowText));
    const QRect room = subElementRect(SE_DockWidgetTitleBarText, dock, widget);
    const auto* frame = qobject_cast<const QDockWidget*>(widget);
    const QString whole = frame == nullptr || frame->widget() == nullptr ? "" : frame->widget()->windowTitle();
    painter->drawText(
        room, Qt::AlignVCenter,
        painter->fontMetrics().elidedText(whole.isEmpty() ? dock->title : whole, Qt::ElideRight, room.width()));
    painter->restore();
  }
};

class PaletteWatcher : public QObject {
 public:
  PaletteWatcher(QWidget& widget, std::function<void()> repaint) : QObject(&widget), repaint_(std::move(repaint)) {
    widget.installEventFilter(this);
  }

 protected:
  bool eventFilter(QObject* /*watched*/, QEvent* event) override {
    if (event->type() == QEvent::PaletteChange) repaint_();
    return false;
  }

 private:
  std::function<void()> repaint_;
};

QPalette palette_of(QColor window, QColor base, QColor button, QColor text, QColor highlight) {
  QPalette palette(button, window);
  palette.setColor(QPalette::Base, base);
  palette.setColor(QPalette::AlternateBase, window);
  palette.setColor(QPalette::Highlight, highlight);
  palette.setColor(QPalette::HighlightedText, Qt::white);
  palette.setColor(QPalette::Link, mix(highlight, text, is_dark(base.rgb()) ? 0.5 : 0));
  palette.setColor(QPalette::PlaceholderText, mix(text, base, 0.36));
  for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText}) {
    palette.setColor(role, text);
    palette.setColor(QPalette::Disabled, role, mix(text, window, 0.55));
  }
  return palette;
}

}  // namespace

void apply_theme(const QString& name) {
  static const QPalette original = QApplication::palette();
  if (dynamic_cast<Style*>(QApplication::style()) == nullptr) QApplication::setStyle(new Style);
  if (name == "dark") {
    QApplication::setPalette(palette_of(0x2A2E35, 0x1E2126, 0x373C45, 0xE4E7EB, 0x2F6690));
  } else if (name == "light") {
    QApplication::setPalette(palette_of(0xEFF1F4, 0xFFFFFF, 0xF3F4F6, 0x1B1F24, 0x1F6FB2));
  } else {
    QApplication::setPalette(original);
  }
}

Colours::Colours(const QPalette& palette)
    : background(palette.color(QPalette::Active, QPalette::Base)),
      text(palette.color(QPalette::Active, QPalette::Text)) {
  const bool dark = is_dark(background.rgb());
  faint_text = mix(text, background, 0.32);
  rule = mix(text, background, 0.78);
  accent = dark ? 0x56B4E9 : 0x0072B2;
  error_text = dark ? 0xFF8A5C : 0xB93C0B;
  padding = mix(background, text, 0.10);
  guard = mix(background, QColor(0xE69F00), 0.16);
  hatch = mix(background, text, 0.36);
  neutral = mix(background, text, 0.22);
  predicate_on = dark ? 0x35D0A0 : 0x1FB58A;
}

QColor mix(const QColor& from, const QColor& to, double share) {
  const auto blend = [&](int a, int b) { return qRound(a + (b - a) * share); };
  return {blend(from.red(), to.red()), blend(from.green(), to.green()), blend(from.blue(), to.blue())};
}

void on_palette_change(QWidget& widget, std::function<void()> repaint) {
  new PaletteWatcher(widget, std::move(repaint));
}

QFont bold_font() {
  QFont font = QApplication::font();
  font.setBold(true);
  return font;
}

QFont small_font() {
  QFont font = QApplication::font();
  font.setPointSizeF(font.pointSizeF() * 0.9);
  return font;
}

QFont mono_font() {
  QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
  font.setPointSizeF(small_font().pointSizeF());
  return font;
}

}  // namespace bufscope::ui

#include "ui/window/focus_ring.hpp"

#include <QApplication>
#include <QDockWidget>
#include <QFocusEvent>
#include <QPainter>
#include <QScrollArea>

#include "ui/common/theme.hpp"

namespace bufscope::ui {

FocusRing::FocusRing(QWidget& window) : QWidget(&window) {
  setObjectName("focus ring");
  setAttribute(Qt::WA_TransparentForMouseEvents);
  QApplication::instance()->installEventFilter(this);
  hide();
}

bool FocusRing::eventFilter(QObject* watched, QEvent* event) {
  const QEvent::Type type = event->type();
  if (type == QEvent::FocusIn && watched->isWidgetType()) {
    const Qt::FocusReason reason = static_cast<QFocusEvent*>(event)->reason();
    auto* widget = static_cast<QWidget*>(watched);
    focused_ = (reason == Qt::TabFocusReason || reason == Qt::BacktabFocusReason) && widget->window() == window()
                   ? widget
                   : nullptr;
    for (QWidget* around = focused_; around != nullptr; around = around->parentWidget()) {
      if (qobject_cast<QDockWidget*>(around) != nullptr) around->raise();
      if (auto* area = qobject_cast<QScrollArea*>(around)) area->ensureWidgetVisible(widget, 0, 0);
    }
  } else if (type == QEvent::MouseButtonPress || type == QEvent::FocusOut) {
    focused_ = nullptr;
  } else if ((type != QEvent::Move && type != QEvent::Resize) || watched == this) {
    return false;
  }
  // Later, when layouts and scroll areas have done their part.
  if (focused_ || !isHidden()) QMetaObject::invokeMethod(this, &FocusRing::follow, Qt::QueuedConnection);
  return false;
}

void FocusRing::follow() {
  QRect seen = focused_ && focused_->isVisible() ? focused_->rect() : QRect();
  for (const QWidget* part = focused_; part != nullptr && part != window(); part = part->parentWidget())
    seen = seen.translated(part->pos()) & part->parentWidget()->rect();
  setGeometry(seen.adjusted(-1, -1, 1, 1));
  setMask(QRegion(rect()) - rect().adjusted(2, 2, -2, -2));
  setVisible(!seen.isEmpty());
  raise();
}

void FocusRing::paintEvent(QPaintEvent* /*event*/) { QPainter(this).fillRect(rect(), Colours(palette()).guess); }

}  // namespace bufscope::ui

// Shows where the keyboard's focus is.
#pragma once

#include <QPointer>
#include <QWidget>

namespace bufscope::ui {

/// A frame around whatever the keys have moved the focus to. It also brings that control's panel to the front.
class FocusRing : public QWidget {
 public:
  explicit FocusRing(QWidget& window);

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;

 private:
  void follow();

  QPointer<QWidget> focused_;
};

}  // namespace bufscope::ui

// The drawing of a 2D copy.
#pragma once

#include <QWidget>

namespace bufscope::ui {

class Session;

/// Both rectangles of the selected 2D copy, each in its allocation. It is drawn from the plan, so it follows edits,
/// or from a captured transfer.
class CopyDiagram : public QWidget {
 public:
  explicit CopyDiagram(Session& session);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;

 private:
  Session& session_;
};

}  // namespace bufscope::ui

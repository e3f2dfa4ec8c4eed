// The Call panel.
#pragma once

#include "ui/common/widgets.hpp"

namespace bufscope::ui {

class Session;

/// The selected call of a captured program: its rectangles, arguments, findings and stack.
class CallPanel : public OrEmpty {
  Q_OBJECT

 public:
  explicit CallPanel(Session& session);

 signals:
  void lab_asked();

 private:
  void refresh();
  void follow(const QString& link);

  Session& session_;
  QLabel* title_ = text_label("call title");
  QLabel* facts_ = text_label("call facts");
  QLabel* obstacle_ = text_label("lab obstacle");
  QToolButton* lab_;
};

}  // namespace bufscope::ui

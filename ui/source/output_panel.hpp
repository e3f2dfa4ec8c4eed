// A checked program's arguments and output.
#pragma once

#include "ui/common/widgets.hpp"

class QPlainTextEdit;

namespace bufscope::ui {

class Session;

class OutputPanel : public OrEmpty {
 public:
  explicit OutputPanel(Session& session);

 private:
  void show_program();
  void show_state();
  void offer_compiler();

  Session& session_;
  QLineEdit* arguments_;
  QToolButton* run_;
  QToolButton* fetch_;
  QPlainTextEdit* text_;
};

}  // namespace bufscope::ui

// A checked program's arguments and output.
#pragma once

#include "core/support/file.hpp"
#include "ui/common/widgets.hpp"

class QPlainTextEdit;

namespace bufscope::ui {

class Session;

class OutputPanel : public OrEmpty {
 public:
  explicit OutputPanel(Session& session);

 private:
  void show_document();
  void show_state();
  void offer_compiler();

  Session& session_;
  QLineEdit* arguments_;
  QToolButton* run_;
  QToolButton* fetch_;
  QPlainTextEdit* text_;
  Path shown_program_;
};

}  // namespace bufscope::ui

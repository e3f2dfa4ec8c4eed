// Finding text in Source.
#pragma once

#include <functional>

#include "ui/common/widgets.hpp"

namespace bufscope::ui {

class SourceEditor;

/// It searches as the user types. Enter goes to the next match, Shift+Enter to the one before, and Esc closes it.
class FindBar : public QWidget {
 public:
  /// `editor` gives the one on show, or null.
  explicit FindBar(std::function<SourceEditor*()> editor);

  void open();

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  enum class Match { here, next, before };

  void go_to(Match match);
  void dismiss();

  std::function<SourceEditor*()> editor_;
  QLineEdit* text_;
  QLabel* result_ = text_label("find result");
};

}  // namespace bufscope::ui

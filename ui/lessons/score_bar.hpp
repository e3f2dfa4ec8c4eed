// A lesson's score.
#pragma once

#include <QTimer>

#include "core/lessons/answers.hpp"
#include "ui/common/widgets.hpp"

namespace bufscope::ui {

class Session;

/// Keeps the answers to the open lesson, shows what they come to, and on the last page hands them in.
class ScoreBar : public QWidget {
 public:
  explicit ScoreBar(Session& session);
  ~ScoreBar() override { flush(); }

  /// Of the open page. Only the first verdict counts.
  void keep_verdict(const std::string& given, bool is_right);
  /// The student's program; empty for the lesson's own. It is written a moment later.
  void keep_source(const std::string& text);
  void flush();

 private:
  void start_page();
  void refresh();
  void change_answer(const std::function<void(Answer&)>& change);
  void hand_in();

  Session& session_;
  QLabel* score_ =
      text_label("score", "Your first answer on each page counts. A program counts if you mend it yourself.");
  QToolButton* hand_in_ = tool_button("Hand in…", "Save your answers to this lesson as one file.");
  std::string title_;
  std::string key_;
  Int64 exercises_ = 0;
  std::optional<std::string> unwritten_source_;
  QTimer pause_;
};

}  // namespace bufscope::ui

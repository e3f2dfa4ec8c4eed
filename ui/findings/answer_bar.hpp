// The answer, above everything else.
#pragma once

#include <QFrame>

#include "ui/common/widgets.hpp"
#include "ui/session/answer.hpp"

namespace bufscope::ui {

class Session;

/// The chosen finding in one sentence, with its cause. Without findings, what is open and what to do next.
class AnswerBar : public QFrame {
  Q_OBJECT

 public:
  explicit AnswerBar(Session& session);

 signals:
  /// To answer a question.
  void settings_asked();

 protected:
  void paintEvent(QPaintEvent* event) override;
  void changeEvent(QEvent* event) override;

 private:
  using Tone = Answer::Tone;

  void refresh();
  void fit_text();
  void say(Tone tone, const QString& mark, const QString& headline, const QString& cause);

  Session& session_;
  Tone tone_ = Tone::plain;
  QLabel* mark_ = text_label("finding count");
  QLabel* headline_ = text_label("headline");
  QLabel* cause_ = text_label("cause");
  QToolButton* settings_ =
      tool_button("Edit the launch", "Enter your program's own values. Guesses are marked with ?.");
  QToolButton* show_ = tool_button("Show", "Show this finding's line and bytes (F8).");
  QToolButton* back_ = tool_button("‹", "The finding before (Shift+F8).");
  QToolButton* next_ = tool_button("›", "The next finding (F8).");
};

}  // namespace bufscope::ui

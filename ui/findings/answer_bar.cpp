#include "ui/findings/answer_bar.hpp"

#include <QEvent>
#include <QPainter>

#include "ui/common/theme.hpp"
#include "ui/session/session.hpp"

namespace bufscope::ui {

AnswerBar::AnswerBar(Session& session) : session_(session) {
  setObjectName("answer");
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  mark_->setWordWrap(false);
  mark_->setMinimumWidth(0);
  cause_->setAlignment(Qt::AlignTop);
  auto* text = new QVBoxLayout;
  text->setSpacing(0);
  text->addWidget(headline_);
  text->addWidget(cause_, 1);
  QHBoxLayout* row = row_of({mark_, settings_, show_, back_, next_});
  row->setAlignment(mark_, Qt::AlignTop);
  row->insertLayout(1, text, 1);
  row->insertSpacing(1, 8);
  row->setContentsMargins(12, 2, 6, 2);
  setLayout(row);
  fit_text();
  back_->setAccessibleName("Previous finding");
  next_->setAccessibleName("Next finding");
  connect(back_, &QToolButton::clicked, this, [this] { session_.show_next_finding(-1); });
  for (QToolButton* button : {show_, next_})
    connect(button, &QToolButton::clicked, this, [this] { session_.show_next_finding(1); });
  connect(settings_, &QToolButton::clicked, this, &AnswerBar::settings_asked);
  connect(&session, &Session::state_changed, this, &AnswerBar::refresh);
  connect(&session.checks(), &ProgramRunner::busy_changed, this, &AnswerBar::refresh);
  connect(&session.selection(), &Selection::finding_chosen, this, &AnswerBar::refresh);
  refresh();
}

// Its height never changes with its text, so that nothing below it moves.
void AnswerBar::fit_text() {
  for (QLabel* label : {mark_, headline_}) label->setFont(bold_font());
  setFixedHeight(3 * fontMetrics().lineSpacing() + 8);
}

void AnswerBar::changeEvent(QEvent* event) {
  if (event->type() == QEvent::FontChange) fit_text();
}

void AnswerBar::say(Tone tone, const QString& mark, const QString& headline, const QString& cause) {
  tone_ = tone;
  mark_->setText(mark);
  headline_->setText(headline);
  cause_->setText(QString(cause).remove('`'));
  update();
}

void AnswerBar::refresh() {
  const SharedRecording& recording = session_.recording();
  const Int64 count = recording && !session_.checks().busy() ? std::ssize(recording->findings) : 0;
  const Finding* chosen = session_.chosen_finding();
  const Finding* finding = count == 0 ? nullptr : chosen != nullptr ? chosen : &recording->findings.front();
  show_->setVisible(count > 0 && chosen == nullptr);
  for (QToolButton* button : {back_, next_}) button->setVisible(count > 1 && chosen != nullptr);
  settings_->setVisible(finding != nullptr ? !finding->question.empty() : !session_.trial().isEmpty());
  setToolTip(finding == nullptr ? "" : tooltip(qstr(finding->message + '\n' + finding->hint)));
  const Answer answer = answer_of(session_, finding);
  say(answer.tone, answer.mark, answer.headline, answer.cause);
}

void AnswerBar::paintEvent(QPaintEvent* /*event*/) {
  const Colours colours(palette());
  const QColor tone =
      std::array{colours.accent, colours.predicate_on, colours.guess, colours.finding}[static_cast<int>(tone_)];
  QPainter painter(this);
  painter.fillRect(rect(), mix(colours.background, tone, 0.16));
  painter.fillRect(0, 0, 4, height(), tone);
}

}  // namespace bufscope::ui

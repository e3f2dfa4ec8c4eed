#include "ui/findings/answer_bar.hpp"

#include <fmt/format.h>

#include <QEvent>
#include <QPainter>

#include "core/findings/call_text.hpp"
#include "core/findings/headlines.hpp"
#include "core/report/report.hpp"
#include "ui/common/theme.hpp"
#include "ui/session/session.hpp"

namespace bufscope::ui {
namespace {

constexpr const char* what_to_drop = "Or drop a file here: a .cu, .cl or .py file, a picture, or a raw dump.";

QString what_to_try() { return QString("Try selecting a step and changing its pitch. ") + what_to_drop; }

}  // namespace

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
  if (session_.document().dump) return describe_dump();
  if (finding == nullptr) return describe_silence();
  const char* sign = finding->is_error() ? "✖" : finding->question.empty() ? "▲" : "?";
  say(finding->is_error() ? Tone::wrong : Tone::doubtful,
      QString("%1 %2 of %3").arg(sign).arg(finding - recording->findings.data() + 1).arg(count),
      (finding->is_consequence ? "As a result, " : "") + qstr(headline_of(*recording, *finding)),
      qstr(finding->hint.empty() ? finding->message : finding->hint));
}

void AnswerBar::describe_dump() {
  const Dump& dump = *session_.document().dump;
  const Layout& first = dump.geometry.planes.front().layout;
  const std::string kind =
      dump.request.format != nullptr ? std::string(dump.request.format->names.front()) : name_of(first.type);
  const std::string padding = first.row_padding_bytes() == 0
                                  ? "no padding"
                                  : fmt::format("{} B of padding after each row", first.row_padding_bytes());
  say(dump.in_doubt ? Tone::doubtful : Tone::plain, dump.in_doubt ? "?" : "",
      qstr(fmt::format("{} of {} {}, at a pitch of {} B: {}.", counted(dump.geometry.frames, "frame"),
                       describe(dump.geometry.picture), kind, first.pitch_bytes, padding)),
      qstr(dump.basis) +
          (dump.raw ? " If the picture is sheared, change the pitch with Ctrl+Left and Ctrl+Right." : ""));
}

void AnswerBar::describe_silence() {
  const SharedRecording& recording = session_.recording();
  if (session_.checks().busy())
    return say(Tone::plain, {}, "Checking…", "It is built, and then runs on the simulator.");
  if (session_.is_program() && recording->steps.empty())
    return say(Tone::plain, {},
               session_.document().trusted ? "It did not run." : "Press Run (F5) to check this program.",
               session_.document().trusted ? "Output says why."
                                           : "Its kernels run on the simulator, and its host code on this machine.");
  if (!recording && session_.experiment().steps.empty() && session_.trial().isEmpty() && !session_.runs().busy())
    return say(Tone::plain, {}, "There are no steps yet.", QString("Start with + Buffer. ") + what_to_drop);
  if (!recording)
    return say(Tone::plain, {}, session_.runs().busy() ? "Working…" : "Press Run (F5) to run the steps.",
               session_.trial().isEmpty() ? what_to_try() : session_.trial());
  if (session_.last_step() == 0) return say(Tone::plain, {}, "Nothing has run.", what_to_try());
  const bool is_a_first_look =
      session_.can_edit() && first_own_source(session_.experiment()) == nullptr && !session_.document().lesson;
  const std::string ending = recording->program ? describe_ending(*recording->program) + ' ' : "";
  const bool failed = recording->program && recording->program->status != 0;
  say(failed ? Tone::doubtful : Tone::fine, failed ? "▲" : "✔",
      failed ? "No findings, but the program failed." : "No findings.",
      !session_.trial().isEmpty() ? session_.trial()
      : is_a_first_look           ? what_to_try()
                                  : qstr(ending + describe_limits(*recording)));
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

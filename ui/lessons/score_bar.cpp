#include "ui/lessons/score_bar.hpp"

#include <fmt/format.h>

#include <QFileDialog>
#include <QInputDialog>

#include "ui/session/kept_answers.hpp"
#include "ui/session/session.hpp"

namespace bufscope::ui {

ScoreBar::ScoreBar(Session& session) : session_(session) {
  QHBoxLayout* row = row_of({score_, hand_in_});
  row->setStretchFactor(score_, 1);
  row->setContentsMargins({});
  setLayout(row);
  pause_.setSingleShot(true);
  pause_.setInterval(1000);
  connect(&pause_, &QTimer::timeout, this, &ScoreBar::flush);
  connect(hand_in_, &QToolButton::clicked, this, &ScoreBar::hand_in);
  connect(&session, &Session::about_to_open, this, &ScoreBar::flush);
  connect(&session, &Session::opened, this, &ScoreBar::start_page);
}

void ScoreBar::start_page() {
  const std::optional<LessonPlace>& place = session_.lesson();
  if (!place) return;
  title_ = place->lesson.title;
  key_ = key_of(place->lesson, place->page);
  exercises_ = std::ranges::count_if(place->lesson.pages, &LessonPage::is_scored);
  hand_in_->setVisible(place->page + 1 == std::ssize(place->lesson.pages));
  refresh();
}

void ScoreBar::refresh() {
  try {
    LessonAnswers lesson = kept_answers().lessons[title_];
    const Int64 answered =
        std::ranges::count_if(lesson.pages, [](const auto& page) { return page.second.is_right.has_value(); });
    const Answer& here = lesson.pages[key_];
    score_->setText(qstr(
        fmt::format("{}: {} of {}.{}", answered >= exercises_ ? "Your score" : "So far", lesson.score(), exercises_,
                    here.is_right ? fmt::format(" Here: {} {}", *here.is_right ? "✔" : "✖", here.given) : "")));
  } catch (const InputError& error) {
    score_->setText(error.what());
  }
}

void ScoreBar::change_answer(const std::function<void(Answer&)>& change) {
  try {
    change_kept_answers([&](Answers& answers) {
      answers.lessons[title_].exercises = exercises_;
      change(answers.lessons[title_].pages[key_]);
    });
    refresh();
  } catch (const InputError& error) {
    score_->setText(QString("Your answer could not be kept: ") + error.what());
  }
}

void ScoreBar::keep_verdict(const std::string& given, bool is_right) {
  change_answer([&](Answer& answer) {
    if (!answer.is_right) answer = {given, is_right, answer.source};
  });
}

void ScoreBar::keep_source(const std::string& text) {
  unwritten_source_ = text;
  pause_.start();
}

void ScoreBar::flush() {
  if (const std::optional<std::string> text = std::exchange(unwritten_source_, std::nullopt))
    change_answer([&](Answer& answer) { answer.source = *text; });
}

void ScoreBar::hand_in() {
  flush();
  try {
    Answers all = kept_answers();
    bool accepted = false;
    const QString name =
        QInputDialog::getText(this, "Hand in", "Your name:", QLineEdit::Normal, qstr(all.student), &accepted).trimmed();
    if (!accepted) return;
    QFileDialog dialog(this, "Hand in", QString(name + " - " + qstr(title_)).replace('/', '-') + ".json",
                       "Answers (*.json)");
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix("json");
    if (dialog.exec() != QDialog::Accepted) return;
    all.lessons[title_].exercises = exercises_;
    save_answers({name.toStdString(), {{title_, all.lessons[title_]}}}, dialog.selectedFiles().front().toStdString());
    change_kept_answers([&](Answers& answers) { answers.student = name.toStdString(); });
    session_.report({.message = "Your answers are in " + dialog.selectedFiles().front(), .is_notice = true});
  } catch (const InputError& error) {
    session_.report({error.what()});
  }
}

}  // namespace bufscope::ui

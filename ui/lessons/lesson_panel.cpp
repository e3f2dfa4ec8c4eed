#include "ui/lessons/lesson_panel.hpp"

#include <QAbstractTextDocumentLayout>
#include <QApplication>
#include <QComboBox>
#include <QFileInfo>
#include <QLineEdit>
#include <QMessageBox>
#include <QPointer>
#include <QTextBlock>
#include <QTextBrowser>

#include "core/lessons/measures.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
#include "ui/lessons/score_bar.hpp"
#include "ui/session/bundled.hpp"
#include "ui/session/session.hpp"
#include "ui/source/source_panel.hpp"

namespace bufscope::ui {
namespace {

QTextBrowser* prose_view(const QString& name) {
  auto* view = new QTextBrowser;
  name_control(*view, name);
  view->setOpenLinks(false);
  view->document()->setDocumentMargin(8);
  view->zoomIn();
  // No taller than its text, so that the next part follows it. Queued, since a layout at work ignores changes.
  QObject::connect(
      view->document()->documentLayout(), &QAbstractTextDocumentLayout::documentSizeChanged, view,
      [view](QSizeF size) { view->setMaximumHeight(qCeil(size.height()) + 2 * view->frameWidth()); },
      Qt::QueuedConnection);
  return view;
}

void show_prose(QTextBrowser& view, const std::string& markdown, const QString& folder) {
  view.setSearchPaths({folder});
  view.document()->setMarkdown(qstr(markdown), QTextDocument::MarkdownFeatures(QTextDocument::MarkdownDialectGitHub) |
                                                   QTextDocument::MarkdownNoHTML);
  for (QTextBlock block = view.document()->begin(); block.isValid(); block = block.next()) {
    QTextBlockFormat format = block.blockFormat();
    format.setNonBreakableLines(false);
    if (format.headingLevel() > 0) format.setTopMargin(10);
    QTextCursor(block).setBlockFormat(format);
  }
  // Code comes with a size of its own, and would not grow with the text around it.
  for (QTextBlock block = view.document()->begin(); block.isValid(); block = block.next()) {
    for (QTextLayout::FormatRange& range : block.textFormats()) {
      for (const auto size : {QTextFormat::FontPointSize, QTextFormat::FontPixelSize}) range.format.clearProperty(size);
      QTextCursor cursor(block);
      cursor.setPosition(block.position() + range.start);
      cursor.setPosition(block.position() + range.start + range.length, QTextCursor::KeepAnchor);
      cursor.setCharFormat(range.format);
    }
  }
  view.moveCursor(QTextCursor::Start);
}

}  // namespace

LessonPanel::LessonPanel(Session& session, SourcePanel& sources)
    : session_(session),
      sources_(sources),
      text_(prose_view("Lesson text")),
      question_(text_label("question")),
      number_(text_field("Prediction", "What you expect.", "Your prediction")),
      choice_(choice_box("Prediction", "What you expect.")),
      unit_(text_label("unit")),
      predict_(tool_button("Predict", "Commit to your answer. Then make the change.")),
      task_(text_label("task")),
      do_it_(tool_button("Do it for me", "Make that change.")),
      check_(tool_button("Check this run",
                         "Show what the run gives as it is. A prediction is judged once the change is made.")),
      result_(text_label("result")),
      why_(prose_view("Explanation")),
      back_(tool_button("‹ Back", "The page before.")),
      next_(tool_button("Next ›", "The next page.")),
      place_(text_label("page")),
      score_(new ScoreBar(session)) {
  build();
  QToolButton* again =
      tool_button("Start over", "Bring back this page's experiment or program. Your first answer still counts.");
  static_cast<QVBoxLayout*>(content()->layout())->addLayout(row_of({back_, place_, next_, nullptr, again}));
  for (const auto& [button, by] : {std::pair(back_, -1), std::pair(next_, 1), std::pair(again, 0)})
    connect(button, &QToolButton::clicked, this, [this, by = by] { turn_by(by); });
  connect(&sources, &SourcePanel::edited, this, [this] {
    if (page() == nullptr || !page()->program) return;
    for (const auto& [path, edit] : sources_.unsaved_edits()) {
      if (path == session_.checks().source()) score_->keep_source(edit.text);
    }
  });
  for (const QTextBrowser* prose : {text_, why_})
    connect(prose, &QTextBrowser::anchorClicked, this,
            [this](const QUrl& link) { emit link_clicked(link.toString()); });
  connect(predict_, &QToolButton::clicked, this, &LessonPanel::predict);
  connect(number_, &QLineEdit::returnPressed, this, &LessonPanel::predict);
  connect(do_it_, &QToolButton::clicked, this, &LessonPanel::make_change);
  connect(check_, &QToolButton::clicked, this, [this] {
    if (page()->program) return session_.run();
    check(false);
  });
  connect(&session, &Session::opened, this, &LessonPanel::start_page);
  connect(&session, &Session::recording_changed, this, &LessonPanel::take_run);
  start_page();
}

void LessonPanel::build() {
  choice_->setPlaceholderText("Your prediction");
  question_->setFont(bold_font());
  result_->setFont(bold_font());
  for (QLabel* label : {unit_, place_}) {
    label->setWordWrap(false);
    label->setMinimumWidth(0);
  }
  QVBoxLayout* layout = panel_layout(content());
  layout->setSpacing(6);
  layout->addWidget(text_, 300);
  layout->addWidget(question_);
  layout->addLayout(row_of({number_, choice_, unit_, predict_}));
  layout->addWidget(task_);
  layout->addLayout(row_of({do_it_, check_, nullptr}));
  layout->addWidget(result_);
  layout->addWidget(why_, 1000);
  layout->addStretch(1);
  layout->addWidget(score_);
}

const LessonPage* LessonPanel::page() const {
  const std::optional<LessonPlace>& place = session_.lesson();
  return place ? &place->lesson.pages[place->page] : nullptr;
}

void LessonPanel::turn_by(int pages) {
  if (pages == 0 && page()->program) {
    if (QMessageBox::question(this, "Start over", "Discard your changes to this program?",
                              QMessageBox::Discard | QMessageBox::Cancel) != QMessageBox::Discard)
      return;
    score_->keep_source({});
  }
  score_->flush();
  emit page_asked(session_.lesson()->page + pages);
}

void LessonPanel::take_run() {
  if (page() == nullptr || !session_.recording() || session_.recording()->steps.empty()) return;
  if (!std::exchange(has_shown_subject_, true)) show_subject();
  if (page()->program) return check_program();
  check(true);
}

// Queued, since the panels are still taking in the run. The keyboard stays where it is.
void LessonPanel::show_subject() {
  QMetaObject::invokeMethod(
      this,
      [this] {
        const QPointer<QWidget> focused = QApplication::focusWidget();
        for (const std::string& link : page() == nullptr ? std::vector<std::string>() : page()->shown)
          emit link_clicked(qstr(link));
        if (focused) focused->setFocus();
      },
      Qt::QueuedConnection);
}

void LessonPanel::check_program() {
  const std::vector<Objection> objections = objections_to(*session_.recording(), page()->program->rules);
  explained_ = passes(objections) && session_.recording()->program->finished;
  result_->setText(explained_                              ? "✔ The check passes."
                   : objections.empty()                    ? "✖ The check did not end."
                   : objections.front().finding != nullptr ? "✖ Not yet. The finding above says why."
                                                           : "✖ " + qstr(objections.front().message));
  if (explained_) score_->keep_verdict("mended", true);
  refresh();
}

void LessonPanel::show_solution() {
  const ProgramExercise& exercise = *page()->program;
  try {
    sources_.set_text(session_.checks().source(), exercise.solved(lesson_program(session_.lesson()->path, exercise)));
  } catch (const InputError& error) {
    return session_.report({error.what()});
  }
  score_->keep_verdict("solution shown", false);
  session_.run();
}

void LessonPanel::start_page() {
  has_shown_subject_ = false;
  prediction_.reset();
  explained_ = false;
  result_->clear();
  number_->clear();
  set_empty_text(page() == nullptr ? "Choose a lesson from the Lessons menu." : "");
  if (page() == nullptr) return setWindowTitle("Lesson");
  const LessonPlace& place = *session_.lesson();
  const auto pages = static_cast<int>(place.lesson.pages.size());
  setWindowTitle("Lesson: " + qstr(place.lesson.title));
  place_->setText(QString(" %1 of %2 ").arg(place.page + 1).arg(pages));
  back_->setEnabled(place.page > 0);
  next_->setEnabled(place.page + 1 < pages);
  const Exercise exercise = page()->exercise.value_or(Exercise{});
  question_->setText(qstr(page()->program ? page()->program->task : exercise.question));
  do_it_->setText(page()->program ? "Show a solution" : "Do it for me");
  do_it_->setToolTip(tooltip(page()->program ? "Put it in place of your text. The page then does not count as solved."
                                             : "Make that change."));
  check_->setText(page()->program ? "Check (F5)" : "Check this run");
  unit_->setText(qstr(exercise.unit));
  choice_->clear();
  for (const std::string& choice : exercise.choices) choice_->addItem(qstr(choice));
  choice_->setCurrentIndex(-1);
  const QString folder = QFileInfo(place.path).path();
  show_prose(*text_, fmt::format("### {}\n\n{}", page()->title, page()->text), folder);
  show_prose(*why_, "#### Why\n\n" + page()->explanation, folder);
  refresh();
}

void LessonPanel::refresh() {
  const std::optional<Exercise>& exercise = page()->exercise;
  question_->setVisible(page()->is_scored());
  number_->setVisible(exercise && exercise->choices.empty());
  choice_->setVisible(exercise && !exercise->choices.empty());
  predict_->setVisible(exercise && !prediction_);
  number_->setReadOnly(prediction_.has_value());
  choice_->setEnabled(!prediction_);
  content()->setFocusProxy(!exercise || prediction_    ? nullptr
                           : exercise->choices.empty() ? static_cast<QWidget*>(number_)
                                                       : choice_);
  const auto* launch = exercise && exercise->step >= 1 && exercise->step <= session_.step_count()
                           ? std::get_if<LaunchStep>(&session_.experiment().steps[exercise->step - 1])
                           : nullptr;
  task_->setText(!prediction_ ? ""
                              : "Now try it. " +
                                    qstr(exercise->instruction(launch == nullptr ? std::vector<std::string>()
                                                                                 : session_.parameters_of(*launch))));
  task_->setVisible(prediction_ && !explained_);
  for (QWidget* button : {do_it_, check_}) button->setVisible((prediction_ || page()->program) && !explained_);
  result_->setVisible(!result_->text().isEmpty());
  why_->setVisible(explained_ && !page()->explanation.empty());
}

void LessonPanel::predict() {
  if (prediction_) return;
  const Exercise& exercise = *page()->exercise;
  try {
    if (!exercise.choices.empty() && choice_->currentIndex() < 0) refuse("Choose an answer first.");
    prediction_ = exercise.choices.empty() ? typed_prediction(number_->text().toStdString(), exercise.unit)
                                           : choice_->currentText().toStdString();
    result_->clear();
    if (exercise.file.empty()) {
      session_.select_step(std::min(exercise.step, session_.step_count()));
      show_subject();
    } else {
      emit link_clicked("panel:source");
      sources_.select(exercise.file, qstr(exercise.old_text));
    }
  } catch (const InputError& error) {
    result_->setText(error.what());
  }
  refresh();
  check(true);
}

void LessonPanel::make_change() {
  if (page()->program) return show_solution();
  const Exercise exercise = *page()->exercise;
  if (exercise.step > session_.step_count())
    return session_.report({QString("There is no step %1. Start over brings it back.").arg(exercise.step)});
  if (exercise.file.empty()) {
    session_.set_field(exercise.step, exercise.field, exercise.new_text);
  } else if (!sources_.replace(exercise.file, qstr(exercise.old_text), qstr(exercise.new_text))) {
    return session_.report(
        {qstr(fmt::format("{} has no “{}”. Start over brings it back.", exercise.file, exercise.old_text))});
  }
  session_.run();
}

void LessonPanel::check(bool only_if_done) {
  if (!prediction_ || explained_) return;
  const Exercise& exercise = *page()->exercise;
  try {
    const bool current = session_.recording_is_current() && !session_.runs().busy() && !session_.problem();
    const bool done = current && exercise.is_done(session_.experiment(), *session_.recording());
    if (only_if_done && !done) return;
    if (!current) refuse("There is no run of this experiment yet. Press Run (F5)");
    const std::string measured = take_measure(exercise.measure, *session_.recording());
    const std::string answer(
        trimmed(measured + " " + (measured == "1" && exercise.unit.ends_with('s') ? "" : exercise.unit)));
    std::string verdict =
        fmt::format("This run gives {}, but it does not have the change that is asked for above.", answer);
    if (done) {
      verdict = prediction_holds(*prediction_, measured)
                    ? fmt::format("✔ Right: the run gives {}.", answer)
                    : fmt::format("✖ You predicted {}, but the run gives {}.", *prediction_, answer);
    }
    explained_ = done;
    result_->setText(qstr(verdict));
    if (done && !session_.plan().outputs.empty()) session_.select_step(most_telling_step(session_.experiment()));
    if (done) {
      score_->keep_verdict(*prediction_, prediction_holds(*prediction_, measured));
      show_subject();
    }
  } catch (const InputError& error) {
    result_->setText(QString(error.what()) + ".");
  }
  const bool button_goes = explained_ && (do_it_->hasFocus() || check_->hasFocus());
  refresh();
  QWidget* successor = next_->isEnabled() ? static_cast<QWidget*>(next_) : why_;
  if (button_goes) successor->setFocus(Qt::TabFocusReason);
}

}  // namespace bufscope::ui

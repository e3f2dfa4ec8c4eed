#include "ui/source/find_bar.hpp"

#include <QKeyEvent>
#include <QLineEdit>

#include "ui/source/source_editor.hpp"

namespace bufscope::ui {

FindBar::FindBar(std::function<SourceEditor*()> editor)
    : editor_(std::move(editor)), text_(text_field("Find", "Text to find, in any letter case.", "Find")) {
  QToolButton* next = tool_button("Next", "The next match (Enter). Shift+Enter goes back.");
  QToolButton* close = tool_button("Close", "Hide this bar (Esc).");
  result_->setWordWrap(false);
  result_->setMinimumWidth(0);
  setLayout(row_of({text_, result_, next, close}));
  layout()->setContentsMargins({});
  text_->installEventFilter(this);
  connect(text_, &QLineEdit::textEdited, this, [this] { go_to(Match::here); });
  connect(next, &QToolButton::clicked, this, [this] { go_to(Match::next); });
  connect(close, &QToolButton::clicked, this, &FindBar::dismiss);
  hide();
}

void FindBar::open() {
  if (editor_() == nullptr) return;
  show();
  if (const QString selected = editor_()->selectedText(); !selected.isEmpty() && !selected.contains('\n'))
    text_->setText(selected);
  text_->selectAll();
  text_->setFocus();
}

void FindBar::dismiss() {
  if (SourceEditor* editor = editor_()) editor->setFocus();
  hide();
}

void FindBar::go_to(Match match) {
  SourceEditor* editor = editor_();
  if (editor == nullptr) return;
  int line = -1;
  int column = -1;
  int end_line = 0;
  int end_column = 0;
  if (match != Match::next) editor->getSelection(&line, &column, &end_line, &end_column);
  const bool found = editor->findFirst(text_->text(), false, false, false, true, match != Match::before, line, column);
  result_->setText(found || text_->text().isEmpty() ? "" : "Not found");
}

bool FindBar::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() != QEvent::KeyPress && event->type() != QEvent::ShortcutOverride) return false;
  const auto* key = static_cast<QKeyEvent*>(event);
  const bool is_enter = key->key() == Qt::Key_Return || key->key() == Qt::Key_Enter;
  if (!is_enter && key->key() != Qt::Key_Escape) return false;
  event->accept();
  if (event->type() == QEvent::ShortcutOverride) return true;
  if (is_enter) {
    go_to(key->modifiers().testFlag(Qt::ShiftModifier) ? Match::before : Match::next);
  } else {
    dismiss();
  }
  return true;
}

}  // namespace bufscope::ui

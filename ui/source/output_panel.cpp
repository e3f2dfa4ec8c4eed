#include "ui/source/output_panel.hpp"

#include <QLineEdit>
#include <QMessageBox>
#include <QPlainTextEdit>

#include "core/compilers/setup.hpp"
#include "ui/common/theme.hpp"
#include "ui/session/session.hpp"

namespace bufscope::ui {

OutputPanel::OutputPanel(Session& session)
    : session_(session),
      arguments_(text_field("Program arguments", "For main(), with quotes around one that has spaces.", "arguments")),
      run_(tool_button("Check", "Build the program, and run it on the simulator (F5).")),
      fetch_(tool_button("Fetch NVIDIA's compiler…", "It needs no root, and asks before it fetches anything.")),
      text_(new QPlainTextEdit) {
  name_control(*text_, "Program output");
  text_->setReadOnly(true);
  text_->setTabChangesFocus(true);
  text_->setFont(mono_font());
  text_->setMaximumBlockCount(5000);
  text_->setPlaceholderText(
      "Nothing has been built or run. Run (F5) does both, and runs the program's host code on this machine.");
  QVBoxLayout* layout = panel_layout(content());
  layout->addLayout(row_of({arguments_, run_, fetch_}));
  layout->addWidget(text_);

  ProgramRunner& checks = session.checks();
  connect(arguments_, &QLineEdit::textEdited, &session, &Session::set_program_arguments);
  connect(arguments_, &QLineEdit::returnPressed, &session, &Session::run);
  connect(run_, &QToolButton::clicked, this, [this] {
    if (session_.checks().busy()) {
      session_.cancel();
    } else {
      session_.run();
    }
  });
  connect(fetch_, &QToolButton::clicked, this, &OutputPanel::offer_compiler);
  connect(&checks, &ProgramRunner::cleared, text_, &QPlainTextEdit::clear);
  connect(&checks, &ProgramRunner::printed, this, [this](const QString& more) {
    text_->moveCursor(QTextCursor::End);
    text_->insertPlainText(more);
  });
  connect(&checks, &ProgramRunner::checked, this, [this] { text_->moveCursor(QTextCursor::Start); });
  connect(&checks, &ProgramRunner::busy_changed, this, &OutputPanel::show_state);
  connect(&checks, &ProgramRunner::program_changed, this, &OutputPanel::show_program);
  show_program();
}

void OutputPanel::show_program() {
  const ProgramRunner& checks = session_.checks();
  set_empty_text(checks.source().empty()
                     ? "A program's output shows here while its .cu file is open. Recordings do not keep it."
                     : "");
  arguments_->setText(checks.arguments());
  show_state();
}

void OutputPanel::show_state() {
  run_->setText(session_.checks().busy() ? "Stop" : "Check");
  fetch_->setVisible(session_.checks().lacks_compiler());
}

void OutputPanel::offer_compiler() {
  if (QMessageBox::question(this, "Fetch NVIDIA's compiler", qstr(cuda::describe_setup()) + "\n\nFetch them?") ==
      QMessageBox::Yes)
    session_.checks().fetch_compiler();
}

}  // namespace bufscope::ui

#include "ui/steps/steps_panel.hpp"

#include <QAction>

#include "ui/session/session.hpp"
#include "ui/steps/step_actions.hpp"
#include "ui/steps/step_cards.hpp"

namespace bufscope::ui {

StepsPanel::StepsPanel(Session& session) : session_(session) {
  QToolButton* remove = tool_button("Delete", "Delete the selected step (Del).");
  QVBoxLayout* layout = panel_layout(content());
  layout->addWidget(list_);
  layout->addLayout(row_of({up_, down_, nullptr, remove}));
  content()->setFocusProxy(list_);
  list_->addAction("Delete step", QKeySequence::Delete, remove, &QToolButton::click)
      ->setShortcutContext(Qt::WidgetShortcut);

  connect(up_, &QToolButton::clicked, this, [this] { move_selected_step(session_, -1); });
  connect(down_, &QToolButton::clicked, this, [this] { move_selected_step(session_, 1); });
  connect(remove, &QToolButton::clicked, this, [this] { delete_selected_step(session_); });
  connect(list_, &CardList::chosen, this, [this](int row) { session_.select_step(row + 1); });
  connect(&session, &Session::state_changed, this, &StepsPanel::refresh);
  connect(&session.selection(), &Selection::changed, this, &StepsPanel::refresh);
  refresh();
}

void StepsPanel::refresh() {
  const StepNumber selected = session_.selection().step();
  list_->set_cards(step_cards(session_));
  list_->set_current(selected - 1);
  up_->setEnabled(selected > 1);
  down_->setEnabled(selected < session_.step_count());
  set_empty_text(session_.step_count() == 0 ? "No steps yet. Start with + Buffer, or drop a picture on the window."
                                            : "");
}

}  // namespace bufscope::ui

// The Steps panel.
#pragma once

#include "ui/common/card_list.hpp"
#include "ui/common/widgets.hpp"

namespace bufscope::ui {

class Session;

/// The experiment's steps. Selecting one shows everything as it was then.
class StepsPanel : public OrEmpty {
 public:
  explicit StepsPanel(Session& session);

 private:
  void refresh();

  Session& session_;
  CardList* list_ = new CardList("Steps");
  QToolButton* up_ = tool_button("Up", "Move the selected step earlier (Alt+Up).");
  QToolButton* down_ = tool_button("Down", "Move the selected step later (Alt+Down).");
};

}  // namespace bufscope::ui

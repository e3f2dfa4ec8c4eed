// The Findings panel.
#pragma once

#include "ui/common/card_list.hpp"
#include "ui/common/widgets.hpp"

namespace bufscope::ui {

class Session;

/// What went wrong. Choosing a finding shows its step and its first byte.
class FindingsPanel : public OrEmpty {
 public:
  explicit FindingsPanel(Session& session);

 private:
  void refresh();

  Session& session_;
  CardList* list_ = new CardList("Findings");
};

}  // namespace bufscope::ui

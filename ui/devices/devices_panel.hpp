// The Devices panel.
#pragma once

#include "ui/common/card_list.hpp"

namespace bufscope::ui {

class Session;

/// The devices to run on, and the back ends that are missing, with their reasons.
class DevicesPanel : public CardList {
 public:
  explicit DevicesPanel(Session& session);

 private:
  void refresh();

  Session& session_;
};

}  // namespace bufscope::ui

// What the Steps panel says of each step.
#pragma once

#include "ui/common/card_list.hpp"

namespace bufscope::ui {

class Session;

/// One card for each step: what it does and, once it has run, how that went.
[[nodiscard]] std::vector<Card> step_cards(const Session& session);

}  // namespace bufscope::ui

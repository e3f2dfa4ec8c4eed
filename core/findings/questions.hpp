// Findings that rest on a guess become questions.
#pragma once

#include "core/recording/recording.hpp"

namespace bufscope {

/// Gives each error that a guess of its launch could have caused the question about that guess.
void ask_about_guesses(const Recording& recording, std::vector<Finding>& findings);

}  // namespace bufscope

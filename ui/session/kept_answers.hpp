// The student's answers to all lessons, in their own data folder.
#pragma once

#include <functional>

#include "core/lessons/answers.hpp"

namespace bufscope::ui {

/// Both throw InputError, and leave a file that they cannot read as it is.
[[nodiscard]] Answers kept_answers();
void change_kept_answers(const std::function<void(Answers&)>& change);

}  // namespace bufscope::ui

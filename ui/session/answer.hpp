// What the window says first, whatever is open.
#pragma once

#include <QString>

#include "core/recording/finding.hpp"

namespace bufscope::ui {

class Session;

struct Answer {
  enum class Tone { plain, fine, doubtful, wrong };

  Tone tone = Tone::plain;
  QString mark;
  QString headline;
  QString cause;
};

/// `finding` in one sentence, with its cause. For null, what is open and what to do next.
[[nodiscard]] Answer answer_of(Session& session, const Finding* finding);

/// Why the selected buffer has no bytes to show, or without `has_layout`, why there is none.
[[nodiscard]] QString why_no_contents(Session& session, bool has_layout);

}  // namespace bufscope::ui

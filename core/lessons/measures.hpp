// The numbers and words that a lesson's exercise can ask about a run.
#pragma once

#include <string>

#include "core/recording/recording.hpp"

namespace bufscope {

/// Whether a measure such as "offset dst 3 2" gives words, not a number. Throws InputError unless it is well formed.
[[nodiscard]] bool measure_is_a_word(const std::string& measure);

/// What the run says: "140", "4.5", "0x11111111" or "leak". Throws InputError if it lacks what is asked for.
[[nodiscard]] std::string take_measure(const std::string& measure, const Recording& recording);

/// A typed number, which may end in `unit`. Throws InputError.
[[nodiscard]] std::string typed_prediction(const std::string& text, const std::string& unit);

/// Fractions are right to one decimal.
[[nodiscard]] bool prediction_holds(const std::string& prediction, const std::string& measured);

}  // namespace bufscope

// Guesses a raw file's pitch and width.
#pragma once

#include <optional>

#include "core/dumps/sample.hpp"
#include "core/dumps/type_guess.hpp"

namespace bufscope {

inline constexpr Int64 max_guessed_pitch = Int64{256} << 10;

struct PitchGuess {
  Int64 pitch_bytes = 0;
  Int64 width = 0;
  Int64 header_bytes = 0;  ///< Before the first row, from the sample's start.
  double score = 0;        ///< From 0, where the contents say nothing for it, to 1.
};

struct PitchQuestion {
  TypeGuess elements;
  Int64 least_bytes = 1;
  Int64 most_bytes = max_guessed_pitch;
  bool may_have_header = false;
};

/// The best first, and at least one. Rows are alike at the true pitch, and each starts with a jump.
/// Where the contents cannot tell, these are shapes that fill the file, with a score of 0.
[[nodiscard]] std::vector<PitchGuess> guess_pitches(const DumpSample& sample, const PitchQuestion& question);

/// Where the padding begins, whether it holds one value or stale bytes. Without any, all the elements in a pitch.
[[nodiscard]] Int64 guess_width(const DumpSample& sample, TypeGuess elements, Int64 pitch_bytes,
                                Int64 header_bytes = 0);

}  // namespace bufscope

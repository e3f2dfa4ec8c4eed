// One program, checked at several pitches.
#pragma once

#include "core/programs/check_program.hpp"

namespace bufscope {

inline constexpr std::size_t max_checked_pitches = 16;

struct PitchRun {
  PitchPolicy setting;
  CheckResult result;
};

/// Reads "native,pad:64,align:4096". Throws InputError.
[[nodiscard]] std::vector<PitchPolicy> parse_pitches(const std::string& list);

/// Null if the program made none.
[[nodiscard]] const RecordedObject* first_pitched_buffer(const Recording& recording);

/// Where the output first differs from that of the first run; empty if it does not.
[[nodiscard]] std::string output_difference(const std::vector<PitchRun>& runs, std::size_t index);

/// What the runs say together, in a sentence.
[[nodiscard]] std::string pitch_summary(const std::vector<PitchRun>& runs);

/// A row for each run, then that sentence.
[[nodiscard]] std::string pitch_runs_text(const std::vector<PitchRun>& runs);

/// The report of one of them, with the keys `pitches` and `summary` added.
[[nodiscard]] std::string pitch_runs_json(const std::vector<PitchRun>& runs, std::size_t shown);

/// Whether it was checked to its end, and had an error or failed.
[[nodiscard]] bool is_wrong(const PitchRun& run);

}  // namespace bufscope

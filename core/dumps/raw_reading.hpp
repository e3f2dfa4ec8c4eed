// Settles a raw file's geometry from what is stated, named and guessed.
#pragma once

#include "core/dumps/dump.hpp"
#include "core/geometry/pitch.hpp"

namespace bufscope {

/// How the files of <bufscope/dump.hpp> start.
inline constexpr std::string_view dump_mark = "BUFSCOPE-DUMP ";

/// Sets the dump's request, geometry, guesses and basis for a raw file. Throws InputError.
void work_out_geometry(Dump& dump, const DumpRequest& asked);

/// A raw file's geometry with nothing guessed: its header's, or else what is stated and what its name adds. Without a
/// pitch, the rows are tight or lie at `likely_pitch`. Throws InputError with both sizes unless that is all of the
/// file; only a stated pitch together with a stated offset may take a part of it.
[[nodiscard]] DumpRequest exact_geometry(const Path& path, const DumpRequest& stated,
                                         std::optional<PitchPolicy> likely_pitch);

}  // namespace bufscope

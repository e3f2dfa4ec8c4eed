// The likely cause of stray and missing accesses. Each known mistake predicts exactly which bytes it would touch. A
// cause is named only if its prediction is right to the byte, and no other's is.
#pragma once

#include "core/recording/recording.hpp"

namespace bufscope {

/// If a texture that the step used over the allocation passes its rows or its end. Otherwise empty.
[[nodiscard]] std::string cause_in_a_texture(const Recording& recording, const Effects& effects);

/// If `touched`, which must lack no byte, is the target moved by one element or row. `verb` is "read" or "written".
[[nodiscard]] std::string cause_in_an_index(const ByteMask& touched, const Footprint& footprint, const Layout& target,
                                            std::string_view verb);

/// Each returns nothing if no one cause fits.
[[nodiscard]] std::string cause_of_stray_writes(const Recording& recording, const Effects& effects);
/// No mistake in a guard is named, since a stencil's reads look like those of a missing guard.
[[nodiscard]] std::string cause_of_stray_reads(const Recording& recording, const Effects& effects);

/// What in a 2D copy's numbers does not suit its buffers.
[[nodiscard]] std::string copy_hint(const Recording& recording, const Transfer& copy);

}  // namespace bufscope

// What a checked program's source files add to its recording: their text, and its own names for things.
#pragma once

#include <set>

#include "core/recording/recording.hpp"

namespace bufscope {

/// Embeds `paths` and the files that its calls were made from, as far as they can be read here. Then gives buffers
/// their variables' names, and arguments their parameters'.
void add_sources(Recording& recording, ContentsWriter& contents, std::set<std::string> paths);

/// The last name in the call's first argument, as `d_image` in `cudaMalloc((void**)&d_image, size)`; empty for none.
[[nodiscard]] std::string variable_in_call(std::string_view line, std::string_view function);

/// Whether the text defines `main`.
[[nodiscard]] bool is_a_program(std::string_view source);

}  // namespace bufscope

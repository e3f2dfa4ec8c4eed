// What a checked program's source files add to its recording: their text, and its own names for things.
#pragma once

#include <set>

#include "core/recording/recording.hpp"

namespace bufscope {

/// Embeds `paths` and the files that its calls were made from, as far as they can be read here. Then gives buffers
/// their variables' names, and arguments their parameters'.
void add_sources(Recording& recording, ContentsWriter& contents, std::set<std::string> paths);

/// Whether the text defines `main`.
[[nodiscard]] bool is_a_program(std::string_view source);

}  // namespace bufscope

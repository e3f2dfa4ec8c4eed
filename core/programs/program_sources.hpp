// What a checked program's source files add to its recording: their text, and its own names for things.
#pragma once

#include <map>
#include <set>

#include "core/recording/recording.hpp"

namespace bufscope {

/// Embeds the texts `unfiled` by their names, `paths` and the files that its calls were made from, as far as they can
/// be read here. Then gives buffers their variables' names, and arguments their parameters'.
void add_sources(Recording& recording, ContentsWriter& contents, std::set<std::string> paths,
                 const std::map<std::string, std::string>& unfiled);

[[nodiscard]] bool is_a_script(const Path& file);

/// Whether the text defines `main`.
[[nodiscard]] bool is_a_program(std::string_view source);

}  // namespace bufscope

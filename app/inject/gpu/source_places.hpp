// Finds the user's file that holds a source which the program gave as a string.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/inject/common/script_frames.hpp"

namespace bufscope::gpu {

struct SourcePlace {
  std::string file;
  int line = 1;  ///< Of the source's first.
};

/// It looks in the script's files, and in those with this extension in the working folder and beside the program.
[[nodiscard]] std::optional<SourcePlace> find_source(std::string_view source,
                                                     const std::vector<layer::ScriptFrame>& script,
                                                     std::string_view extension);

}  // namespace bufscope::gpu

// The headers that a captured program's kernels include. They are kept in the recording, so that opening a launch in
// the lab reads nothing else.
#pragma once

#include "core/lab/experiment/experiment.hpp"
#include "core/recording/recording.hpp"

namespace bufscope {

/// Reads them from this machine. Each is named by its absolute path.
[[nodiscard]] std::vector<EmbeddedFile> embed_headers(const Recording& recording, ContentsWriter& contents);

/// Writes them below `folder`, and points the launch's -I options there, by paths that start from `folder`.
void unpack_headers(const Recording& recording, const Launch& launch, const Path& folder, LaunchStep& step);

}  // namespace bufscope

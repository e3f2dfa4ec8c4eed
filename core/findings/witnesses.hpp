// A launch keeps a thread and a line only for the bytes that its layouts made suspect. A corrected layout may make
// others so.
#pragma once

#include "core/recording/recording.hpp"

namespace bufscope {

/// Replays the blocks that touched the first bytes of the allocation's findings that name no thread. It gives up on
/// those that would take more than a moment.
[[nodiscard]] std::vector<Incident> find_missing_witnesses(const SharedRecording& recording, ObjectId allocation);

}  // namespace bufscope

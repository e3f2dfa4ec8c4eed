#pragma once

#include "core/capture/logs.hpp"
#include "core/recording/finding.hpp"

namespace bufscope {

/// Released objects that were used, failed calls and a crash. Repeats from one place are one finding.
[[nodiscard]] std::vector<Finding> check_calls(const ReadLogs& logs);

/// The extensions' functions that can make objects, which the layer then does not see.
[[nodiscard]] std::vector<std::string> unseen_makers(const ReadLogs& logs);

}  // namespace bufscope

#pragma once

#include "core/recording/capture.hpp"
#include "core/recording/contents.hpp"

namespace bufscope {

struct ReadLogs {
  Capture capture;
  DeviceInfo device;
  Int64 processes = 0;                  ///< Those that loaded the layer.
  std::vector<std::string> extensions;  ///< Functions whose calls the layer could not see.
};

/// The logs in `folder` as one capture, in order of time and with its stacks named. Snapshots go to `contents`.
[[nodiscard]] ReadLogs read_logs(const Path& folder, ContentsWriter& contents);

}  // namespace bufscope

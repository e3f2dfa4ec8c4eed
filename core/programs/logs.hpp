// Reading what the layer wrote while a program ran.
#pragma once

#include <map>
#include <set>

#include "core/recording/recording.hpp"

namespace bufscope {

/// What a check's logs say beside their steps.
struct LoggedExtras {
  std::set<std::string> sources;             ///< The paths of the files that kernels were compiled from.
  std::map<std::string, std::string> texts;  ///< The sources that were in no file, by the names that they were given.
  std::string lacked;                        ///< Why the simulator ended the program, if it did.
};

/// Adds the logs in `folder` to a recording that has its `program`, in order of time and with their stacks named.
/// Returns how many processes loaded the layer.
Int64 read_logs(const Path& folder, Recording& recording, ContentsWriter& contents, LoggedExtras* extras = nullptr);

}  // namespace bufscope

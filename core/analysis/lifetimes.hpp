#pragma once

#include <map>

#include "core/recording/recording.hpp"

namespace bufscope {

/// Who holds the object once its first `changes` count changes have happened, oldest first.
[[nodiscard]] std::vector<std::string> holders_after(const RecordedObject& object, std::size_t changes);

struct ObjectTally {
  Int64 created = 0;
  Int64 live = 0;  ///< At the end.
};

/// By the objects' type.
[[nodiscard]] std::map<std::string, ObjectTally> tally_objects(const Recording& recording);

}  // namespace bufscope

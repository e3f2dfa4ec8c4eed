// Who holds an object, and how many objects are alive.
#pragma once

#include <map>

#include "core/recording/recording.hpp"

namespace bufscope {

/// The references that are held once `step` is done, oldest first.
[[nodiscard]] std::vector<const CountChanged*> references_after(const RecordedObject& object, StepNumber step);
/// Who holds the object once `step` is done, oldest first.
[[nodiscard]] std::vector<std::string> holders_after(const RecordedObject& object, StepNumber step);

/// "Our count: 2 (dst, roi). The driver's: 3."
[[nodiscard]] std::string describe_references(const RecordedObject& object, StepNumber step);

struct ObjectTally {
  Int64 created = 0;
  Int64 live = 0;  ///< At the end.
};

/// By the objects' type.
[[nodiscard]] std::map<std::string, ObjectTally> tally_objects(const Recording& recording);

}  // namespace bufscope

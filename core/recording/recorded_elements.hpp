// A recorded buffer's elements as an array.
#pragma once

#include "core/arrays/export.hpp"
#include "core/recording/recording.hpp"

namespace bufscope {

/// Throws InputError, listing the buffers, if there is none of that name.
[[nodiscard]] const RecordedObject& buffer_named(const Recording& recording, std::string_view name);

class RecordedElements : public ElementReader {
 public:
  /// A buffer or view as it was after a step. Throws InputError when it has no contents by then.
  RecordedElements(const Recording& recording, std::string_view name, StepNumber after = last_step);
};

}  // namespace bufscope

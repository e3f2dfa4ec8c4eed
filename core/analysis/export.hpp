#pragma once

#include <limits>

#include "core/recording/recording.hpp"

namespace bufscope {

inline constexpr StepNumber last_step = std::numeric_limits<StepNumber>::max();

/// Reads a buffer's or a view's elements, without padding, as they were after a step.
class ElementReader {
 public:
  /// Throws InputError when there is no such buffer by then.
  ElementReader(const Recording& recording, std::string_view name, StepNumber after = last_step);

  [[nodiscard]] const Layout& layout() const { return layout_; }
  /// Fills `into` with whole elements from number `first` on, counted row by row.
  void read(Int64 first, ByteSpan into);

 private:
  ElementReader(const Recording& recording, const RecordedObject& buffer, StepNumber after);

  Layout layout_;
  Int64 front_bytes_;
  ContentsReader contents_;
};

void export_npy(const Recording& recording, std::string_view name, const Path& path, StepNumber after = last_step);

}  // namespace bufscope

#pragma once

#include <limits>

#include "core/files/array_file.hpp"
#include "core/recording/recording.hpp"

namespace bufscope {

inline constexpr StepNumber last_step = std::numeric_limits<StepNumber>::max();

/// The elements of a layout, without its padding.
class ElementReader : public ArrayFile {
 public:
  /// `allocation` takes offsets from the allocation's start.
  ElementReader(const Layout& layout, ByteSource allocation)
      : ArrayFile({layout.extent, layout.type}), layout_(layout), allocation_(std::move(allocation)) {}
  /// A buffer or view as it was after a step. Throws InputError when there is no such buffer by then.
  ElementReader(const Recording& recording, std::string_view name, StepNumber after = last_step);

  [[nodiscard]] const Layout& layout() const { return layout_; }
  void read(Int64 first, ByteSpan into) override;

 private:
  Layout layout_;
  ByteSource allocation_;
};

void export_npy(const Recording& recording, std::string_view name, const Path& path, StepNumber after = last_step);

}  // namespace bufscope

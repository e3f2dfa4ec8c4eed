// The patterns that make stray accesses visible on a real device.
#pragma once

#include "core/geometry/layout.hpp"

namespace bufscope {

/// The bytes that stand in padding, guards and uninitialised elements. They vary with the position.
/// The two sides differ in every byte. Buffers with neighbouring numbers differ in every byte of the high side.
/// As numbers of the buffer's type, `high` is large and positive, and `low` large and negative (small, if unsigned):
/// random values would slip through a maximum or a sum unnoticed. `tiny` is for floating-point types, where a large
/// value swallows what is added to it.
struct Poison {
  enum class Side { high, low, tiny };

  Layout layout;
  Int64 buffer_number = 0;
  Side side = Side::high;

  /// Fills `into` with the poison for the allocation's bytes from `offset` on.
  void fill(Int64 offset, ByteSpan into) const;
};

}  // namespace bufscope
